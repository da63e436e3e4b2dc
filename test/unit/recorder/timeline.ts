import { createMemoryRecording } from "@/lib/recorder/memory-recording";
import { createRecorder } from "@/lib/recorder/recorder";

const START = Date.parse("2026-03-02T09:00:00Z");
export const at = (seconds) => START + seconds * 1000;

const resource = (group, kind) => ({
  group,
  version: "v1",
  kind,
  plural: `${kind.toLowerCase()}s`,
  namespaced: true,
});
export const SCOPES = {
  "deployments.apps": { resource: resource("apps", "Deployment"), namespace: null },
  services: { resource: resource("", "Service"), namespace: null },
};
const stampOf = (seconds) => new Date(at(Math.floor(seconds))).toISOString().replace(".000", "");
const fieldsOf = (path) => path.reduceRight((below, name) => ({ [`f:${name}`]: below }), {});

/** Writes to Deployments, with the managedFields that an API server keeps. Times are seconds from START. */
export class Timeline {
  events = [];
  objects = new Map();

  constructor(...names) {
    for (const name of names) {
      const template = {
        metadata: { annotations: {} },
        spec: { containers: [{ name: "app", image: "app:0" }] },
      };
      const metadata = {
        name,
        namespace: "shop",
        uid: name,
        generation: 1,
        creationTimestamp: stampOf(-3600),
      };
      const object = { apiVersion: "apps/v1", kind: "Deployment", metadata, spec: { replicas: 2, template } };
      this.objects.set(name, { ...object, metadata: { ...metadata, annotations: {}, managedFields: [] } });
      this.report(-3000, name, {});
    }
  }

  write(seconds, name, entry, path, value) {
    const object = structuredClone(this.objects.get(name));
    const { metadata } = object;
    path.slice(0, -1).reduce((node, key) => node[key], object)[path.at(-1)] = value;
    if (path[0] === "spec") metadata.generation++;
    const fieldsV1 =
      path[0] === "status"
        ? { "f:status": Object.fromEntries(Object.keys(value).map((key) => [`f:${key}`, {}])) }
        : fieldsOf(path);
    const time = entry.subresource === "scale" ? undefined : stampOf(seconds);
    metadata.managedFields = [
      ...metadata.managedFields.filter(
        (other) => JSON.stringify(other.fieldsV1) !== JSON.stringify(fieldsV1),
      ),
      JSON.parse(JSON.stringify({ operation: "Update", apiVersion: "apps/v1", ...entry, time, fieldsV1 })),
    ];
    metadata.resourceVersion = String(this.events.length + 1);
    this.objects.set(name, object);
    this.events.push({ time: at(seconds), object });
  }

  /** The Deployment controller's status. */
  report(seconds, name, counts) {
    const { metadata, spec } = this.objects.get(name);
    const all = {
      replicas: spec.replicas,
      updatedReplicas: spec.replicas,
      readyReplicas: spec.replicas,
      availableReplicas: spec.replicas,
    };
    const status = { observedGeneration: metadata.generation, ...all, ...counts };
    this.write(
      seconds,
      name,
      { manager: "kube-controller-manager", subresource: "status" },
      ["status"],
      status,
    );
  }

  /** A new image, which takes so long to roll out; for ever without a duration. */
  release(seconds, name, duration) {
    const { metadata, spec } = this.objects.get(name);
    const containers = [{ name: "app", image: `app:${metadata.generation}` }];
    this.write(seconds, name, { manager: "helm" }, ["spec", "template", "spec", "containers"], containers);
    this.report(seconds + 0.05, name, { replicas: spec.replicas + 1, updatedReplicas: 1 });
    if (duration === undefined) return;
    this.report(seconds + duration - 0.02, name, { replicas: spec.replicas + 1 });
    this.report(seconds + duration, name, {});
  }

  scale(seconds, name, replicas) {
    this.write(seconds, name, { manager: "kubectl", subresource: "scale" }, ["spec", "replicas"], replicas);
    this.report(seconds + 0.05, name, {});
  }

  fight(seconds, name, writes, period) {
    for (let write = 0; write < writes; write++) {
      const side = this.objects.get(name).metadata.annotations.tier === "gitops" ? "operator" : "gitops";
      this.write(
        seconds + write * period,
        name,
        { manager: side },
        ["metadata", "annotations", "tier"],
        side,
      );
    }
  }
}

/**
 * Plays a timeline to the real recorder, as the watch source would. In each outage the Deployments' watch is down.
 * With `stop` the recorder is not running at all, and with `expired` the watch has to list again afterwards.
 */
export async function play({ events }, until, outages = [], eachSecond = () => {}) {
  const updates = [];
  const gaps = [];
  const recording = createMemoryRecording("test", (batch) => {
    updates.push(...batch.updates);
    gaps.push(...batch.gaps);
  });
  const scope = SCOPES["deployments.apps"];
  let recorder = await createRecorder({ recording });
  let next = 0;
  const due = (time) => {
    const from = next;
    while (events[next]?.time <= time) next++;
    return events.slice(from, next);
  };
  const watches = (time, deployments, services = "watching") =>
    recorder.push({
      type: "watches",
      time,
      resolved: true,
      watches: [
        { resource: "deployments.apps", namespace: null, state: deployments, message: "refused" },
        { resource: "services", namespace: null, state: services, message: "" },
      ],
    });
  const list = (time) => {
    due(time);
    recorder.push({ type: "list-start", time, scope, reason: "410 Gone" });
    const latest = new Map(events.slice(0, next).map(({ object }) => [object.metadata.name, object]));
    for (const object of latest.values())
      recorder.push({ type: "object", time, scope, event: "listed", object });
    recorder.push({ type: "list-end", time, scope, resourceVersion: String(next) });
  };

  watches(START, "starting");
  list(START);
  watches(START, "watching");
  for (let second = 1; second <= until; second++) {
    const time = at(second);
    const outage = outages.find(({ from, to }) => from < second && second <= to);
    if (!outage) {
      for (const event of due(time)) recorder.push({ type: "object", scope, event: "modified", ...event });
    } else if (second < outage.to) {
      if (outage.stop) continue;
      if (second === outage.from + 1) watches(time, "retrying");
    } else {
      if (outage.stop) recorder = await createRecorder({ recording });
      watches(time, ...(outage.stop ? ["starting", "starting"] : ["retrying"]));
      recorder.push({ type: "tick", time });
      await recorder.flush();
      if (outage.expired) list(time);
      watches(time, "watching");
      for (const { object } of due(time))
        recorder.push({ type: "object", time, scope, event: "modified", object, late: true });
    }
    recorder.push({ type: "tick", time });
    await recorder.flush();
    eachSecond(second, recording);
  }
  return {
    updates: updates.filter(({ type }) => type !== "listed"),
    gaps,
    findings: [...recording.findings.values()],
    runs: [...recording.runs.values()],
    rollouts: [...recording.rollouts.values()],
  };
}
