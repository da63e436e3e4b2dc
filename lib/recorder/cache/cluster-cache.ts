import { setImmediate } from "node:timers/promises";
import type { z } from "zod";
import type { ClusterView } from "@/lib/model/analyzer";
import type { Recording } from "@/lib/model/batch";
import type { Json } from "@/lib/model/json";
import { ListSchema } from "@/lib/model/list-schema";
import type { ObjectRef } from "@/lib/model/object-ref";
import { SlimPod } from "@/lib/model/pod";
import { SlimNode } from "@/lib/model/slim-node";
import { EVENTS_SPACE, EventLog } from "@/lib/pods/event-log";
import { COVERAGE, SavedCoverage, WatchCoverage } from "@/lib/recorder/watch-coverage";
import { WatchPosition, WatchPositions } from "@/lib/recorder/watch-positions";
import { BoundedMap } from "@/lib/util/bounded-map";
import { groupBy } from "@/lib/util/group-by";
import { refOf } from "@/lib/util/object-ref";
import { ObjectCache, type OwnerRef } from "./object-cache";
import { familyKeyOf, PodCache } from "./pod-cache";

export const PODS_SPACE = "pods";
/** SQLite never yields to the event loop, so a long restore has to, or it would not hear the signal. */
const OBJECTS_PER_TURN = 500;
const MAX_DEPARTED = 5000;

/** What the recorder knows of its cluster now. */
export type ClusterCache = {
  cluster: string;
  objects: ObjectCache;
  pods: PodCache;
  events: EventLog;
  /** By name. */
  nodes: BoundedMap<SlimNode>;
  /** Pods and objects that were deleted lately, by UID. Their parts and their Events outlast them. */
  departed: BoundedMap<{ owner: OwnerRef | null; subject: ObjectRef }>;
  scopes: WatchPositions;
  /** By `group/kind`. */
  schemas: BoundedMap<ListSchema>;
};

/** A map that has a space of saved state to itself. Its values are replaced, never changed in place. */
export async function loadSaved<Value extends NonNullable<Json>>(
  recording: Recording,
  space: string,
  schema: z.ZodType<Value>,
): Promise<BoundedMap<Value>> {
  return new BoundedMap({
    saved: { state: await recording.state(space), space, schema, encode: (value) => value },
  });
}

/** Keeps the value and not zod's copy, or a large cluster's pods would be in memory twice. */
function isSlimPod(value: Json): value is Json & SlimPod {
  return SlimPod.safeParse(value).success;
}

export async function restoreCache(
  recording: Recording,
  signal?: AbortSignal,
  onEventLoss?: () => void,
): Promise<ClusterCache> {
  const { cluster } = recording;
  const objects = new ObjectCache();
  let restored = 0;
  for await (const object of recording.liveObjects()) {
    objects.add(refOf(cluster, object), object).isRestored = true;
    if (++restored % OBJECTS_PER_TURN === 0) await setImmediate(undefined, { signal });
  }
  const pods = new PodCache();
  const saved = [...(await recording.state(PODS_SPACE)).values()].filter(isSlimPod);
  // Family by family, or each would be inflated again for each of its pods.
  for (const family of groupBy(saved, familyKeyOf).values()) for (const pod of family) pods.set(pod);
  const schemas = await loadSaved(recording, "schemas", ListSchema);
  const coverage = new WatchCoverage(
    SavedCoverage.safeParse((await recording.state(COVERAGE.space)).get(COVERAGE.key)).data,
  );
  const scopes = new WatchPositions(cluster, await loadSaved(recording, "watches", WatchPosition), coverage);
  const events = new EventLog(await recording.state(EVENTS_SPACE), onEventLoss);
  const nodes = await loadSaved(recording, "nodes", SlimNode);
  const departed: ClusterCache["departed"] = new BoundedMap({ limit: MAX_DEPARTED });
  return { cluster, objects, pods, events, nodes, departed, scopes, schemas };
}

export function viewOf({
  cluster,
  objects,
  pods,
  events,
  nodes,
  scopes,
  schemas,
}: ClusterCache): ClusterView {
  return {
    cluster,
    get(ref) {
      const held = objects.get(ref);
      return held && objects.read(held);
    },
    byUid(uid) {
      const held = objects.byUid(uid);
      return held && objects.read(held);
    },
    childrenOf: (uid, latest) => objects.childrenOf(uid, latest),
    refs: (group, kind, namespace) => objects.ofKind(group, kind, namespace).map((held) => held.ref),
    scalersOf: (ref) => objects.scalersOf(ref),
    podsOf: (uid) => pods.ownedBy(uid),
    podsIn: (namespace, isWanted) => pods.within(namespace, isWanted),
    eventsOf: (uid) => events.about(uid),
    node: (name) => nodes.peek(name),
    schemaOf: (group, kind) => schemas.get(`${group}/${kind}`),
    resourceOf: (group, plural) => scopes.resourceOf(group, plural),
    observes: (group, kind, namespace) => scopes.observes(group, kind, namespace),
    unwatched: (group, kind, namespace) => scopes.unwatched(group, kind, namespace),
    downSince: (group, kind, namespace) => scopes.downSince(group, kind, namespace),
    gapFreeSince: (group, kind, namespace) => scopes.gapFreeSince(group, kind, namespace),
  };
}
