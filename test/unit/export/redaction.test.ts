import { expect, test } from "vitest";
import { apiOf, iso } from "@/test/support/api";
import { batchOf, findingOn, history, manager, open, recordingStore, T0 } from "@/test/support/store";
import { fixtureLocation } from "@/test/support/store/fixtures";
import { exportText, opened } from "./support";

const CONTAINER = "spec.template.spec.containers[name=app]";
const FINGERPRINT = expect.stringMatching(/^<redacted-[0-9a-f]{12}>$/);
const appOf = (object) => object.spec.template.spec.containers[0];

test("what an earlier release stored unmasked is masked in an export, and the rest is kept", async () => {
  const { store, recording } = await recordingStore("sqlite");
  const web = history("web");
  const app = {
    name: "app",
    image: "web:1",
    env: [{ name: "ROOTPW", value: "hunter-first" }],
    args: ["--workers", "4", "--password", "hunter-second"],
  };
  const edits = [
    (app) => (app.env[0].value = "hunter-third"),
    (app) => (app.args[3] = "hunter-fourth"),
    (app) => app.env.push({ name: "DB_PASS", value: "hunter-fifth" }),
    (app) => app.args.push(...app.args.splice(0, 2)),
    (app) => Object.assign(app, { image: "web:2", args: app.args.with(3, "8") }),
  ];
  const updates = [
    web.created(T0, { spec: { template: { spec: { containers: [app] } } } }),
    ...edits.map((edit, index) => web.updated(T0 + 1000 * (index + 1), (object) => edit(appOf(object)))),
  ];
  const fightOver = (id, path, values) =>
    findingOn(web.ref, {
      id,
      fields: [path],
      summary: `helm sets ${values[0]}, and argocd sets ${values[1].slice(0, 9)}…`,
      evidence: {
        ...findingOn(web.ref).evidence,
        values: values.map((value) => ({ time: null, value, writer: manager("helm") })),
      },
      remedies: [{ title: "Agree", explanation: "", snippet: { language: "yaml", text: values[0] } }],
    });
  // The first value of each is in no version that is still stored.
  const findings = [
    fightOver("env", `${CONTAINER}.env[name=ROOTPW].value`, ["hunter-long-gone", "hunter-third"]),
    fightOver("args", `${CONTAINER}.args[3]`, ["hunter-gone-too", "hunter-fourth"]),
    fightOver("image", `${CONTAINER}.image`, ["web:1", "web:2"]),
  ];
  await recording.write(batchOf(updates, { findings }));
  // As the migration from the first format leaves it.
  await store.db.updateTable("clusters").set({ states_since: null }).execute();

  for (const since of [T0, T0 + 1500]) {
    const filter = { since: iso(since) };
    const text = await exportText(store, filter, { now: T0 + 6000 });
    expect(text).not.toContain("hunter");
    const copy = await opened(text);
    const [last] = await copy.all("updates", filter);
    expect(appOf((await copy.call("version", { updateId: last.id })).object)).toEqual({
      name: "app",
      image: "web:2",
      env: ["ROOTPW", "DB_PASS"].map((name) => ({ name, value: FINGERPRINT })),
      args: ["--password", FINGERPRINT, "--workers", "8"],
    });
    expect(await copy.call("finding", { id: "image" })).toMatchObject(findings[2]);
  }
});

test("a store that version 0.1 wrote exports whole", async () => {
  const store = await open(await fixtureLocation("sqlite", "format-1"));
  const [filter, now] = [{ since: iso(T0) }, T0 + 3_600_000];
  const copy = await opened(await exportText(store, filter, { now }));
  for (const list of ["updates", "findings", "rolloutRuns", "requests"] as const) {
    const stored = await apiOf(store, now).all(list, filter);
    expect(stored, list).not.toEqual([]);
    expect(await copy.all(list, filter), list).toEqual(stored);
  }
});

test.for(["", '{"cut'])(
  "an earlier release's record is exported although a version is only '%s'",
  async (body) => {
    const { store, recording } = await recordingStore("sqlite");
    const web = history("web");
    await recording.write(
      batchOf([web.created(T0), web.updated(T0 + 1, (object) => object.spec.replicas++)]),
    );
    await store.db.updateTable("clusters").set({ states_since: null }).execute();
    await store.db
      .updateTable("versions")
      .set({ body: Buffer.from(body) })
      .execute();

    const filter = { since: iso(T0) };
    const copy = await opened(await exportText(store, filter, { now: T0 + 6000 }));
    expect(await copy.all("updates", filter)).toHaveLength(2);
  },
);
