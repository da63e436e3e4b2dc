import { pause } from "@/lib/kube/backoff";
import type { Batch, Recording } from "@/lib/model/batch";
import { isFull } from "@/lib/store/engines/sqlite";
import { KubechurnError } from "@/lib/util/errors";
import { type Log, SILENT_LOG } from "@/lib/util/log";
import { SECOND } from "@/lib/util/time";
import { BatchLoad } from "./batch-load";
import { isSlight, salvage } from "./salvage";

/** How long a batch stays open. It bounds the delay before an update can be read. */
const BATCH_DELAY = 200;
/**
 * A batch rewrites the state of all that it touches, so under load fewer and longer batches are less work. A batch stays
 * open this many times as long as the last one took to store, within the limit.
 */
const PACING = { times: 4, longest: 1500 };
/** Observations in a batch. Sources wait beyond this, which bounds memory when the store is slow or unavailable. */
const BATCH_SIZE = 6000;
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

/** A batch that does not fit the volume, even after pruning. Its parts may. */
class NoRoom extends Error {}

/** Closes batches and writes them one at a time, in order, retrying while the store is unavailable. */
export class BatchWriter {
  private readonly load: BatchLoad;
  private delay = BATCH_DELAY;
  private timer: NodeJS.Timeout | undefined;
  private writing: Promise<void> = Promise.resolve();
  /** The write that will take the open batch, once one was asked for. */
  private next: Promise<void> | undefined;
  private readonly failure = new AbortController();

  constructor(
    private readonly closeBatch: () => Batch,
    private readonly options: WriterOptions,
  ) {
    this.load = new BatchLoad(options, BATCH_SIZE);
  }

  /** Aborts, with the cause, when nothing more can be written. */
  get failed(): AbortSignal {
    return this.failure.signal;
  }

  weigh(bytes: number): void {
    this.load.add(0, bytes);
  }

  /** Counts an observation into the open batch. Where that is full, returns a promise to wait for. */
  added(): Promise<void> | undefined {
    this.load.add(1, 0);
    if (this.load.isFull || this.failed.aborted) return this.flush();
    this.timer ??= setTimeout(() => this.flush(), this.delay);
    return undefined;
  }

  flush(): Promise<void> {
    if (this.next) return this.next;
    this.next = this.writing.then(async () => {
      clearTimeout(this.timer);
      this.timer = undefined;
      this.next = undefined;
      this.load.clear();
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
    const { recording, onStored, onFault } = this.options;
    try {
      await this.write(batch);
    } catch (error) {
      if (!(error instanceof NoRoom)) {
        if (error instanceof KubechurnError || !onFault) throw error;
        onFault(error);
      }
      await salvage(batch, {
        write: (part) => this.write(part),
        noteLoss: (message) => this.persist(async () => recording.noteLoss?.(message)),
      });
    }
    onStored?.(batch);
  }

  private write(batch: Batch): Promise<void> {
    const { recording } = this.options;
    return this.persist(() =>
      recording.write(batch).catch((error) => {
        // Where not even a little fits, waiting loses less than leaving everything out.
        throw isFull(error) && !isSlight(batch) ? new NoRoom() : error;
      }),
    );
  }

  private async persist(write: () => Promise<void>): Promise<void> {
    const { log = SILENT_LOG, signal } = this.options;
    for (let tries = 0; ; tries++) {
      try {
        await write();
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
