import { createReadStream } from "node:fs";
import { pipeline, Readable } from "node:stream";
import { createGunzip } from "node:zlib";
import { KubechurnError, messageOf } from "@/lib/util/errors";

const CAUSES: Record<string, string> = {
  ENOENT: "there is no such file",
  EISDIR: "it is a folder, not a file",
  EACCES: "permission denied",
  Z_BUF_ERROR: "its gzip data is cut short",
  Z_DATA_ERROR: "its gzip data is damaged",
};

/** How a file is named in messages. */
export function nameOfFile(file: string): string {
  return file === "-" ? "standard input" : file;
}

/** The text of a file, or of standard input for `-`, in pieces. Gzip, byte-order marks and UTF-16 are detected from the content. */
export async function* openText(file: string): AsyncGenerator<string> {
  try {
    let { head, all } = await peek(file === "-" ? process.stdin : createReadStream(file));
    // Some exports compress what was compressed already.
    for (let layers = 0; layers < 3 && head[0] === 0x1f && head[1] === 0x8b; layers++) {
      ({ head, all } = await peek(pipeline(Readable.from(all), createGunzip(), () => {})));
    }
    const decoder = new TextDecoder(encodingOf(head));
    for await (const bytes of all) yield decoder.decode(bytes, { stream: true });
    yield decoder.decode();
  } catch (error) {
    const cause = error instanceof Error && "code" in error ? CAUSES[String(error.code)] : undefined;
    throw new KubechurnError("bad-input", `Cannot read ${nameOfFile(file)}: ${cause ?? messageOf(error)}`, {
      cause: error,
    });
  }
}

/** The whole text of a file of settings. `what` names it in the error for one that is too large. */
export async function readSmallFile(path: string, what: string): Promise<string> {
  let text = "";
  for await (const chunk of openText(path)) {
    text += chunk;
    if (text.length > 1_000_000) throw new KubechurnError("too-large", `${path}: ${what} may hold 1 MB`);
  }
  return text;
}

/** A stream's first few bytes, and the whole stream from its start. */
async function peek(stream: AsyncIterable<Buffer>): Promise<{ head: Buffer; all: AsyncIterable<Buffer> }> {
  const rest = stream[Symbol.asyncIterator]();
  let head = Buffer.alloc(0);
  while (head.length < 4) {
    const next = await rest.next();
    if (next.done) break;
    head = Buffer.concat([head, next.value]);
  }
  async function* all(): AsyncGenerator<Buffer> {
    try {
      yield head;
      yield* { [Symbol.asyncIterator]: () => rest };
    } finally {
      await rest.return?.();
    }
  }
  return { head, all: all() };
}

/** Windows PowerShell's `>` writes UTF-16. Without a mark, an ASCII first character gives it away. */
function encodingOf([first, second]: Buffer): string {
  if ((first === 0xff && second === 0xfe) || (first && second === 0)) return "utf-16le";
  if ((first === 0xfe && second === 0xff) || (first === 0 && second)) return "utf-16be";
  return "utf-8";
}
