import type { Recording } from "@/lib/model/batch";

/** The bytes of watch events in a batch. Sources wait beyond this, which bounds memory when the store is slow. */
const BATCH_BYTES = 20 * 2 ** 20;
/**
 * What a batch may add to the store, which keeps to its limit only between batches. It takes that room twice, in the
 * WAL and in the file, and both must fit the volume that docs/store.md asks for.
 */
const STORED_BYTES = { least: 2 * 2 ** 20, shareOfStore: 1 / 32 };
/** However small an update is, its action, run and saved state may take this much. */
const CONCLUDED_BYTES = 8 * 1024;

export type StoreRoom = { recording: Pick<Recording, "batchRoom">; storeBytes?: number };

/** Weighs observations that will be stored together against what the store has room for. */
export class BatchLoad {
  private count = 0;
  private bytes = 0;

  constructor(
    private readonly store: StoreRoom,
    private readonly mostObservations: number,
  ) {}

  add(observations: number, bytes: number): void {
    this.count += observations;
    this.bytes += bytes;
  }

  clear(): void {
    this.count = 0;
    this.bytes = 0;
  }

  get isFull(): boolean {
    if (this.count >= this.mostObservations || this.bytes >= BATCH_BYTES) return true;
    const { recording, storeBytes = Number.POSITIVE_INFINITY } = this.store;
    const withinLimit = Math.max(STORED_BYTES.least, storeBytes * STORED_BYTES.shareOfStore);
    const room = Math.min(withinLimit, recording.batchRoom?.() ?? withinLimit);
    return this.bytes + this.count * CONCLUDED_BYTES >= room;
  }
}
