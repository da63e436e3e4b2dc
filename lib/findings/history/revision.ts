import type { Json, JsonObject } from "@/lib/model/json";
import type { KubeObject } from "@/lib/model/kube-object";
import type { Millis } from "@/lib/model/time";
import { isJsonObject, numberAt, objectAt } from "@/lib/util/json";

/** A ReplicaSet or a ControllerRevision, reduced to what its pods are made from. */
export type Revision = {
  kind: string;
  name: string;
  number: number;
  createdAt: Millis;
  /** Laid out as in the owner, so that paths read `spec.template…`. */
  content: JsonObject;
};

/** How many of a workload's revisions a release is compared with. One without a history limit may have thousands. */
export const RECENT_REVISIONS = 100;

/** The label by which a controller tells its ReplicaSets apart. It is computed from the rest. */
const HASH_LABEL = /(?:^|[-/])(?:pod-template|controller-revision)-hash$/;
const OWN_ANNOTATION = /^(?:deployment\.kubernetes|rollout\.argoproj)\.io\//;

export function revisionOf(object: KubeObject): Revision {
  const isReplicaSet = object.kind === "ReplicaSet";
  return {
    kind: object.kind,
    name: object.metadata.name,
    number: numberOf(object),
    createdAt: Date.parse(object.metadata.creationTimestamp ?? "") || 0,
    content: isReplicaSet ? templateOf(object) : withoutDirectives(objectAt(object, "data") ?? {}),
  };
}

export function numberOf(object: KubeObject): number {
  if (object.kind !== "ReplicaSet") return numberAt(object, "revision") ?? 0;
  const annotations = objectAt(object, "metadata", "annotations") ?? {};
  const numbered = Object.keys(annotations).filter((key) => key.endsWith("/revision"));
  // A Deployment copies its own annotations to its ReplicaSets, and any of those may end alike.
  const own = numbered.find((key) => OWN_ANNOTATION.test(key)) ?? numbered[0];
  return Number(own && annotations[own]) || 0;
}

/** A workload's or a ReplicaSet's pod template, as a revision's content. */
export function templateOf(object: KubeObject): JsonObject {
  const template = objectAt(object, "spec", "template") ?? {};
  const labels = objectAt(template, "metadata", "labels");
  if (!labels) return { spec: { template } };
  const own = Object.fromEntries(Object.entries(labels).filter(([key]) => !HASH_LABEL.test(key)));
  return {
    spec: { template: { ...template, metadata: { ...objectAt(template, "metadata"), labels: own } } },
  };
}

/** A ControllerRevision holds a patch, whose `$patch: replace` marks sit on the parts of the spec. */
function withoutDirectives(data: JsonObject): JsonObject {
  const strip = (part: Json | undefined) =>
    isJsonObject(part) ? Object.fromEntries(Object.entries(part).filter(([key]) => key !== "$patch")) : part;
  const spec = objectAt(data, "spec");
  return spec
    ? { ...data, spec: Object.fromEntries(Object.entries(spec).map(([key, part]) => [key, strip(part)])) }
    : data;
}

export function byAge(a: Revision, b: Revision): number {
  return a.number - b.number || a.createdAt - b.createdAt || a.name.localeCompare(b.name);
}

/** The revision that was current before this one, among all of its owner's in order. */
export function predecessorOf(revision: Revision, all: Revision[]): Revision | undefined {
  const index = all.indexOf(revision);
  const previous = all[index - 1];
  if (!previous || revision.number - previous.number <= 1) return previous;
  // A revision that is used again gets a new number. If it once stood between the two, they never followed each other.
  return all.slice(index + 1).some(({ createdAt }) => createdAt <= revision.createdAt) ? undefined : previous;
}
