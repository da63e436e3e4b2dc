import fc from "fast-check";
import { expect, it } from "vitest";
import { decodeEvent, encodeEvent } from "@/lib/store/event-body";

const web = { cluster: "prod", group: "apps", kind: "Deployment", namespace: "shop", name: "web" };
const columns = {
  key: "e1",
  time: 2000,
  first_time: 1000,
  warning: 0,
  cluster: "prod",
  workload: "apps/Deployment/shop/web",
};
const own = {
  object: { kind: "Pod", namespace: "shop", name: "web-1", uid: "p1" },
  reason: "Started",
  message: "Started container app",
  source: "kubelet",
};
/** For each field, what the columns imply and then other values. */
const CHOICES = {
  id: ["e1", "e1\0"],
  workload: [web, null, { ...web, kind: "Pod" }],
  container: [null, "app"],
  warning: [false, true],
  related: [null, "shop/web-2"],
  count: [1, 7],
  firstAt: [1000, 1000.5],
  lastAt: [2000, 0],
};
const mapped = (choose) =>
  Object.fromEntries(Object.entries(CHOICES).map(([field, values]) => [field, choose(values)]));

it("stores nothing that an Event's columns already say", () => {
  expect(JSON.parse(encodeEvent({ ...own, ...mapped(([implied]) => implied) }, columns))).toEqual(own);
});

it("reads every Event back whole, also one that was stored whole", () => {
  const property = fc.property(fc.record(mapped((values) => fc.constantFrom(...values))), (fields) => {
    const event = { ...own, ...fields };
    expect(decodeEvent(JSON.parse(encodeEvent(event, columns)), columns)).toEqual(event);
    expect(decodeEvent(event, columns)).toEqual(event);
  });
  fc.assert(property, { seed: 20 });
});
