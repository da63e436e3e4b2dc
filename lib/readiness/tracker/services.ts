import { isEqual } from "@/lib/diff/values";
import type { ClusterView } from "@/lib/model/analyzer";
import type { Batch } from "@/lib/model/batch";
import type { KubeObject } from "@/lib/model/kube-object";
import type { ObjectRef } from "@/lib/model/object-ref";
import type { SlimPod } from "@/lib/model/pod";
import type { ServiceBackends } from "@/lib/model/rollout";
import { usesAddedLabels, wouldSelect } from "@/lib/pods/added-labels";
import { type Labels, stringsOf } from "@/lib/pods/labels";
import { SelectorIndex } from "@/lib/pods/selector-index";
import { objectAt, stringAt } from "@/lib/util/json";
import { BackendCounter } from "./backends";
import type { ListedKinds } from "./listed-kinds";

type Service = { ref: ObjectRef; selector: Labels; reported?: ServiceBackends | null };
type ServiceChange = Batch["services"][number];

type Namespace = {
  services: Map<string, Service>;
  index: SelectorIndex<Service>;
  /** Those that select on labels that a controller adds, which the index never finds by a template. */
  narrow: Set<Service>;
  dirty: Set<Service>;
};

export type WorkloadDirectory = {
  within(namespace: string): Iterable<{ ref: ObjectRef; labels: Labels | null; isAtZero: boolean }>;
  /** The workload that runs a pod; failing that its owner, or the pod itself. */
  behind(pod: SlimPod): ObjectRef;
};

/** Keeps each Service's backends current. */
export class ServiceTracker {
  private readonly namespaces = new Map<string, Namespace>();
  private readonly dirty = new Set<string>();
  private readonly gone: ObjectRef[] = [];

  constructor(
    private readonly view: ClusterView,
    private readonly listedKinds: ListedKinds,
  ) {}

  restore(ref: ObjectRef): void {
    const object = this.view.get(ref);
    if (object) this.set(ref, object);
  }

  set(ref: ObjectRef, object: KubeObject): void {
    const name = ref.namespace ?? "";
    const namespace = this.namespaces.get(name) ?? {
      services: new Map(),
      index: new SelectorIndex(),
      narrow: new Set(),
      dirty: new Set(),
    };
    this.namespaces.set(name, namespace);
    const selector = selectorOf(object);
    const known = namespace.services.get(ref.name);
    if (known && isEqual(known.selector, selector)) return;
    if (known) drop(namespace, known);

    const service = { ref, selector };
    namespace.services.set(ref.name, service);
    if (Object.keys(selector).length > 0) namespace.index.add(selector, service);
    if (usesAddedLabels(selector)) namespace.narrow.add(service);
    this.mark(name, [service]);
  }

  delete(ref: ObjectRef): void {
    const namespace = this.namespaces.get(ref.namespace ?? "");
    const service = namespace?.services.get(ref.name);
    if (namespace && service) drop(namespace, service);
    if (namespace?.services.size === 0) this.namespaces.delete(ref.namespace ?? "");
    this.gone.push(ref);
  }

  /** Something with these labels came, went or changed. */
  touch(name: string | null, labels: Labels | null): void {
    if (name && labels) this.mark(name, this.namespaces.get(name)?.index.matching(labels) ?? []);
  }

  /** A workload with this template came, went or changed. */
  touchTemplate(name: string | null, labels: Labels | null): void {
    this.touch(name, labels);
    if (name && labels) this.mark(name, this.namespaces.get(name)?.narrow ?? []);
  }

  touchAll(name: string): void {
    this.mark(name, this.namespaces.get(name)?.services.values() ?? []);
  }

  /** A Service that is not watched is not shown. */
  coverageChanged(): void {
    for (const [name, { services }] of this.namespaces) {
      const isHidden = this.view.unwatched("", "Service", name) !== null;
      this.mark(
        name,
        [...services.values()].filter(({ reported }) => (reported === null) !== isHidden),
      );
    }
  }

  namespaceNames(): Iterable<string> {
    return this.namespaces.keys();
  }

  /** Without a directory, as while one is being restored, only deletions are reported. */
  *takeChanges(directory: WorkloadDirectory | null): Iterable<ServiceChange> {
    for (const object of this.gone.splice(0)) {
      const isBack = directory && this.namespaces.get(object.namespace ?? "")?.services.has(object.name);
      if (!isBack) yield { object, value: null };
    }
    if (!directory) return;
    for (const name of this.dirty) yield* this.changesIn(name, directory);
    this.dirty.clear();
  }

  private mark(name: string, services: Iterable<Service>): void {
    for (const service of services) {
      this.namespaces.get(name)?.dirty.add(service);
      this.dirty.add(name);
    }
  }

  /** One pass over the namespace serves all its dirty Services. */
  private *changesIn(name: string, directory: WorkloadDirectory): Iterable<ServiceChange> {
    const namespace = this.namespaces.get(name);
    if (!namespace) return;
    const { index, narrow, dirty } = namespace;
    const found = new Map(Array.from(dirty, (service) => [service, new BackendCounter()]));
    dirty.clear();
    for (const { ref, labels, isAtZero } of directory.within(name)) {
      if (!labels) continue;
      for (const service of index.matching(labels)) found.get(service)?.addWorkload(ref);
      for (const service of isAtZero ? narrow : []) {
        if (found.has(service) && wouldSelect(service.selector, ref, labels))
          found.get(service)?.addWorkload(ref);
      }
    }
    // The pods of one owner mostly share their labels, so most of a namespace is passed over without matching.
    const selecting = new Map<Labels, BackendCounter[]>();
    const countersOf = (labels: Labels) => {
      const all =
        selecting.get(labels) ?? index.matching(labels).flatMap((service) => found.get(service) ?? []);
      selecting.set(labels, all);
      return all;
    };
    for (const pod of this.view.podsIn(name, (labels) => countersOf(labels).length > 0).filter(isServing))
      for (const backends of countersOf(pod.labels)) backends.addPod(directory.behind(pod), pod.ready);

    this.listedKinds.note(name);
    const seen = {
      pods: this.view.observes("", "Pod", name),
      workloads: this.view.observes("apps", "Deployment", name),
    };
    const isHidden = this.view.unwatched("", "Service", name) !== null;
    for (const [service, backends] of found) {
      const value = isHidden ? null : backends.describe(service.ref, service.selector, seen);
      if (isEqual(service.reported, value)) continue;
      service.reported = value;
      yield { object: service.ref, value };
    }
  }
}

function isServing({ terminating, phase }: SlimPod): boolean {
  return !terminating && phase !== "Succeeded" && phase !== "Failed";
}

function drop(namespace: Namespace, service: Service): void {
  namespace.index.delete(service.selector, service);
  namespace.services.delete(service.ref.name);
  namespace.narrow.delete(service);
  namespace.dirty.delete(service);
}

/** Kubernetes ignores the selector of an ExternalName Service. */
function selectorOf(service: KubeObject): Labels {
  return stringAt(service, "spec", "type") === "ExternalName"
    ? {}
    : stringsOf(objectAt(service, "spec", "selector"));
}
