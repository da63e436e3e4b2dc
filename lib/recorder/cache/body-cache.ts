import { LRUCache } from "lru-cache";
import { Reparser } from "@/lib/diff/reparser";
import { shareLeaves } from "@/lib/diff/share-leaves";
import type { Json } from "@/lib/model/json";
import type { KubeObject } from "@/lib/model/kube-object";
import type { Past } from "@/lib/redaction/walk";
import { dictionaryOf, packText, unpackText } from "./packed-json";

/** An object's JSON: parsed while it is in use, deflated once it has gone quiet, and both after a mere read. */
export type Body = {
  /** From the first object of its kind. */
  readonly dictionary: Buffer;
  packed: string | null;
  open: OpenBody | null;
};

type OpenBody = {
  parsed: KubeObject;
  /** `parsed` as it was before redaction. */
  seen: KubeObject | null;
  /** Holds the object's last watch event, to parse the next one against. */
  reparser: Reparser | null;
  /** The length of its JSON. */
  size: number;
  /** Whether it was used since `sweep` last came by. */
  used: boolean;
};

/** The JSON of the parsed bodies may be this long in all. They take two and a half times as much memory. */
const MAX_PARSED_CHARS = 35e6;
/** A large cluster needs the memory for its deflated objects, so each object lowers that limit, down to MIN_PARSED_CHARS. */
const ROOM_PER_OBJECT = 1000;
const MIN_PARSED_CHARS = 10e6;
/** Added to each open body's length, for what it takes however small it is. */
const OVERHEAD = 500;
/** The sweep leaves the latest alone: a rollout's writes come seconds apart, and each would inflate its object again. */
const STAY_OPEN = 200;

/** Keeps the busiest objects parsed and the rest deflated, which takes a tenth of the memory. */
export class BodyCache {
  /** Its limit varies with the number of objects, so `admit` enforces it. */
  private readonly opened = new LRUCache<Body, OpenBody>({
    maxSize: Number.MAX_SAFE_INTEGER,
    sizeCalculation: ({ size }) => size + OVERHEAD,
    dispose: (open, body, reason) => reason === "evict" && deflate(body, open),
  });
  private readonly dictionaries = new Map<string, Buffer>();
  private held = 0;

  hold(object: KubeObject): Body {
    const json = JSON.stringify(object);
    const dictionary = this.dictionaries.get(object.kind) ?? dictionaryOf(json);
    this.dictionaries.set(object.kind, dictionary);
    this.held++;
    const body: Body = { dictionary, packed: null, open: null };
    this.admit(body, { parsed: object, seen: null, reparser: null, size: json.length, used: false });
    return body;
  }

  read(body: Body): KubeObject {
    return this.open(body).parsed;
  }

  /** What redaction was last given for this body, and what it made of it. */
  pastOf({ open }: Body): Past | undefined {
    return open?.seen ? { seen: open.seen, clean: open.parsed } : undefined;
  }

  /** Parses an event that is about to replace this body. */
  parse(body: Body, line: Buffer): Json {
    const open = this.open(body);
    open.reparser ??= new Reparser().assume({ type: "MODIFIED", object: open.parsed });
    if (line.length !== open.size) this.admit(body, { ...open, size: line.length });
    return open.reparser.parse(line);
  }

  replace(body: Body, object: KubeObject, seen: KubeObject): void {
    const open = this.open(body);
    open.parsed = object;
    open.seen = seen;
    body.packed = null;
  }

  release(body: Body): void {
    this.held--;
    this.opened.delete(body);
  }

  /** Deflates up to `steps` bodies that are no longer used, so that a cluster at rest ends up with little parsed. */
  sweep(steps: number): void {
    for (let left = Math.min(steps, this.opened.size - STAY_OPEN); left > 0; left--) {
      const [body] = this.opened.rkeys();
      if (!body?.open?.used) this.opened.pop();
      else this.open(body).used = false;
    }
  }

  private open(body: Body): OpenBody {
    const open = this.opened.get(body) ?? this.admit(body, inflate(body));
    open.used = true;
    return open;
  }

  private admit(body: Body, open: OpenBody): OpenBody {
    this.opened.delete(body);
    const room = Math.max(MIN_PARSED_CHARS, MAX_PARSED_CHARS - this.held * ROOM_PER_OBJECT);
    while (this.opened.calculatedSize > room) this.opened.pop();
    this.opened.set(body, open);
    body.open = open;
    return open;
  }
}

function inflate({ packed, dictionary }: Body): OpenBody {
  const json = unpackText(packed ?? "", dictionary);
  const parsed = shareLeaves(JSON.parse(json));
  return { parsed, seen: null, reparser: null, size: json.length, used: false };
}

function deflate(body: Body, { parsed }: OpenBody): void {
  body.packed ??= packText(JSON.stringify(parsed), body.dictionary);
  body.open = null;
}
