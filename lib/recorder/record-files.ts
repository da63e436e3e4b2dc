import { basename } from "node:path";
import { CONFIG_MAP } from "@/lib/kinds/common/resources";
import type { Batch } from "@/lib/model/batch";
import type { RecordingMode } from "@/lib/model/coverage";
import type { Observation, Sink } from "@/lib/model/observation";
import { readFiles } from "@/lib/sources/files";
import { replaySample } from "@/lib/sources/sample";
import { claimRecording } from "@/lib/store/claim";
import type { Store } from "@/lib/store/store";
import { isEmptyBatch } from "@/lib/util/batch";
import type { Log } from "@/lib/util/log";
import { count } from "@/lib/util/words";
import { WAITING_CHARS } from "./config-gate";
import { asksForAllConfigMaps, type SourceOptions } from "./live-sources";
import { createRecorder } from "./recorder";

type Context = { store: Store; signal: AbortSignal; log: Log };
type Source = {
  name: string;
  mode: RecordingMode;
  strictRedaction?: boolean;
  configGate?: number;
  feed(sink: Sink): Promise<void>;
};

/** Takes an input that has an end through the same recorder as a live cluster. */
async function recordToEnd(
  { name, mode, feed, ...settings }: Source,
  { store, signal, log }: Context,
): Promise<void> {
  const identity = { uid: null, endpoint: mode };
  const recording = await claimRecording(store, { identity, name, fallbackName: name, mode, signal });
  // A replay closes a batch at every tick, and most hold only a time. Of those, the first and the last are enough.
  let hasBegun = false;
  let unwritten: Batch | undefined;
  async function write(batch: Batch): Promise<void> {
    unwritten = hasBegun && isEmptyBatch(batch) ? batch : undefined;
    hasBegun = true;
    if (!unwritten) await recording.write(batch);
  }
  const recorder = await createRecorder({ recording: { ...recording, write }, ...settings, log });
  await feed({
    ...recorder,
    push(observation) {
      signal.throwIfAborted();
      return recorder.push(observation);
    },
  });
  await recorder.finish();
  if (unwritten) await recording.write(unwritten);
}

export function recordSample(file: string, context: Context): Promise<void> {
  return recordToEnd({ name: "sample", mode: "sample", feed: (sink) => replaySample(file, sink) }, context);
}

export type FilesInput = { files: string[]; name?: string } & Pick<
  SourceOptions,
  "strictRedaction" | "watch" | "configMaps"
>;

export function recordFiles(input: FilesInput, context: Context): Promise<void> {
  const { files, strictRedaction, name = basename(files[0] ?? "import") } = input;
  const { log } = context;
  const keepsAll = asksForAllConfigMaps(input);
  const isLeftOut = (observation: Observation) =>
    input.configMaps === false &&
    !keepsAll &&
    "scope" in observation &&
    observation.scope.resource.kind === CONFIG_MAP.kind;
  async function feed(recorder: Sink): Promise<void> {
    const sink: Sink = { ...recorder, push: (seen) => (isLeftOut(seen) ? undefined : recorder.push(seen)) };
    log.info({}, `Reading ${count(files.length, "file")}`);
    const { events, skipped, problems } = (await readFiles(files, sink)).report;
    for (const { file, line, reason } of problems) log.warn({ file, line }, `${file}:${line}: ${reason}`);
    log.info({ events, skipped }, `Read ${count(events, "event")} and skipped ${skipped}`);
  }
  return recordToEnd(
    { name, mode: "import", strictRedaction, configGate: keepsAll ? undefined : WAITING_CHARS.files, feed },
    context,
  );
}
