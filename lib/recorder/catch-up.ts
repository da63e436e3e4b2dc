import { creationStamp, newestStamp, stampOfWrite } from "@/lib/attribution/write-stamp";
import type { KubeObject } from "@/lib/model/kube-object";
import type { WriteRequest } from "@/lib/model/request";
import type { WatchScope } from "@/lib/model/resource";
import type { Millis, TimeSpan } from "@/lib/model/time";
import { BoundedMap } from "@/lib/util/bounded-map";
import { groupBy } from "@/lib/util/group-by";
import { stringAt } from "@/lib/util/json";
import { compareVersions } from "@/lib/util/kube-object";
import { refOf } from "@/lib/util/object-ref";
import { scopeKey } from "@/lib/util/resource";
import { SECOND } from "@/lib/util/time";
import { BatchLoad, type StoreRoom } from "./batch-load";
import type { ClusterCache } from "./cache/cluster-cache";
import type { ObjectObservation } from "./object-event";
import { fitsOrder, STAMP_TOLERANCE, type TimeEvidence, timesOf, type WriteTime } from "./write-times";

const MAX_HELD = 2000;
const MAX_AUDITED = 20_000;
const LONGEST_HOLD = 5 * SECOND;
/** Nothing marks the end of a watch's backlog, so it counts as over after this long without a late event. */
const QUIET = SECOND / 2;

type Dated = { observation: ObjectObservation; when: WriteTime };
type Evidence = TimeEvidence & { observation: ObjectObservation };

/**
 * Each watch replays what it missed in a burst of its own. This holds those events for a moment, and hands them on in
 * the order and with the times in which they were written, as a recorder that ran throughout would have seen them.
 */
export class CatchUp {
  private held: ObjectObservation[] = [];
  /** All that is held ends up in one batch. */
  private readonly load: BatchLoad;
  private readonly heldScopes = new Set<string>();
  private heldSince: Millis = 0;
  private lastLate: Millis = 0;
  /** When each version was written, by its resourceVersion and name. */
  private readonly audited = new BoundedMap<Millis>({ limit: MAX_AUDITED });

  constructor(
    private readonly cache: ClusterCache,
    private readonly emit: (observation: ObjectObservation, when: WriteTime) => void,
    store: StoreRoom,
  ) {
    this.load = new BatchLoad(store, MAX_HELD);
  }

  holds(scope: WatchScope): boolean {
    return this.heldScopes.size > 0 && this.heldScopes.has(scopeKey(scope));
  }

  /** Takes a late event, or one that must wait behind those. Returns false for any other. */
  hold(observation: ObjectObservation): boolean {
    const { scope, late, time } = observation;
    if (!late && !this.holds(scope)) return false;
    if (late) {
      this.lastLate = time;
      this.cache.scopes.coverage.fallBehind(scope, time);
    }
    if (this.held.length === 0) this.heldSince = time;
    this.keep(observation);
    if (this.load.isFull) this.release(false);
    return true;
  }

  /** Of the requests that answer with one version, the first is the one that wrote it. */
  noteRequest({ answered, name, code, endedAt }: WriteRequest): void {
    const version = stringAt(answered, "metadata", "resourceVersion");
    if (version && code < 300 && !this.audited.get(`${version}/${name}`))
      this.audited.set(`${version}/${name}`, endedAt);
  }

  /** Returns whether watches that were behind have now caught up. */
  tick(now: Millis): boolean {
    const { coverage } = this.cache.scopes;
    const isQuiet = now - Math.max(this.lastLate, coverage.resumedAt) >= QUIET;
    const isOverdue = now - this.heldSince >= LONGEST_HOLD;
    if (this.held.length > 0 && !isOverdue && (!isQuiet || coverage.isStarting)) return false;
    const hasCaughtUp = isQuiet && coverage.markCaughtUp();
    this.release(isQuiet);
    return hasCaughtUp;
  }

  /** Unless the backlog is over, the last unstamped writes stay held, since a stamp that follows will narrow their span. */
  release(isOver: boolean): void {
    if (this.held.length === 0) return;
    const writes = this.evidenceOf(this.held.sort(byVersion));
    const stamped = writes.findLastIndex(({ stamp }) => stamp) + 1;
    const kept = isOver || stamped < writes.length / 2 ? [] : writes.splice(stamped);
    this.held = [];
    this.load.clear();
    this.heldScopes.clear();
    for (const { observation } of kept) this.keep(observation);

    const sequences = fitsOrder(writes)
      ? [writes]
      : [...groupBy(writes, (write) => scopeKey(write.observation.scope)).values()];
    const dated = sequences.flatMap((sequence) => this.date(sequence));
    if (sequences.length > 1) dated.sort((a, b) => a.when.time - b.when.time);
    for (const { observation, when } of dated) this.emit(observation, when);
  }

  /** For an item of a list that follows a gap. All that was written to it meanwhile arrives as one version. */
  timeOfListed(observation: ObjectObservation): WriteTime | undefined {
    const cached = this.cache.objects.get(refOf(this.cache.cluster, observation.object));
    if (cached && cached.resourceVersion === observation.object.metadata.resourceVersion) return undefined;
    return timesOf(this.evidenceOf([{ ...observation, late: true }]))[0];
  }

  private keep(observation: ObjectObservation): void {
    this.held.push(observation);
    this.heldScopes.add(scopeKey(observation.scope));
    this.load.add(1, observation.bytes ?? 0);
  }

  private date(sequence: Evidence[]): Dated[] {
    const times = timesOf(sequence);
    const latest = new Map<string, Millis>();
    return sequence.flatMap(({ observation }, index) => {
      const when = times[index];
      if (!when) return [];
      // Stamps may be a little out of order, but the times of one watch never run backwards.
      const key = scopeKey(observation.scope);
      when.time = Math.max(when.time, latest.get(key) ?? 0);
      if (when.between) when.between.to = Math.max(when.between.to, when.time);
      latest.set(key, when.time);
      return { observation, when };
    });
  }

  private evidenceOf(observations: ObjectObservation[]): Evidence[] {
    const previous = new Map<string, KubeObject>();
    return observations.map((observation) => {
      const { scope, object, time: seenAt, late } = observation;
      const uid = object.metadata.uid ?? "";
      const cached = this.cache.objects.byUid(uid);
      const before = previous.get(uid) ?? (cached && this.cache.objects.read(cached));
      previous.set(uid, object);
      const notBefore = this.cache.scopes.gapFreeUntil(scope) ?? seenAt;
      const stamp = late ? this.stampOf(observation, before, notBefore) : { from: seenAt, to: seenAt };
      return { observation, notBefore, seenAt, stamp };
    });
  }

  private stampOf(
    { event, object, time }: ObjectObservation,
    before: KubeObject | undefined,
    notBefore: Millis,
  ): TimeSpan | undefined {
    const isPlausible = (stamp: Millis | undefined): stamp is Millis =>
      stamp !== undefined && stamp > notBefore - STAMP_TOLERANCE && stamp < time + STAMP_TOLERANCE;
    const second = [before ? stampOfWrite(before, object) : firstStamp(event, object, notBefore)].find(
      isPlausible,
    );
    const exact = this.audited.get(`${object.metadata.resourceVersion}/${object.metadata.name}`);
    // Audit may have missed the write, and hold only a later request that changed nothing.
    if (isPlausible(exact) && (!second || exact < second + 2 * SECOND)) return { from: exact, to: exact };
    return second === undefined ? undefined : { from: second, to: second + SECOND };
  }
}

/** With no earlier version to compare, as for a pod, only a stamp from within the gap is known to be new. */
function firstStamp(
  event: ObjectObservation["event"],
  object: KubeObject,
  notBefore: Millis,
): Millis | undefined {
  const created = creationStamp(object);
  if (event === "added" || (event === "listed" && created && created + SECOND > notBefore)) return created;
  const newest = newestStamp(object);
  return newest && newest > notBefore ? newest : undefined;
}

function byVersion({ object: a }: ObjectObservation, { object: b }: ObjectObservation): number {
  return compareVersions(a.metadata.resourceVersion ?? "", b.metadata.resourceVersion ?? "");
}
