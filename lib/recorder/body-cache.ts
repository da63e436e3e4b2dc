import { deflateRawSync, inflateRawSync } from "node:zlib";
import { Reparser } from "@/lib/diff/reparser";
import { shareLeaves } from "@/lib/diff/share-leaves";
import type { Json } from "@/lib/model/json";
import type { KubeObject } from "@/lib/model/kube-object";

/** An object's body: parsed while it is in use, deflated once it has gone quiet, and both after a mere read. */
export type Body = {
  kind: string;
  parsed: KubeObject | null;
  /** What `parsed` was redacted from, and the watch event that it came in. They go when `parsed` does. */
  seen: KubeObject | null;
  event: Reparser | null;
  /** Deflated JSON, one byte a character: a string costs far less to hold than a Buffer of its own. */
  packed: string | null;
  used: boolean;
};

/** A parsed Deployment takes about 12 KB, so this many take about 70 MB. */
const MAX_PARSED = 6000;
/** Ten objects at rest take the room of a parsed one, so a large cluster keeps fewer parsed, down to this many. */
const MIN_PARSED = 2500;
const DICTIONARY_BYTES = 8192;
/** Each call allocates and clears zlib's tables and an output buffer, which by default take 270 KB. */
const ZLIB = { level: 1, memLevel: 6, windowBits: 14, chunkSize: 2048 };

/** Keeps the busiest objects parsed and the rest deflated, at about a twentieth of the size. */
export class BodyCache {
  private readonly parsed = new Set<Body>();
  /** Objects of one kind share most of their text, so the first of each serves as the dictionary for all. */
  private readonly dictionaries = new Map<string, Buffer>();
  /** The hand of a clock that goes round `parsed`. A Set's iterator follows additions and deletions. */
  private hand = this.parsed.values();
  private held = 0;

  hold(object: KubeObject): Body {
    this.held++;
    const body: Body = {
      kind: object.kind,
      parsed: null,
      seen: null,
      event: null,
      packed: null,
      used: false,
    };
    this.keepParsed(body, object);
    return body;
  }

  replace(body: Body, object: KubeObject, seen: KubeObject): void {
    body.packed = null;
    body.used = true;
    this.keepParsed(body, object);
    body.seen = seen;
  }

  /** Parses an event that is about to replace this body. */
  parse(body: Body, line: Buffer): Json {
    this.read(body);
    body.event ??= new Reparser();
    return body.event.parse(line);
  }

  read(body: Body): KubeObject {
    body.used = true;
    if (body.parsed) return body.parsed;
    const dictionary = this.dictionaries.get(body.kind);
    const text = inflateRawSync(Buffer.from(body.packed ?? "", "latin1"), { dictionary }).toString();
    const object: KubeObject = shareLeaves(JSON.parse(text));
    this.keepParsed(body, object);
    return object;
  }

  release(body: Body): void {
    this.held--;
    this.parsed.delete(body);
  }

  /** Moves the hand some steps, so that a cluster at rest ends up with nothing parsed. */
  sweep(steps: number): void {
    for (let left = Math.min(steps, this.parsed.size); left > 0; left--) this.advance();
  }

  private keepParsed(body: Body, object: KubeObject): void {
    if (!body.parsed) {
      const room = Math.max(MIN_PARSED, MAX_PARSED - this.held / 10);
      while (this.parsed.size >= room) this.advance();
      this.parsed.add(body);
    }
    body.parsed = object;
  }

  private advance(): void {
    const { value: body } = this.hand.next();
    if (!body) this.hand = this.parsed.values();
    else if (body.used) body.used = false;
    else this.pack(body);
  }

  private pack(body: Body): void {
    if (body.packed === null) {
      const json = Buffer.from(JSON.stringify(body.parsed));
      const dictionary = this.dictionaries.get(body.kind) ?? Buffer.from(json.subarray(0, DICTIONARY_BYTES));
      this.dictionaries.set(body.kind, dictionary);
      body.packed = deflateRawSync(json, { dictionary, ...ZLIB }).toString("latin1");
    }
    body.parsed = body.seen = body.event = null;
    this.parsed.delete(body);
  }
}
