import { z } from "zod";
import { formatPath, isWithin } from "@/lib/diff/path";
import { isEqual } from "@/lib/diff/values";
import type { DetectorContext } from "@/lib/findings/detector";
import { Edit, editOf } from "@/lib/findings/remedies/reverse-edit";
import { isWorkload } from "@/lib/kinds/all-kinds";
import type { PodEvent } from "@/lib/model/analyzer";
import type { Change } from "@/lib/model/change";
import type { ObjectRef } from "@/lib/model/object-ref";
import type { Millis } from "@/lib/model/time";
import type { RecordedUpdate } from "@/lib/model/update";
import { type Backend, backendOf, type Demand, demandOf, selects, serves } from "@/lib/pods/backends";
import { hasEnded } from "@/lib/pods/find-exits";
import { SelectorIndex } from "@/lib/pods/selector-index";
import { isFinished } from "@/lib/pods/terminations";
import type { BoundedMap } from "@/lib/util/bounded-map";
import { objectAt } from "@/lib/util/json";
import { keyOf } from "@/lib/util/object-ref";
import { SECOND } from "@/lib/util/time";
import { UNKNOWN_WRITER } from "@/lib/util/writer";

/** A release changes a Service and its pods in separate writes. This is how long the second may take. */
export const GRACE = 10 * SECOND;
/** A database's operator moves the primary's label in a failover, and for a while no pod has it. */
const FAILOVER = 30 * SECOND;
const MAX_SUSPECTS = 20_000;
const EDITS_KEPT = 5;
const SERVICE_FIELDS = /^spec\.(selector|ports(\[[^\]]*\](\.(targetPort|protocol))?)?$)/;
const CONTAINER_PORTS = /^spec\.template\.spec\.\w*[cC]ontainers\[[^\]]*\](\.ports|$)/;

/** `edits` may have cut it off from the pods that it had. It is looked at again when it is `due`. */
const SuspectService = z.object({ edits: z.array(Edit), due: z.number() });
export type SuspectService = z.infer<typeof SuspectService>;

type Entry = { key: string; demand: Demand };
type Namespace = { entries: Map<string, Entry>; index: SelectorIndex<Entry> };

/** Notes the Services that a write or a new pod may have left without backends, so that no other need be checked. */
export class ServiceWatch {
  /** By the Service's key. */
  readonly suspects: BoundedMap<SuspectService>;
  private readonly namespaces = new Map<string, Namespace>();

  constructor(private readonly context: DetectorContext) {
    const { state, view } = context;
    this.suspects = state.map("service/", SuspectService, {
      limit: MAX_SUSPECTS,
      onDrop: () => state.overBudget("objects"),
    });
    for (const ref of view.refs("", "Service")) this.index(ref, demandOf(view.get(ref)));
  }

  update(update: RecordedUpdate): void {
    const { object, before, after } = update;
    if (object.group === "" && object.kind === "Service") this.serviceChanged(update);
    else if (before && update.category === "template" && isWorkload(after)) this.templateChanged(update);
  }

  pod({ type, pod, before, time }: PodEvent): void {
    const isAsBefore = before && isEqual(before.labels, pod.labels) && before.ports;
    if (type === "deleted" || isAsBefore || hasEnded(pod)) return;
    for (const { key, demand } of this.selecting(pod.namespace, pod))
      if (!serves(demand, pod) && !this.suspects.peek(key)) this.suspect(key, time + GRACE);
    for (const { key, demand } of before ? this.selecting(pod.namespace, before) : []) {
      if (!before || selects(demand, pod)) continue;
      const { cluster } = this.context.view;
      const object = { cluster, group: "", kind: "Pod", namespace: pod.namespace, name: pod.name };
      this.suspect(key, time + FAILOVER, relabelling(object, time, demand, before, pod));
    }
  }

  private serviceChanged(update: RecordedUpdate): void {
    const { object, type, before, after, seenAt, delta } = update;
    const key = keyOf(object);
    const [old, demand] = [demandOf(before), type === "deleted" ? undefined : demandOf(after)];
    this.index(object, demand);
    if (isEqual(old, demand) && type !== "deleted") return;
    const changes = delta?.changes.filter(({ path }) => SERVICE_FIELDS.test(path)) ?? [];
    const isEdit =
      old &&
      demand &&
      changes.length > 0 &&
      (this.suspects.peek(key)?.edits.length || this.hasPods(object, old));
    if (isEdit) this.suspect(key, seenAt + GRACE, editOf(update, changes));
    else if (this.suspects.peek(key) || demand?.ports.length) this.suspect(key, seenAt + GRACE);
  }

  private templateChanged(update: RecordedUpdate): void {
    const { object, before, after, seenAt, delta } = update;
    const [old, next] = [before, after].map((one) => backendOf(objectAt(one?.spec, "template")));
    if (!old || !next || isEqual(old, next)) return;
    for (const { key, demand } of this.selecting(object.namespace, old)) {
      const isLabel = ({ path }: Change) =>
        Object.keys(demand.selector).some((label) => isWithin(labelPath(["spec", "template"], label), path));
      const lostPort = demand.ports.some((name) => old.ports?.includes(name) && !next.ports?.includes(name));
      const isPort = ({ path }: Change) => lostPort && CONTAINER_PORTS.test(path);
      const changes = delta?.changes.filter((change) => isLabel(change) || isPort(change)) ?? [];
      if (changes.length > 0 && this.hasPods(object, demand))
        this.suspect(key, seenAt + GRACE, editOf(update, changes));
    }
  }

  /** Those that are being deleted count: the pods' watch may be ahead of the one that shows why. */
  private hasPods({ namespace }: ObjectRef, demand: Demand): boolean {
    return this.context.view
      .podsIn(namespace ?? "", (labels) => selects(demand, { labels }))
      .some((pod) => !isFinished(pod.phase));
  }

  private suspect(key: string, due: Millis, edit?: Edit): void {
    const edits = [...(this.suspects.peek(key)?.edits ?? []), ...(edit ? [edit] : [])];
    this.suspects.set(key, { edits: edits.slice(-EDITS_KEPT), due });
  }

  private selecting(namespace: string | null, { labels }: Backend): Entry[] {
    return this.namespaces.get(namespace ?? "")?.index.matching(labels) ?? [];
  }

  private index(service: ObjectRef, demand: Demand | undefined): void {
    const [name, key] = [service.namespace ?? "", keyOf(service)];
    const { entries, index }: Namespace = this.namespaces.get(name) ?? {
      entries: new Map(),
      index: new SelectorIndex(),
    };
    const known = entries.get(key);
    if (known) index.delete(known.demand.selector, known);
    entries.delete(key);
    if (demand) {
      const entry = { key, demand };
      entries.set(key, entry);
      index.add(demand.selector, entry);
    }
    if (entries.size > 0) this.namespaces.set(name, { entries, index });
    else this.namespaces.delete(name);
  }
}

function labelPath(holder: string[], label: string): string {
  return formatPath([...holder, "metadata", "labels", label]);
}

/** Pods have no history, so the edit is made out from their labels, and its writer is not known. */
function relabelling(
  object: ObjectRef,
  time: Millis,
  { selector }: Demand,
  old: Backend,
  next: Backend,
): Edit {
  const changes = Object.keys(selector).flatMap((label): Change[] => {
    const [before, after] = [old.labels[label], next.labels[label]];
    const change = { path: labelPath([], label), nature: "meaningful", before } as const;
    return before === after
      ? []
      : [after === undefined ? { ...change, op: "remove" } : { ...change, op: "replace", after }];
  });
  return editOf({ object, time, resourceVersion: "", writer: UNKNOWN_WRITER, after: {} }, changes);
}
