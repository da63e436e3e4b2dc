import { deflateRawSync, inflateRawSync } from "node:zlib";

const DICTIONARY_BYTES = 8192;
/** Each call allocates and clears zlib's tables and an output buffer, which by default take 270 KB. */
const ZLIB = { level: 6, memLevel: 6, windowBits: 14, chunkSize: 2048 };

/** zlib's preset dictionary, from a sample with which later values share most of their text. */
export function dictionaryOf(json: string): Buffer {
  return Buffer.from(json).subarray(0, DICTIONARY_BYTES);
}

/** Deflated, one byte a character: a string costs far less to hold than a Buffer of its own. */
export function packText(json: string, dictionary: Buffer): string {
  return deflateRawSync(json, { dictionary, ...ZLIB }).toString("latin1");
}

export function unpackText(packed: string, dictionary: Buffer): string {
  return inflateRawSync(Buffer.from(packed, "latin1"), { dictionary, chunkSize: ZLIB.chunkSize }).toString();
}
