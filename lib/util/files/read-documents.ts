import { KubechurnError } from "@/lib/util/errors";
import { BarrenCheck } from "./barren";
import { DensityCheck } from "./density";
import type { FileDocument, Splitter } from "./document";
import { JsonSplitter } from "./json-splitter";
import { nameOfFile, openText } from "./open-text";
import { withoutPodLogs } from "./pod-logs";
import { YamlSplitter } from "./yaml-splitter";

export type { FileDocument };

/** How much text is read before the format is decided, if the first character does not settle it. */
const SAMPLE_LENGTH = 256 * 1024;

const STARTS_AS_JSON = /^\s*[[{]/;
/** A line of a JSON log, perhaps after a time. It may follow a banner, or a line whose start was cut off. */
const LOG_LINE = /^(?:\d{4}-\d\d-\d\d\S*[ \t])?\{"/m;

type Reading = {
  /** Whether the caller holds all the documents in memory, so that they are checked as one. */
  isKeeping?(): boolean;
  /** False for a file that holds something other than objects or audit events. */
  holdsObjects?: boolean;
};

/** Streams the documents of a file: JSON lines, concatenated JSON, the items of a top-level JSON array, or YAML. */
export async function* readDocuments(
  file: string,
  { isKeeping = () => false, holdsObjects = true }: Reading = {},
): AsyncGenerator<FileDocument> {
  const name = nameOfFile(file);
  const density = new DensityCheck(name);
  const barren = holdsObjects ? new BarrenCheck(name) : undefined;
  let splitter: Splitter | undefined;
  let unread = "";
  function check(text: string): void {
    density.push(text);
    barren?.push(text);
  }
  for await (const piece of withoutPodLogs(openText(file), check)) {
    unread += piece;
    if (!splitter && unread.length < SAMPLE_LENGTH && !STARTS_AS_JSON.test(unread)) continue;
    splitter ??= splitterFor(unread, name);
    const documents = splitter.push(unread);
    unread = "";
    yield* documents;
    barren?.noteDocuments(documents.length, splitter instanceof JsonSplitter && !isKeeping());
    if (!isKeeping() && documents.length > 0) density.restart();
  }
  splitter ??= splitterFor(unread, name);
  yield* splitter.push(unread);
  yield* splitter.end();
}

function splitterFor(sample: string, name: string): Splitter {
  const isJson = STARTS_AS_JSON.test(sample) || LOG_LINE.test(sample);
  if (isJson && !/^---\s/m.test(sample)) return new JsonSplitter(name);
  if (sample.includes("\0")) {
    throw new KubechurnError(
      "bad-input",
      `Cannot read ${name}: it is binary, not YAML or JSON (plain or gzipped)`,
    );
  }
  return new YamlSplitter(name);
}
