import { CONFIG_MAP } from "@/lib/kinds/common/resources";
import type { KubeObject } from "@/lib/model/kube-object";
import type { ObjectRef } from "@/lib/model/object-ref";
import type { WatchScope } from "@/lib/model/resource";
import type { Millis } from "@/lib/model/time";
import { BoundedMap } from "@/lib/util/bounded-map";
import { isOlderVersion } from "@/lib/util/kube-object";
import { cached } from "@/lib/util/memo";
import { keyOf, refOf, refOfKey } from "@/lib/util/object-ref";
import { MINUTE, SECOND } from "@/lib/util/time";
import type { ClusterCache } from "./cache/cluster-cache";
import type { ObjectEvent } from "./object-event";
import { onArrival } from "./write-times";

/** A cluster can be asked again for what is dropped. A file cannot, so it gets more room. */
export const WAITING_CHARS = { live: 4_000_000, files: 64_000_000 };
/** A ConfigMap that was created this shortly before its first use is part of the same release. */
const SAME_RELEASE = 10 * MINUTE;

type Waiting = { text: string; creation: Omit<ObjectEvent, "object"> | null };

/**
 * Lets through only the ConfigMaps that a recorded object refers to. The latest of the others wait in bounded memory,
 * since tools create a ConfigMap before the workload that reads it.
 */
export class ConfigGate {
  private readonly waiting: BoundedMap<Waiting>;
  /** Referred to, but neither recorded nor waiting. Each key has its namespace. */
  private readonly missing = new Map<string, string | null>();
  private readonly asked = new Set<string>();

  constructor(
    private readonly cache: ClusterCache,
    limit: number,
    private readonly record: (event: ObjectEvent) => void,
  ) {
    this.waiting = new BoundedMap({ limit, sizeOf: ({ text }) => text.length });
    for (const key of cache.objects.referencedConfigMaps()) this.admit(key, 0);
  }

  /** ConfigMaps in an audit log are there for their own sake, and not because they were watched beside workloads. */
  guards(scope: WatchScope): boolean {
    const { group, kind } = scope.resource;
    const { scopes } = this.cache;
    if (group !== "" || kind !== CONFIG_MAP.kind) return false;
    return scopes.listing(scope) !== undefined || scopes.observes(group, kind, scope.namespace);
  }

  see(scope: WatchScope, event: ObjectEvent): void {
    const { objects, scopes, cluster } = this.cache;
    const { object, ...rest } = event;
    const ref = refOf(cluster, object);
    const key = keyOf(ref);
    this.missing.delete(key);
    this.asked.delete(key);
    // A list after a gap is full of ConfigMaps that are unknown without being new.
    const createdAt = Date.parse(object.metadata.creationTimestamp ?? "");
    const isNew = event.afterGap ? createdAt + SECOND > (scopes.gapFreeUntil(scope) ?? 0) : event.isNew;
    this.waiting.delete(key);
    if (objects.get(ref) || objects.isReferenced(key)) this.record({ ...event, isNew });
    else if (event.event !== "deleted")
      this.waiting.set(key, { text: JSON.stringify(object), creation: isNew ? rest : null });
  }

  /** Records a ConfigMap that something has begun to refer to, or notes that it must be fetched. */
  admit(key: string, now: Millis): void {
    if (this.missing.has(key)) return;
    const ref = refOfKey("", key);
    if (this.cache.objects.get(ref)) return;
    const held = this.waiting.peek(key);
    if (!held) {
      this.missing.set(key, ref.namespace);
      return;
    }
    this.waiting.delete(key);
    const { creation, text } = held;
    const isRecent = creation && now - creation.when.time < SAME_RELEASE;
    this.record({ ...(isRecent ? creation : firstSight(now)), object: JSON.parse(text) });
  }

  removeUnlisted({ namespace }: WatchScope, listed: Set<string>): void {
    for (const [key, { text }] of this.waiting.entries()) {
      const isInScope = namespace === null || refOfKey("", key).namespace === namespace;
      if (isInScope && !listed.has(JSON.parse(text).metadata.uid)) this.waiting.delete(key);
    }
  }

  /** Each is given once: one that does not exist yet will come through the watch. */
  takeMissing(): ObjectRef[] {
    const { scopes, cluster } = this.cache;
    const isWatched = cached(String, (namespace: string | null) =>
      scopes.observes("", CONFIG_MAP.kind, namespace),
    );
    const due: ObjectRef[] = [];
    for (const [key, namespace] of this.missing) {
      if (isWatched(namespace)) {
        due.push(refOfKey(cluster, key));
        this.asked.add(key);
        this.missing.delete(key);
      } else if (!this.cache.objects.isReferenced(key)) {
        this.missing.delete(key);
      }
    }
    return due;
  }

  /** The watch may have overtaken the answer, even with a deletion. */
  fetched(ref: ObjectRef, object: KubeObject | null, now: Millis): void {
    if (this.asked.delete(keyOf(ref)) && object && !this.isAheadOfWatch(ref, object))
      this.record({ ...firstSight(now), object });
  }

  /** Such a version is left to the watch, which alone can tell that it was a creation. */
  private isAheadOfWatch({ namespace }: ObjectRef, { metadata }: KubeObject): boolean {
    const { scopes } = this.cache;
    const resource = scopes.resourceOf("", CONFIG_MAP.plural);
    if (!resource) return false;
    const reached =
      scopes.resumeVersion({ resource, namespace }) ?? scopes.resumeVersion({ resource, namespace: null });
    return isOlderVersion(reached ?? "", metadata.resourceVersion ?? "");
  }
}

function firstSight(now: Millis): Omit<ObjectEvent, "object"> {
  return { when: onArrival(now), event: "modified", afterGap: false, isNew: false };
}
