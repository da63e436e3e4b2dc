// Loads that press on the store's limits, for the tests at a small size and for the benchmark at the full one.
import { randomBytes } from "node:crypto";
import type { KubeObject } from "@/lib/model/kube-object";
import { createRecorder } from "@/lib/recorder/recorder";
import { claimRecording } from "@/lib/store/claim";
import { StoreKeeper } from "@/lib/store/keeper";
import { storeSize } from "@/lib/store/retention";
import type { Store } from "@/lib/store/store";
import { SILENT_LOG } from "@/lib/util/log";
import { DAY, SECOND } from "@/lib/util/time";

export const MIB = 2 ** 20;
export const FLOOD_START = Date.parse("2026-03-02T00:00:00Z");
const STEP = 5;

const resource = {
  group: "apps",
  version: "v1",
  kind: "Deployment",
  plural: "deployments",
  namespaced: true,
};
export const DEPLOYMENTS = { resource, namespace: null };

type FloodEvent = { event: "added" | "modified" | "deleted"; object: KubeObject; late?: true };

let lastVersion = 0;

/** A Deployment whose annotation `key` was last set by `manager`. */
export function annotated(name: string, value: string, manager = "ci", key = "note"): KubeObject {
  const resourceVersion = String(++lastVersion);
  const fieldsV1 = { "f:metadata": { "f:annotations": { [`f:${key}`]: {} } } };
  return {
    apiVersion: "apps/v1",
    kind: "Deployment",
    metadata: {
      name,
      namespace: "shop",
      uid: `uid-${name}`,
      resourceVersion,
      annotations: { [key]: value },
      managedFields: [{ manager, operation: "Update", apiVersion: "apps/v1", fieldsV1 }],
    },
    spec: { replicas: 1, template: { spec: { containers: [{ name: "app", image: "shop:1" }] } } },
  };
}

export function* shortLived(objects: number): Generator<FloodEvent> {
  for (let n = 0; n < objects; n++) {
    yield { event: "added", object: annotated(`preview-${n}`, "") };
    yield { event: "deleted", object: annotated(`preview-${n}`, "") };
  }
}

export function* rewrites(
  name: string,
  updates: number,
  noteOf: (n: number) => string,
  key?: string,
): Generator<FloodEvent> {
  for (let n = 0; n <= updates; n++)
    yield { event: n === 0 ? "added" : "modified", object: annotated(name, noteOf(n), "ci", key) };
}

/** Text that hardly deflates. It is cut into words, which redaction leaves as they are. */
export function prose(length: number): () => string {
  return () =>
    randomBytes(length)
      .toString("base64")
      .slice(0, length)
      .replace(/(.{7})./g, "$1 ");
}

export function* fights(objects: number, rounds: number): Generator<FloodEvent> {
  for (let round = 0; round <= rounds; round++) {
    const side = round % 2 === 0 ? "blue" : "green";
    for (let n = 0; n < objects; n++)
      yield { event: round === 0 ? "added" : "modified", object: annotated(`web-${n}`, side, side, "team") };
  }
}

/** An accepted update at Metadata level. Each object's next one cites a newer version. */
export function metadataUpdate(serial: number, objects: number, time: number) {
  const name = `web-${serial % objects}`;
  const stamp = new Date(time).toISOString();
  return {
    auditID: `id-${serial}`,
    stage: "ResponseComplete",
    requestURI: `/apis/apps/v1/namespaces/shop/deployments/${name}`,
    verb: "update",
    user: { username: "operator" },
    userAgent: "operator/v1",
    objectRef: {
      apiGroup: "apps",
      resource: "deployments",
      namespace: "shop",
      name,
      resourceVersion: String(1e9 + serial),
    },
    responseStatus: { code: 200 },
    requestReceivedTimestamp: stamp,
    stageTimestamp: stamp,
  };
}

/** A recorder as `serve` has it, on a clock that moves with its input. Only a batch's own checks and `prune` prune. */
export async function startFlooding(store: Store, maxBytes = 2 ** 31, start = FLOOD_START, log = SILENT_LOG) {
  const { signal } = new AbortController();
  const identity = { uid: "uid-of-prod", endpoint: "endpoint-of-prod" };
  const recording = await claimRecording(store, {
    ...{ identity, name: "prod", fallbackName: "prod", mode: "live", signal },
  });
  const keeper = new StoreKeeper(store, { retention: 7 * DAY, maxBytes }, { log, signal });
  const seen = { time: start, peak: 0 };
  async function write(batch: Parameters<typeof recording.write>[0]): Promise<void> {
    await recording.write(batch);
    seen.peak = Math.max(seen.peak, await storeSize(store));
  }
  const recorder = await createRecorder({
    recording: keeper.guard({ ...recording, write }, () => seen.time),
    storeBytes: maxBytes,
    log,
  });

  async function push(observation: object): Promise<void> {
    seen.time += STEP;
    if (seen.time % SECOND === 0) await recorder.push({ type: "tick", time: seen.time });
    await recorder.push({ time: seen.time, ...observation } as Parameters<typeof recorder.push>[0]);
  }

  async function watch(events: Iterable<FloodEvent>): Promise<void> {
    for (const { event, object, late } of events) {
      const line = Buffer.from(JSON.stringify({ type: event.toUpperCase(), object }));
      const parsed = recorder.parse(line) as { object: KubeObject };
      const lateness = late && { late, bytes: line.length };
      await push({ type: "object", scope: DEPLOYMENTS, event, object: parsed.object, ...lateness });
    }
    await recorder.flush();
  }

  return {
    seen,
    recorder,
    push,
    release: recording.release,
    async list(objects: KubeObject[] = []) {
      const scope = DEPLOYMENTS;
      await push({ type: "list-start", scope, reason: "" });
      for (const object of objects) await push({ type: "object", scope, event: "listed", object });
      await push({ type: "list-end", scope, resourceVersion: String(++lastVersion) });
      await recorder.flush();
    },
    watch,
    /** One batch for each event, a second apart. */
    async drip(events: Iterable<FloodEvent>) {
      for (const event of events) {
        seen.time += SECOND;
        await watch([event]);
      }
    },
    async prune() {
      while ((await keeper.step(seen.time)).more);
    },
  };
}
