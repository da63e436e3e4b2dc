import { expect, it } from "vitest";
import { parseWatchEvent } from "@/lib/kube/watch-event";
import { createMemoryRecording } from "@/lib/recorder/memory-recording";
import { createRecorder } from "@/lib/recorder/recorder";
import { Load } from "../../bench/load";

const START = Date.parse("2026-02-01T00:00:00Z");
const scopeOf = (kind) => ({
  resource: { group: "apps", version: "v1", kind, plural: `${kind.toLowerCase()}s`, namespaced: true },
  namespace: null,
});

function frozen(value) {
  if (typeof value === "object" && value !== null) Object.values(Object.freeze(value)).forEach(frozen);
  return value;
}

async function record(events, { reusing }) {
  const batches = [];
  const recording = createMemoryRecording("test", (batch) => batches.push(batch));
  const recorder = await createRecorder({ recording: { ...recording, redactionKey: Buffer.from("key") } });
  for (const [index, event] of events.entries()) {
    const line = Buffer.from(JSON.stringify(event));
    const { type, object } = parseWatchEvent(line, reusing ? recorder.parse : undefined);
    const time = START + index * 300;
    await recorder.push({
      type: "object",
      time,
      scope: scopeOf(object.kind),
      event: type,
      object: frozen(object),
    });
    // Ticks deflate the objects that are at rest.
    if (index % 100 === 0) await recorder.push({ type: "tick", time });
  }
  await recorder.finish();
  return batches.flatMap(({ updates }) => updates);
}

it("records the same updates when events are parsed against their object's last one, and changes no object", async () => {
  const load = new Load(40);
  const events = Array.from({ length: 900 }, (_, index) => load.next(START + index * 300));
  const updates = await record(events, { reusing: true });
  expect(updates).toHaveLength(900);
  expect(JSON.stringify(updates)).toBe(JSON.stringify(await record(events, { reusing: false })));
  const sharing = updates.filter(({ before, after }) => before?.spec.template === after.spec.template);
  expect(sharing.length).toBeGreaterThan(500);
});

it("knows a custom resource by its own UID, which comes after its owners'", async () => {
  const uid = (digit) => `${digit.repeat(8)}-0000-4000-8000-000000000000`;
  const owner = (digit) => ({ apiVersion: "v1", kind: "Owner", name: "o", uid: uid(digit) });
  const version = (size) => ({
    apiVersion: "apps/v1",
    kind: "Widget",
    metadata: {
      name: "w",
      ownerReferences: [owner("1"), owner("2")],
      resourceVersion: `${size}`,
      uid: uid("3"),
    },
    spec: { size, template: { image: "a" } },
  });
  const events = [1, 2, 3].map((size) => ({ type: "MODIFIED", object: version(size) }));
  const { before, after } = (await record(events, { reusing: true })).at(-1);
  expect(after.metadata.ownerReferences).toBe(before.metadata.ownerReferences);
});
