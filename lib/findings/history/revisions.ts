import { z } from "zod";
import type { SavedState } from "@/lib/findings/saved-state";
import { isRevisionKind } from "@/lib/kinds/all-kinds";
import type { ClusterView } from "@/lib/model/analyzer";
import type { JsonObject } from "@/lib/model/json";
import type { KubeObject } from "@/lib/model/kube-object";
import { ObjectRef } from "@/lib/model/object-ref";
import type { Millis } from "@/lib/model/time";
import type { RecordedUpdate } from "@/lib/model/update";
import { Writer } from "@/lib/model/writer";
import type { BoundedMap } from "@/lib/util/bounded-map";
import { isJsonObject, numberAt } from "@/lib/util/json";
import { groupOf, ownerOf } from "@/lib/util/kube-object";
import { keyOf } from "@/lib/util/object-ref";
import { byAge, numberOf, RECENT_REVISIONS, type Revision, revisionOf } from "./revision";

/** The owner's watch, and the rest of a list, get this long to catch up with a revision. */
const SETTLING = 1500;
const DELETED_KEPT = 12;
const MAX_ORPHANED = 500;

const SavedRevision = z.object({
  kind: z.string(),
  name: z.string(),
  number: z.number(),
  createdAt: z.number(),
  content: z.custom<JsonObject>(isJsonObject),
});

/** A revision that has just appeared or been made current again: `listed` before the recording began, or in a `gap`. */
const Arrival = z.object({ time: z.number(), seen: z.enum(["live", "listed", "gap"]), writer: Writer });
export type Arrival = z.infer<typeof Arrival>;

const Pending = z.object({
  owner: ObjectRef,
  /** The key of the workload whose pods these revisions make. */
  workload: z.string(),
  time: z.number(),
  arrivals: z.array(z.tuple([z.string(), Arrival])),
  deleted: z.array(SavedRevision),
  /** When the owner's collisionCount was seen to rise. */
  collidedAt: z.number().nullable(),
});
type Pending = z.infer<typeof Pending>;

/** What has happened to one owner's revisions, once it has settled. Reading objects is costly, so it is done on demand. */
export type RevisionNews = Pick<Pending, "owner" | "workload" | "collidedAt"> & {
  /** By name. */
  arrivals: Map<string, Arrival>;
  /** The owner itself, where it is watched. */
  object(): KubeObject | undefined;
  /** Oldest first, with those that were deleted lately. */
  revisions(): Revision[];
  /** From when on every write to the owner was seen. */
  watchedSince: Millis;
};

/** Gathers news of each owner's revisions, and passes it on once it has settled. Maps are by the owner's UID. */
export class RevisionTracker {
  private readonly pending: BoundedMap<Pending>;
  private readonly queue: Set<string>;
  /** Current revisions that were deleted, kept to be compared with the next. */
  private readonly deleted: BoundedMap<Revision>;
  /** While lists are coming in, an owner's revisions may be split between two pages. */
  private listedAt: Millis = 0;
  private watchedSince: Millis | undefined;
  /** No news has settled before this. Finding the first of a set that keeps losing it is too slow to do for every update. */
  private dueAt: Millis = 0;

  constructor(
    private readonly view: ClusterView,
    state: SavedState,
    /** Answers whether the news is accounted for, so that the revisions need not be read. */
    private readonly dispatch: (news: RevisionNews) => boolean,
  ) {
    this.pending = state.map("revisions/", Pending, {
      copy: (one) => ({ ...one, arrivals: [...one.arrivals] }),
    });
    this.deleted = state.map("deleted-revision/", SavedRevision, {
      limit: MAX_ORPHANED,
      // An owner that is gone makes no revision to compare it with.
      onDrop: (_, uid) => view.byUid(uid) && state.overBudget("objects"),
    });
    this.queue = new Set(this.pending.entries().map(([uid]) => uid));
  }

  update(update: RecordedUpdate): void {
    const { object, type, before, after, time, writer, category } = update;
    if (type === "listed") this.listedAt = update.seenAt;
    if (this.watchedSince === undefined || update.afterGap || type === "listed")
      this.watchedSince = update.seenAt;
    if (type === "deleted") this.deleted.delete(update.uid);
    if (!isRevisionKind(object)) {
      if (before && collisionsOf(after) > collisionsOf(before))
        this.pendingOf(update.uid, object, update).collidedAt = time;
      return;
    }
    if (type === "updated" && before && (category === "status" || numberOf(after) <= numberOf(before)))
      return;
    const owner = ownerOf(after);
    if (!owner) return;
    const ref = { ...object, group: groupOf(owner.apiVersion), kind: owner.kind, name: owner.name };
    const pending = this.pendingOf(owner.uid, ref, update);
    const seen = type === "listed" ? "listed" : update.afterGap ? "gap" : "live";
    if (type !== "deleted") pending.arrivals.push([object.name, { time, seen, writer }]);
    else pending.deleted = [...pending.deleted, revisionOf(after)].sort(byAge).slice(-DELETED_KEPT);
  }

  advance(now: Millis): void {
    if (this.queue.size === 0 || now < this.dueAt || now < this.listedAt + SETTLING) return;
    for (const uid of this.queue) {
      const pending = this.pending.peek(uid);
      this.dueAt = (pending?.time ?? 0) + SETTLING;
      if (this.dueAt > now) return;
      this.queue.delete(uid);
      this.pending.delete(uid);
      if (pending) this.settle(uid, pending);
    }
    this.dueAt = 0;
  }

  private pendingOf(uid: string, owner: ObjectRef, { seenAt, workload }: RecordedUpdate): Pending {
    const deleted = [this.deleted.peek(uid) ?? []].flat();
    const blank = {
      owner,
      workload: keyOf(workload ?? owner),
      time: seenAt,
      arrivals: [],
      deleted,
      collidedAt: null,
    };
    this.deleted.delete(uid);
    this.queue.add(uid);
    return this.pending.set(uid, this.pending.peek(uid) ?? blank);
  }

  private settle(uid: string, { owner, workload, arrivals, deleted, collidedAt }: Pending): void {
    const { view } = this;
    let all: Revision[] | undefined;
    // A list may bring news of any revision, however old.
    const areAllLive = arrivals.every(([, { seen }]) => seen === "live");
    const live = () =>
      view
        .childrenOf(uid, areAllLive ? RECENT_REVISIONS + arrivals.length : undefined)
        .filter(({ apiVersion, kind }) => isRevisionKind({ group: groupOf(apiVersion), kind }));
    const isDown = view.downSince(owner.group, owner.kind, owner.namespace) !== null;
    const news: RevisionNews = {
      owner,
      workload,
      collidedAt,
      arrivals: new Map(arrivals),
      object: () => view.byUid(uid),
      revisions: () => (all ??= [...deleted, ...live().map(revisionOf)].sort(byAge)),
      watchedSince: (isDown ? undefined : this.watchedSince) ?? Number.POSITIVE_INFINITY,
    };
    if (this.dispatch(news) || deleted.length === 0) return;
    const newest = news.revisions().at(-1);
    const mayGoOn = news.object() || !view.observes(owner.group, owner.kind, owner.namespace);
    if (newest && deleted.includes(newest) && mayGoOn) this.deleted.set(uid, newest);
  }
}

function collisionsOf(owner: KubeObject): number {
  return numberAt(owner, "status", "collisionCount") ?? 0;
}

/** A revision that was not seen to arrive has only its creation time, and none earlier than its predecessor's. */
export function timeOfRevision(revision: Revision, previous?: Revision, arrival?: Arrival): Millis {
  if (arrival?.seen === "live") return arrival.time;
  const isReused = revision.createdAt < (previous?.createdAt ?? 0);
  if (isReused && arrival?.seen === "gap") return arrival.time;
  return Math.max(revision.createdAt, previous?.createdAt ?? 0) || (arrival?.time ?? 0);
}
