import { pause } from "@/lib/kube/backoff";
import type { Batch, Recording } from "@/lib/model/batch";
import { KubechurnError } from "@/lib/util/errors";
import { type Log, SILENT_LOG } from "@/lib/util/log";
import { SECOND } from "@/lib/util/time";
import { salvage } from "./salvage";

/** How long a batch stays open. It bounds the delay before an update can be read. */
const BATCH_DELAY = 200;
/**
 * A batch rewrites the state of all that it touches, so under load fewer and longer batches are less work. A batch stays
 * open this many times as long as the last one took to store, within the limit.
 */
const PACING = { times: 6, longest: 1500 };
/** Observations in a batch. Sources wait beyond this, which bounds memory when the store is slow or unavailable. */
const BATCH_SIZE = 6000;
/** The same for the bytes of watch events. */
const BATCH_BYTES = 20 * 2 ** 20;
/**
 * What a batch may add to the store, which keeps to its limit only between batches. It takes that room twice, in the
 * WAL and in the file, and both must fit the volume that docs/store.md asks for.
 */
const STORED_BYTES = { least: 2 * 2 ** 20, shareOfStore: 1 / 32 };
/** However small an update is, its action, run and saved state may take this much. */
const CONCLUDED_BYTES = 8 * 1024;
const LONGEST_PAUSE = 5 * SECOND;

export type WriterOptions = {
  recording: Recording;
  log?: Log;
  storeBytes?: number;
  onStored?: (batch: Batch) => void;
  /** Called for a batch that could be stored only in part. Without it the fault is thrown. */
  onFault?: (error: unknown) => void;
  /** Once it aborts, an unavailable store is no longer waited for. */
  signal?: AbortSignal;
};

/** Closes batches and writes them one at a time, in order, retrying while the store is unavailable. */
export class BatchWriter {
  private open = 0;
  private bytes = 0;
  private delay = BATCH_DELAY;
  private timer: NodeJS.Timeout | undefined;
  private writing: Promise<void> = Promise.resolve();
  /** The write that will take the open batch, once one was asked for. */
  private next: Promise<void> | undefined;
  private readonly failure = new AbortController();

  constructor(
    private readonly closeBatch: () => Batch,
    private readonly options: WriterOptions,
  ) {}

  /** Aborts, with the cause, when nothing more can be written. */
  get failed(): AbortSignal {
    return this.failure.signal;
  }

  weigh(bytes: number): void {
    this.bytes += bytes;
  }

  /** Counts an observation into the open batch. Where that is full, returns a promise to wait for. */
  added(): Promise<void> | undefined {
    const { storeBytes = Number.POSITIVE_INFINITY } = this.options;
    const room = Math.max(STORED_BYTES.least, storeBytes * STORED_BYTES.shareOfStore);
    this.open++;
    const isHeavy = this.bytes >= BATCH_BYTES || this.bytes + this.open * CONCLUDED_BYTES >= room;
    if (this.open >= BATCH_SIZE || isHeavy || this.failed.aborted) return this.flush();
    this.timer ??= setTimeout(() => this.flush(), this.delay);
    return undefined;
  }

  flush(): Promise<void> {
    if (this.next) return this.next;
    this.next = this.writing.then(async () => {
      clearTimeout(this.timer);
      this.timer = undefined;
      this.next = undefined;
      this.open = 0;
      this.bytes = 0;
      const began = performance.now();
      await this.store(this.closeBatch());
      this.delay = Math.min(
        Math.max(BATCH_DELAY, PACING.times * (performance.now() - began)),
        PACING.longest,
      );
    });
    this.writing = this.next;
    this.writing.catch((error) => this.failure.abort(error));
    return this.writing;
  }

  private async store(batch: Batch): Promise<void> {
    const { onStored, onFault } = this.options;
    try {
      await this.write(batch);
    } catch (error) {
      if (error instanceof KubechurnError || !onFault) throw error;
      onFault(error);
      await salvage(batch, (part) => this.write(part));
    }
    onStored?.(batch);
  }

  private async write(batch: Batch): Promise<void> {
    const { recording, log = SILENT_LOG, signal } = this.options;
    for (let tries = 0; ; tries++) {
      try {
        await recording.write(batch);
        if (tries > 0) log.info({}, "The store takes writes again");
        return;
      } catch (error) {
        if (!(error instanceof KubechurnError) || error.code !== "store-unavailable" || signal?.aborted)
          throw error;
        if (tries % 12 === 0) log.error({}, `${error.message}; recording waits and tries again`);
        await pause(Math.min(BATCH_DELAY * 2 ** tries, LONGEST_PAUSE), signal);
      }
    }
  }
}
