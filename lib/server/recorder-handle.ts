import { Worker } from "node:worker_threads";
import type { HeldLease } from "@/lib/store/lease";
import { KubechurnError } from "@/lib/util/errors";
import type { Log } from "@/lib/util/log";
import type { BatchSummary } from "./ops/batch-summary";
import { packagePath } from "./package-path";
import type { RecorderThreadData, RecorderThreadMessage } from "./recorder-thread";

export type RecorderHandle = {
  /** Resolves once the store can be read. */
  ready: Promise<void>;
  /** Resolves once all that the recorder saw is stored and its thread has ended. */
  stop(): Promise<void>;
};

type Listeners = {
  log: Log;
  onStored(summary: BatchSummary): void;
  onStandby(): void;
  onLease(lease: HeldLease): void;
  onFailure(error: unknown): void;
};

/** Runs the recorder in its own thread, so that neither a page nor a query ever delays a watch. */
export function startRecorderThread(
  workerData: RecorderThreadData,
  { log, onStored, onStandby, onLease, onFailure }: Listeners,
): RecorderHandle {
  // Stated, so that the recorder's memory does not follow the default of each release of Node.js.
  const resourceLimits = { maxYoungGenerationSizeMb: 48 };
  const worker = new Worker(packagePath("dist/recorder-thread.js"), { workerData, resourceLimits }).on(
    "error",
    onFailure,
  );
  const exited = new Promise<void>((resolve) => worker.once("exit", () => resolve()));
  const ready = new Promise<void>((resolve) => {
    worker.on("message", (message: RecorderThreadMessage) => {
      if (message.type === "log") log[message.level](message.fields, message.message);
      else if (message.type === "stored") onStored(message.summary);
      else if (message.type === "standby") onStandby();
      else if (message.type === "lease") onLease(message.lease);
      else if (message.type === "ready") resolve();
      else onFailure(new KubechurnError(message.code, message.message));
    });
  });
  return {
    ready,
    stop() {
      worker.postMessage("stop");
      return exited;
    },
  };
}
