import { expect, test } from "vitest";
import { CONFIG_MAP } from "@/lib/kinds/common/resources";
import { createMemoryRecording } from "@/lib/recorder/memory-recording";
import { createRecorder } from "@/lib/recorder/recorder";
import { at, SCOPES } from "./timeline";

const time = at(0);
const metadata = (name, resourceVersion) => ({ namespace: "shop", name, uid: name, resourceVersion });
const containers = [{ name: "app", envFrom: [{ configMapRef: { name: "settings" } }] }];
const web = {
  apiVersion: "apps/v1",
  kind: "Deployment",
  metadata: metadata("web", "12"),
  spec: { template: { spec: { containers } } },
};

test.for([
  ["has yet to deliver is left to it", null, "11", "created"],
  ["of one namespace has yet to deliver is left to it", "shop", "11", "created"],
  ["has passed is recorded", null, "9", "listed"],
])("a fetched ConfigMap that the watch %s", async ([, namespace, version, type]) => {
  const updates = [];
  const recording = createMemoryRecording("test", (batch) => void updates.push(...batch.updates));
  const recorder = await createRecorder({ recording, configGate: 1000 });
  const scope = { resource: { ...CONFIG_MAP, version: "v1", namespaced: true }, namespace };
  recorder.push({ type: "list-start", time, scope, reason: "" });
  recorder.push({ type: "list-end", time, scope, resourceVersion: "10" });
  recorder.push({ type: "object", time, scope: SCOPES["deployments.apps"], event: "added", object: web });

  const object = { apiVersion: "v1", kind: "ConfigMap", metadata: metadata("settings", version) };
  const [ref] = recorder.missingConfigMaps();
  recorder.push({ type: "fetched", time, ref, object });
  if (type === "created") recorder.push({ type: "object", time, scope, event: "added", object });
  await recorder.flush();
  expect(updates.filter(({ object }) => object.kind === "ConfigMap")).toMatchObject([{ type }]);
});
