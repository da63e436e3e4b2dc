import { isEqual } from "@/lib/diff/values";
import type { PodEvent } from "@/lib/model/analyzer";
import type { Conclusions, PodCount } from "@/lib/model/batch";
import type { ObjectRef } from "@/lib/model/object-ref";
import type { SlimPod } from "@/lib/model/pod";
import type { Millis } from "@/lib/model/time";
import { hasEnded, type PodChange } from "@/lib/pods/find-exits";
import { slimPod } from "@/lib/pods/slim-pod";
import { withEarlierTerminations } from "@/lib/pods/terminations";
import { keyOf } from "@/lib/util/object-ref";
import { floorTo, MINUTE } from "@/lib/util/time";
import { type ClusterCache, PODS_SPACE } from "./cache/cluster-cache";
import { subjectOf, workloadOfPod } from "./cache/workload-of";
import type { ObjectEvent } from "./object-event";
import type { WriteTime } from "./write-times";

/** Follows pods in slim form, and counts those created and deleted. They have no history. */
export class PodRecorder {
  private readonly dirty = new Set<string>();
  private readonly counts = new Map<string, PodCount>();
  /** Pods that a list in progress shows for the first time. They may be replacements for those that it lacks. */
  private readonly newlyListed = new Set<string>();

  constructor(
    private readonly cache: ClusterCache,
    private readonly redact: (text: string) => string,
    private readonly emit: (change: PodChange) => void,
  ) {}

  see({ event, object, isNew, when }: ObjectEvent): void {
    const before = this.cache.pods.get(object.metadata.uid ?? "") ?? null;
    const pod = withEarlierTerminations(slimPod(object, this.redact), before);
    if (pod.waiting) pod.waiting.message = this.redact(pod.waiting.message);
    if (event === "listed" && isNew && !before) this.newlyListed.add(pod.uid);
    if (event === "deleted") {
      if (before) this.record("deleted", pod, before, when);
    } else if (!before) {
      this.record(isNew ? "created" : "listed", pod, null, when);
    } else if (!isEqual(before, pod)) {
      this.record("updated", pod, before, when);
    }
  }

  /** A cached pod that a complete list lacks was deleted meanwhile. */
  removeUnlisted(namespace: string | null, listed: Set<string>, when: WriteTime): void {
    const { pods } = this.cache;
    const uids = namespace === null ? pods.uids() : pods.within(namespace).map(({ uid }) => uid);
    for (const uid of uids) {
      const pod = listed.has(uid) ? undefined : pods.get(uid);
      if (pod) this.record("deleted", pod, pod, when, true);
    }
    for (const uid of listed) this.newlyListed.delete(uid);
  }

  *conclusions(): Iterable<Conclusions> {
    const state = Array.from(this.dirty, (key) => ({
      space: PODS_SPACE,
      key,
      value: this.cache.pods.get(key) ?? null,
    }));
    yield { state, podCounts: [...this.counts.values()] };
    this.dirty.clear();
    this.counts.clear();
  }

  private record(
    type: PodEvent["type"],
    pod: SlimPod,
    before: SlimPod | null,
    { time, between }: WriteTime,
    unseen = false,
  ): void {
    const workload = workloadOfPod(this.cache, pod);
    const subject = type === "deleted" && subjectOf(this.cache, pod.uid);
    if (subject) this.cache.departed.set(pod.uid, { owner: pod.owner, subject });
    if (type === "deleted") this.cache.pods.delete(pod.uid);
    else this.cache.pods.set(pod);
    this.dirty.add(pod.uid);
    if (workload && (type === "created" || type === "deleted")) this.countFor(workload, time)[type]++;
    this.emit({
      time,
      seenAt: time,
      between,
      type,
      pod,
      before,
      workload,
      unseen,
      running: () => this.runningBeside(pod) + 1,
    });
  }

  private runningBeside({ owner }: SlimPod): number {
    const siblings = owner ? this.cache.pods.ownedBy(owner.uid) : [];
    return siblings.filter((pod) => !hasEnded(pod) && !this.newlyListed.has(pod.uid)).length;
  }

  private countFor(workload: ObjectRef, time: Millis): PodCount {
    const minute = floorTo(time, MINUTE);
    const key = `${minute}/${keyOf(workload)}`;
    const count = this.counts.get(key) ?? { minute, workload, created: 0, deleted: 0 };
    this.counts.set(key, count);
    return count;
  }
}
