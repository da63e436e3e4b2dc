import { describe, expect, test } from "vitest";
import { noopUpdateOf } from "@/lib/sources/admission/review";
import { at, event, importEvents, noop, SCOPE, startRecorder, times, web } from "./support";

const patch = (seconds, by, answered, options = {}) =>
  event(seconds, { verb: "patch", by, sent: {}, answered, ...options });
const labelled = web(5, { team: "a" }, ["platform", -100]);
const stripped = web(6, {});

async function watching() {
  const ledger = await startRecorder();
  ledger.list(-10, labelled);
  return ledger;
}

describe("who made a version", () => {
  test.for([
    ["before", 0.1, 0.2],
    ["after", 30, 0.1],
  ])("a remover is named when audit comes %s the watch event", async ([, auditAt, watchAt]) => {
    const ledger = await watching();
    const steps = [
      () => ledger.audit(auditAt, patch(0, "eraser", stripped)),
      () => ledger.watch(watchAt, stripped),
    ];
    for (const step of auditAt < watchAt ? steps : steps.reverse()) step();
    ledger.tick(35);
    expect(await ledger.concluded()).toMatchObject({ users: { 6: "eraser-user" }, noops: 0 });
  });

  test("a request that was heard before audit was turned off still names its version", async () => {
    const ledger = await watching();
    ledger.audit(0.1, patch(0, "eraser", stripped));
    await ledger.restart({ hearsRequests: false });
    ledger.watch(0.2, stripped);
    ledger.tick(35);
    expect((await ledger.concluded()).users).toEqual({ 6: "eraser-user" });
  });

  test("a no-op that is logged before the real write does not take its place", async () => {
    const ledger = await watching();
    ledger.watch(0.1, stripped);
    ledger.audit(1, patch(0.5, "bystander", stripped));
    ledger.audit(1.1, patch(0, "eraser", stripped));
    ledger.tick(5);
    expect(await ledger.concluded()).toMatchObject({ users: { 6: "eraser-user" }, noops: 1 });
  });

  test("a real write from another API server's late batch corrects the name", async () => {
    const ledger = await watching();
    ledger.watch(0.1, stripped);
    ledger.audit(1, patch(0.5, "bystander", stripped));
    ledger.tick(5);
    ledger.audit(30, patch(0, "eraser", stripped));
    ledger.tick(35);
    expect((await ledger.concluded()).users).toEqual({ 6: "eraser-user" });
  });

  test("a later request is not blamed for a write that audit left out", async () => {
    const ledger = await watching();
    ledger.watch(0.1, stripped);
    ledger.audit(20, patch(20, "bystander", stripped));
    ledger.tick(600);
    expect((await ledger.concluded()).users).toEqual({});
  });

  test("of two writers in flight together, with no trace of either, neither is named", async () => {
    const ledger = await watching();
    ledger.watch(0.1, stripped);
    for (const by of ["one", "other"]) ledger.audit(1, patch(0, by, stripped));
    ledger.tick(600);
    const { users, noops } = await ledger.concluded();
    expect({ users, noops }).toEqual({ users: {}, noops: 0 });
  });

  test("a burst of patches that audit reports ahead of the watch", async () => {
    const ledger = await watching();
    const versions = times(100, (i) => web(6 + i, { n: `${i}` }, ["operator", i / 50]));
    for (const [i, version] of versions.entries()) ledger.audit(3, patch(i / 50, "operator", version));
    for (const version of versions) ledger.watch(4, version);
    const { users, noops } = await ledger.concluded();
    expect({ users: Object.values(users), noops }).toEqual({
      users: Array(100).fill("operator-user"),
      noops: 0,
    });
  });

  test("a dry run names nobody and counts for nothing", async () => {
    const ledger = await watching();
    ledger.audit(1, patch(0, "tester", labelled, { query: "?dryRun=All" }));
    ledger.audit(1, event(0, { code: 409, query: "?dryRun=All" }));
    ledger.tick(600);
    expect(await ledger.concluded()).toEqual({ users: {}, noops: 0, conflicts: 0, findings: [] });
  });
});

describe("what stored nothing", () => {
  test("a patch that answers the version which the watch already held", async () => {
    const ledger = await watching();
    ledger.audit(1, patch(0, "operator", labelled));
    expect((await ledger.concluded()).noops).toBe(1);
  });

  test("from before the recorder started, the first patch of a version is left unjudged", async () => {
    const ledger = await watching();
    for (const seconds of [-50, -60, -40]) ledger.audit(1, patch(seconds, "operator", labelled));
    ledger.tick(600);
    const { users, noops } = await ledger.concluded();
    expect({ users, noops }).toEqual({ users: {}, noops: 2 });
  });

  test.for([2, 60, 180])(
    "of a file's patches %s s apart, only the first is left unjudged",
    async (period) => {
      const events = times(12, (i) => patch(i * period, "operator", labelled));
      expect((await importEvents(events)).noops).toBe(11);
    },
  );

  test("the update that removes the last finalizer is no no-op, though it answers the version that it cited", async () => {
    const answered = web(5);
    answered.metadata.deletionTimestamp = "2026-03-01T09:59:00Z";
    expect((await importEvents([noop(0, { answered })])).noops).toBe(0);
  });

  test("without bodies, all but the last update that cite one version", async () => {
    const events = [5, 5, 5, 6, 7, 7].map((cites, i) => event(i * 600, { cites }));
    expect((await importEvents(events)).noops).toBe(3);
  });

  test("without bodies, a patch of a watched object, but only once the watch has shown that it is alive", async () => {
    const ledger = await watching();
    ledger.audit(1, event(0, { verb: "patch" }));
    ledger.tick(30);
    expect((await ledger.concluded()).noops).toBe(0);
    ledger.push(60, { type: "bookmark", scope: SCOPE, resourceVersion: "9" });
    ledger.tick(61);
    expect((await ledger.concluded()).noops).toBe(1);
  });

  test("without bodies, a real patch is no no-op even when the API server's clock is ahead, and its writer is only inferred", async () => {
    const ledger = await watching();
    ledger.watch(0.1, stripped);
    ledger.audit(0.3, event(45, { verb: "patch", by: "eraser" }));
    ledger.push(60, { type: "bookmark", scope: SCOPE, resourceVersion: "9" });
    ledger.tick(61);
    expect((await ledger.concluded()).noops).toBe(0);
    expect(ledger.all("attributions")).toMatchObject([
      { resourceVersion: "6", writer: { user: "eraser-user", confidence: "inferred" } },
    ]);
  });
});

describe("counting once", () => {
  test("a batch that is sent again after a restart adds nothing, and the count goes on", async () => {
    const ledger = await watching();
    const batch = times(6, (i) => noop(i));
    for (const raw of batch) ledger.audit(7, raw);
    await ledger.restart();
    for (const raw of [...batch, ...times(6, (i) => noop(6 + i))]) ledger.audit(13, raw);
    expect(await ledger.concluded()).toMatchObject({ noops: 12, findings: [{ cost: { writes: 12 } }] });
  });

  test.for([0.5, 30])("the observer and audit that lags by %s s count each write once", async (lag) => {
    const ledger = await watching();
    // Audit knows the writer by name before the observer first reports its user.
    ledger.audit(-5, event(-5, { code: 409 }));
    const observed = (i) => {
      const request = {
        uid: `review-${i}`,
        operation: "UPDATE",
        resource: { group: "", resource: "services" },
        namespace: "shop",
        name: "web",
      };
      const review = {
        request: {
          ...request,
          userInfo: { username: "operator-user" },
          object: labelled,
          oldObject: labelled,
        },
      };
      return { type: "request", request: noopUpdateOf(JSON.stringify(review), at(i)) };
    };
    const steps = times(300, (i) => [
      [i, () => ledger.push(i, observed(i))],
      [i + lag, () => ledger.audit(i + lag, noop(i))],
    ]);
    for (const [, step] of steps.flat().sort(([a], [b]) => a - b)) step();
    expect(await ledger.concluded()).toMatchObject({
      noops: 300,
      findings: [{ cost: { writes: 300 }, writers: [{ name: "operator" }] }],
    });
  });
});

test("no credential in a body, a patch or a refusal is kept", async () => {
  const withEnv = (value) => ({
    ...web(5),
    spec: { containers: [{ name: "app", env: [{ name: "DB_PASSWORD", value }] }] },
  });
  const message =
    'Service "web" is invalid: spec.template: Invalid value: core.Pod{Env:[]core.EnvVar{core.EnvVar{Name:"A", Value:"planted-4"}}}: field is immutable';
  const { all, findings } = await importEvents([
    ...times(10, (i) => noop(i, { sent: withEnv("planted-1"), answered: withEnv("planted-2") })),
    patch(11, "operator", withEnv("planted-2"), {
      sent: [{ op: "replace", path: "/spec/containers/0/env/0/value", value: "planted-3" }],
    }),
    event(12, { code: 422, answered: { kind: "Status", message } }),
  ]);
  expect(findings[0].fields).toEqual(["spec.containers[name=app].env[name=DB_PASSWORD].value"]);
  expect(all("requests").at(-1).sample.message).toBe(
    'Service "web" is invalid: spec.template: Invalid value: field is immutable',
  );
  expect(JSON.stringify(["requests", "findings", "state", "updates"].map(all))).not.toContain("planted");
});

describe("a Scale that the observer saw unchanged", () => {
  function reviewAt(seconds: number, version: number) {
    const { labels: _, ...metadata } = web(version).metadata;
    const object = { kind: "Scale", metadata, spec: { replicas: 1 } };
    const request = {
      uid: `review-${seconds}`,
      operation: "UPDATE",
      resource: { resource: "services" },
      subResource: "scale",
      namespace: "shop",
      name: "web",
      userInfo: { username: "operator-user" },
      object,
      oldObject: object,
    };
    return { type: "request", request: noopUpdateOf(JSON.stringify({ request }), at(seconds)) };
  }
  const bookmark = { type: "bookmark", scope: SCOPE, resourceVersion: "9" };

  test.for([
    ["the next review meets the same version", 1, (ledger) => ledger.push(1, reviewAt(1, 5))],
    ["the next version is another's", 1, (ledger) => ledger.watch(1, stripped)],
    ["the watch shows no other version", 1, (ledger) => ledger.push(8, bookmark)],
    ["the watch is silent", 0, () => {}],
    [
      "the next version only moves managedFields",
      0,
      (ledger) => {
        ledger.watch(0.1, web(6, { team: "a" }));
        ledger.push(8, bookmark);
      },
    ],
  ] as const)("where %s, counts as %i", async ([, noops, then]) => {
    const ledger = await watching();
    ledger.push(0, reviewAt(0, 5));
    then(ledger);
    for (const seconds of [9, 200]) ledger.tick(seconds);
    expect((await ledger.concluded()).noops).toBe(noops);
  });

  test.for([0.2, 30])("counts once with audit that lags by %s s", async (lag) => {
    const ledger = await watching();
    const steps = times(40, (i) => [
      [i, () => ledger.push(i, reviewAt(i, 5))],
      [i + lag, () => ledger.audit(i + lag, noop(i, { subresource: "scale" }))],
    ]);
    const ticks = times(80, (i) => [i, () => ledger.push(i, bookmark) ?? ledger.tick(i)]);
    for (const [, step] of [...steps.flat(), ...ticks].sort(([a], [b]) => a - b)) step();
    expect((await ledger.concluded()).noops).toBe(40);
  });
});
