import { KubechurnError } from "@/lib/util/errors";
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

/**
 * Streams the documents of a file: JSON lines, concatenated JSON, the items of a top-level JSON array, or YAML.
 * Each is checked for density by itself, except while the caller `isKeeping` them all in memory.
 */
export async function* readDocuments(file: string, isKeeping = () => false): AsyncGenerator<FileDocument> {
  const name = nameOfFile(file);
  const density = new DensityCheck(name);
  let splitter: Splitter | undefined;
  let unread = "";
  for await (const piece of withoutPodLogs(openText(file))) {
    density.push(piece);
    unread += piece;
    if (!splitter && unread.length < SAMPLE_LENGTH && !STARTS_AS_JSON.test(unread)) continue;
    splitter ??= splitterFor(unread, name);
    const documents = splitter.push(unread);
    unread = "";
    yield* documents;
    if (!isKeeping() && !documents.every(isEmpty)) density.restart();
  }
  splitter ??= splitterFor(unread, name);
  yield* splitter.push(unread);
  yield* splitter.end();
}

/** A run of these counts as one document, since it would take long to read and give nothing. */
function isEmpty(document: FileDocument): boolean {
  return "value" in document && Object.keys(document.value ?? {}).length === 0;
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
