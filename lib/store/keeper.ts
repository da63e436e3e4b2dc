import { dirname } from "node:path";
import { setImmediate } from "node:timers/promises";
import type { Recording } from "@/lib/model/batch";
import type { Millis } from "@/lib/model/time";
import { messageOf } from "@/lib/util/errors";
import type { Log } from "@/lib/util/log";
import { HOUR } from "@/lib/util/time";
import type { Store } from "./database";
import { sizeOf } from "./engines/data-folder";
import { largestFileBytes, Reserve } from "./engines/reserve";
import { ignoreIfFull, isFull } from "./engines/sqlite";
import { STORE_WIDE, setNotice } from "./notices";
import { reclaimSpace, trimWal, truncateWal } from "./pruning/space";
import { abandonSweep, isFarTooLarge, type Limits, pruneStep } from "./retention";

const MIB = 2 ** 20;
const RESERVE_BYTES = 16 * MIB;
/** On a full volume the store is held to this share of its file, and to the lower one if a batch still does not fit. */
const [FULL_SHARE, LEAST_SHARE] = [0.8, 0.4];
const LARGEST_BATCH = 32 * MIB;
/** A store this small has not filled the volume, and pruning it would lose history for no room. */
const LEAST_BYTES = MIB;
/**
 * A batch that fits the WAL but not the file leaves no room to prune in, so it is kept well below what is free: a
 * change holds both its values, and is written twice.
 */
const BATCH_ROOM = { shareOfFree: 1 / 8, shareOfLimit: 1 / 32, least: MIB / 4 };

/** Keeps a store that is being recorded into within its limits and its volume, for all the contexts of one process. */
export class StoreKeeper {
  private readonly reserve: Reserve | undefined;
  /** Set once the volume has filled. */
  private full: (Required<Pick<Limits, "maxBytes" | "keepBytes">> & { at: Millis }) | undefined;
  private readonly largestFile = largestFileBytes();
  private batchRoom = Number.POSITIVE_INFINITY;
  private failuresInARow = 0;
  private lastTurn: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly store: Store,
    private readonly limits: Pick<Limits, "retention" | "maxBytes">,
    private readonly context: { log: Log; signal: AbortSignal },
  ) {
    if (store.engine === "sqlite") this.reserve = new Reserve(dirname(store.location));
    this.measureRoom();
  }

  /** One step of pruning between batches. */
  step(now: Millis): Promise<{ more: boolean }> {
    return this.inTurn(() => {
      const { full, reserve, limits } = this;
      if (full && now > full.at + HOUR && (reserve?.freeBytes() ?? 0) > 4 * RESERVE_BYTES)
        this.full = undefined;
      if (!this.full) reserve?.hold(Math.min(RESERVE_BYTES, limits.maxBytes / 4));
      return pruneStep(this.store, this.limitsAt(now));
    });
  }

  /** The same recording, whose batches wait for pruning where the store is far too large or the volume is full. */
  guard(recording: Recording, now: () => Millis): Recording {
    return {
      ...recording,
      batchRoom: () => this.batchRoom,
      write: async (batch) => {
        try {
          await this.waitForRoom(now());
          await recording.write(batch);
        } catch (error) {
          if (!(await this.makeRoomAfter(error, now()))) throw error;
          await recording.write(batch);
        } finally {
          this.measureRoom();
        }
        this.failuresInARow = 0;
      },
    };
  }

  /** Prunes if the error is that of a full volume. Returns whether the write is worth another try. */
  async makeRoomAfter(error: unknown, now: Millis): Promise<boolean> {
    if (!isFull(error)) return false;
    try {
      await this.inTurn(() => this.makeRoom(now));
      return true;
    } catch (cause) {
      this.context.log.debug({}, `No room could be made: ${messageOf(cause)}`);
      return false;
    }
  }

  private measureRoom(): void {
    if (!this.reserve) return;
    const { shareOfFree, shareOfLimit, least } = BATCH_ROOM;
    const limit = Math.min(this.full?.maxBytes ?? this.largestFile, this.largestFile);
    this.batchRoom = Math.max(least, Math.min(limit * shareOfLimit, this.reserve.freeBytes() * shareOfFree));
  }

  private async waitForRoom(now: Millis): Promise<void> {
    const { store, context } = this;
    const { maxBytes } = this.limitsAt(now);
    await trimWal(store, maxBytes);
    if (!(await isFarTooLarge(store, maxBytes))) return;
    // A fault in pruning must not be taken for one in the batch.
    await this.inTurn(() => this.sweep(now)).catch((error) => {
      if (isFull(error)) throw error;
      context.log.warn({}, `Old history could not be pruned: ${messageOf(error)}`);
    });
  }

  private async makeRoom(now: Millis): Promise<void> {
    const { store } = this;
    this.reserve?.release();
    await truncateWal(store.db).catch(ignoreIfFull);
    const keepBytes = sizeOf(store.location);
    const forBatch = this.failuresInARow++ > 0 ? LARGEST_BATCH : 0;
    const fitting = Math.max(keepBytes * FULL_SHARE - forBatch, keepBytes * LEAST_SHARE, LEAST_BYTES);
    const maxBytes = Math.floor(Math.min(fitting, this.limits.maxBytes));
    const isNews = this.full?.maxBytes !== maxBytes;
    this.full = { maxBytes, keepBytes, at: now };

    abandonSweep(store);
    // The WAL can be emptied only once the database fits its file again, which must be before the WAL fills too.
    await this.sweep(now, async () => {
      for await (const _ of reclaimSpace(store, keepBytes));
      await truncateWal(store.db);
    });
    const message =
      `The volume of the store filled up, so its history is held to ${Math.ceil(maxBytes / MIB)} MiB. ` +
      "Give the volume more room, or lower --max-size.";
    if (isNews) this.context.log.warn({}, message);
    await setNotice(store, STORE_WIDE, message, "volume");
  }

  private async sweep(now: Millis, afterStep?: () => Promise<void>): Promise<void> {
    while (!this.context.signal.aborted && (await pruneStep(this.store, this.limitsAt(now))).more) {
      await afterStep?.().catch(ignoreIfFull);
      // SQLite never yields to the event loop, where the signal and the watches' timers wait.
      await setImmediate();
    }
  }

  private limitsAt(now: Millis): Limits {
    return { ...this.limits, ...this.full, now };
  }

  private inTurn<Result>(work: () => Promise<Result>): Promise<Result> {
    const turn = this.lastTurn.then(work);
    this.lastTurn = turn.catch(() => {});
    return turn;
  }
}
