import type { Description, Detector } from "@/lib/findings/detector";
import { type FindingRecord, findingId } from "@/lib/findings/finding-record";
import { GRACE, ServiceWatch, type SuspectService } from "@/lib/findings/history/service-watch";
import { abridgeChange } from "@/lib/findings/history/write";
import { type Edit, reverseCommands } from "@/lib/findings/remedies/reverse-edit";
import { nameOfWriter } from "@/lib/findings/sentences";
import { isWorkload, KINDS } from "@/lib/kinds/all-kinds";
import { POD, SERVICE } from "@/lib/kinds/common/resources";
import type { ClusterView } from "@/lib/model/analyzer";
import type { Change } from "@/lib/model/change";
import type { Remedy } from "@/lib/model/finding";
import type { ObjectRef } from "@/lib/model/object-ref";
import type { Millis } from "@/lib/model/time";
import { wouldSelect } from "@/lib/pods/added-labels";
import {
  type Backend,
  backendOf,
  type Demand,
  demandOf,
  missingPorts,
  selects,
  serves,
} from "@/lib/pods/backends";
import { hasEnded } from "@/lib/pods/find-exits";
import { numberAt, objectAt } from "@/lib/util/json";
import { refOfKey } from "@/lib/util/object-ref";
import { namespaceFlag, shellCommand } from "@/lib/util/shell";
import { MINUTE, SECOND, toTimestamp } from "@/lib/util/time";
import { count, listed } from "@/lib/util/words";

/** With no `missing` ports, it is the selector that matches nothing. `offered` are the ports that the pods do have. */
type Fault = { selector: string; missing: string[]; offered: string[]; isTotal: boolean };
type Details = Fault & { edits: Edit[] };
/** `pending`: it has backends, but will lose them as a rollout goes on; or its pods cannot be seen just now. */
type Outcome = Fault | "sound" | "pending";

/** An edit left a Service without the backends that it had, or no backend has the port that it names. */
export const brokenService: Detector<Details> = {
  name: "broken-service",
  type: "broken-service",
  requiredWatches: () => [POD],
  listen(context) {
    const { view, findings } = context;
    const watch = new ServiceWatch(context);
    let checkedAt = 0;

    function check(key: string, suspect: SuspectService, now: Millis): void {
      const object = refOfKey(view.cluster, key);
      const id = findingId(object, "broken-service");
      const { edits } = suspect;
      const outcome = outcomeOf(object, edits, view);
      const known = findings.own(brokenService, id);
      const active = known?.state === "active" ? known : undefined;
      if (outcome === "sound") watch.suspects.delete(key);
      // Changed in place, so that a look that finds nothing new stores nothing.
      else suspect.due = now + GRACE;
      if (typeof outcome === "string") {
        if (!active || !isVisible(object, view)) return;
        findings.recur(active, now, null);
        findings.resolve(active);
        return;
      }
      const details = { ...outcome, edits };
      const isSame = active && JSON.stringify(active.details) === JSON.stringify(details);
      if (isSame && now < active.lastSeen + MINUTE) return;
      const time = edits.at(-1)?.time ?? now;
      const finding = findings.raise(brokenService, { id, object, time });
      if (!finding) return;
      finding.details = details;
      finding.cost.writes = edits.length;
      findings.recur(finding, now, null);
    }

    return {
      update: (update) => watch.update(update),
      pod: (event) => watch.pod(event),
      tick(now) {
        if (now < checkedAt + SECOND) return;
        checkedAt = now;
        for (const [key, suspect] of watch.suspects.entries())
          if (suspect.due <= now) check(key, suspect, now);
      },
      finish(now) {
        for (const [key, suspect] of watch.suspects.entries()) check(key, suspect, now);
      },
    };
  },
  describe,
};

function isVisible({ namespace }: ObjectRef, view: ClusterView): boolean {
  return [POD, SERVICE].every(
    ({ group, kind }) =>
      view.observes(group, kind, namespace) && view.downSince(group, kind, namespace) === null,
  );
}

function outcomeOf(service: ObjectRef, edits: Edit[], view: ClusterView): Outcome {
  const demand = demandOf(view.get(service));
  if (!demand) return "sound";
  if (!isVisible(service, view)) return "pending";
  const pods = view
    .podsIn(service.namespace ?? "", (labels) => selects(demand, { labels }))
    .filter((pod) => !hasEnded(pod));
  const selector = Object.entries(demand.selector)
    .map(([key, value]) => `${key}=${value}`)
    .join();
  if (pods.length === 0) {
    // Removing a workload, or a pod, is no edit.
    const stands = ({ object }: Edit) =>
      object.kind === "Pod"
        ? view.podsIn(object.namespace ?? "").some(({ name }) => name === object.name)
        : view.get(object);
    const isCutOff = edits.some(stands) && !hasWorkload(service, demand, view);
    return isCutOff ? { selector, missing: [], offered: [], isTotal: true } : "sound";
  }
  const missing = missingPorts(demand, pods);
  if (missing.length > 0) {
    const offered = [...new Set(pods.flatMap(({ ports = [] }) => ports))].sort();
    return { selector, missing, offered, isTotal: missing.length === demand.portCount };
  }
  const templates = edits.flatMap(({ object }) => templateOf(object, view) ?? []);
  return [...pods, ...templates].every((backend) => serves(demand, backend)) ? "sound" : "pending";
}

function templateOf(workload: ObjectRef, view: ClusterView): Backend | undefined {
  const template = objectAt(view.get(workload)?.spec, "template");
  return template && backendOf(template);
}

/** Whether a workload would make pods for the Service. Then it is scaled to zero, or its rollout is what is wrong. */
function hasWorkload({ namespace }: ObjectRef, demand: Demand, view: ClusterView): boolean {
  return KINDS.flatMap(({ group, kind }) => view.refs(group, kind, namespace)).some((ref) => {
    const [object, template] = [view.get(ref), templateOf(ref, view)];
    if (!object || !template || !isWorkload(object)) return false;
    const isAtZero = numberAt(object, "spec", "replicas") === 0;
    return isAtZero ? wouldSelect(demand.selector, ref, template.labels) : selects(demand, template);
  });
}

function describe({ object, details }: FindingRecord<Details>, { timed }: { timed: boolean }): Description {
  const { selector, missing, isTotal, edits } = details;
  const fault =
    missing.length === 0
      ? `Its selector ${selector} matches no pod`
      : `No pod that it selects has its targetPort ${portNames(missing)}`;
  const last = edits.at(-1);
  const writes = edits.map(({ time, resourceVersion, writer, changes }) => ({
    time: timed ? toTimestamp(time) : null,
    resourceVersion,
    type: "updated" as const,
    writer,
    changes: changes.map(abridgeChange),
  }));
  const own = edits.filter((edit) => edit.object.kind === object.kind);
  const others = edits
    .filter((edit) => !own.includes(edit))
    .map(({ object }) => `${object.kind} ${object.name}`);
  const fields = [...new Set(own.flatMap(({ changes }) => changes.map(({ path }) => path)))];
  const values = writes.flatMap(({ time, writer, changes }) =>
    changes.filter(({ path }) => path === fields[0]).map(({ after }) => ({ time, writer, value: after })),
  );
  return {
    summary: last ? `${fault}: ${tell(last, object)}` : fault,
    fields,
    writers: last && last.writer.confidence !== "unknown" ? [last.writer] : [],
    evidence: {
      writes,
      values,
      notes: others.length > 0 ? [`The edit was made to ${listed(new Set(others))}.`] : [],
    },
    remedies: remediesFor(details),
    confirm: shellCommand([
      ...["kubectl", "get", "endpointslices", ...namespaceFlag(object)],
      ...["-l", `kubernetes.io/service-name=${object.name}`],
    ]),
    cause: findingId(last?.object ?? object, "broken-service"),
    // Charts often declare a port, such as one for metrics, that is switched off in the pod.
    damage: { outages: Number(isTotal || edits.length > 0) },
    podsReplaced: 0,
  };
}

function portNames(ports: string[]): string {
  return listed(ports.map((port) => port.replace("/TCP", "")));
}

function tell({ object, writer, changes }: Edit, service: ObjectRef): string {
  const where = object.kind === service.kind ? "" : ` of ${object.kind} ${object.name}`;
  const [{ path, op, before, after }] = changes as [Change];
  const isPlain = op === "replace" && typeof before !== "object" && typeof after !== "object";
  const did = { add: "added", remove: "removed", replace: "changed", reorder: "changed" }[op];
  const more = changes.length > 1 ? ` (with ${count(changes.length - 1, "more field")})` : "";
  return `${nameOfWriter(writer)} ${did} ${path}${where}${isPlain ? ` from ${before} to ${after}` : ""}${more}`;
}

function remediesFor({ edits, missing, offered }: Details): Remedy[] {
  const reverse: Remedy = {
    title: "Take the edit back",
    explanation: "If a chart or a GitOps tool made it, correct it there too, or it will return.",
    snippet: { language: "shell", text: reverseCommands(edits) },
  };
  const has = offered.length > 0 ? `The pods name ${portNames(offered)}.` : "The pods name no port.";
  const rename: Remedy = {
    title: "Give the targetPort and the container's port one name",
    explanation: `${has} A targetPort must match one in name and protocol, or else be a number.`,
    snippet: null,
  };
  return [...(edits.length > 0 ? [reverse] : []), ...(missing.length > 0 ? [rename] : [])];
}
