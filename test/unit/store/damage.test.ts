import { sql } from "kysely";
import { describe, expect, it } from "vitest";
import { ROUTES } from "@/lib/api/routes";
import { DOCUMENTS } from "@/lib/store/damage";
import { insertMute } from "@/lib/store/reads/mutes";
import { pruneStep } from "@/lib/store/retention";
import { DAY, HOUR } from "@/lib/util/time";
import { apiOf, iso, runOf } from "@/test/support/api";
import { annotated, DEPLOYMENTS, startFlooding } from "@/test/support/floods";
import { batchOf, ENGINES, emptyStore, findingOn, history, recordingStore, T0 } from "@/test/support/store";
import { rowsOf } from "@/test/support/store/contents";
import { actionOn, everyPastTable, everyTable } from "@/test/support/store/every-table";
import { exportText, opened } from "../export/support";

const GARBAGE = {
  "does not inflate": Buffer.from([1, 255, 255]),
  "is cut short": Buffer.from('[{"a'),
  "is other JSON": Buffer.from("[{}, 7, 8]"),
};
const WEB = { kind: "Deployment", namespace: "shop", name: "web" };

async function prune(store, now: number) {
  while ((await pruneStep(store, { now, retention: 7 * DAY, maxBytes: 2 ** 31 })).more);
}

describe.each(ENGINES)("damage on %s", (engine) => {
  /** Records `web` and `other`, with one update each, then applies the damage and starts again. */
  async function restartAfter(damage) {
    const store = await emptyStore(engine);
    const first = await startFlooding(store);
    await first.list([annotated("web", "a"), annotated("other", "a")]);
    const [web, other] = [annotated("web", "b"), annotated("other", "b")];
    await first.watch([web, other].map((object) => ({ event: "modified", object })));
    await first.release();
    await damage.execute(store.db);

    const second = await startFlooding(store, undefined, first.seen.time);
    const api = apiOf(store, T0 + HOUR / 2);
    const types = async (name: string) =>
      (await api.call("updates", { name, type: ["listed", "created", "updated", "deleted"] })).items
        .map(({ type }) => type)
        .reverse();
    const notices = async () => (await api.call("status")).notices.map(({ message }) => message);
    return { ...second, store, api, web, other, types, notices };
  }

  const ofWeb = sql`object_id = (select id from objects where name = 'web')`;
  const damages = Object.entries(GARBAGE).flatMap(([how, bytes]) => [
    [`delta ${how}`, sql`update updates set delta = ${bytes} where delta is not null and ${ofWeb}`] as const,
    [`body ${how}`, sql`update versions set body = ${bytes} where ${ofWeb}`] as const,
  ]);

  it.each(engine === "sqlite" ? damages : damages.slice(0, 2))(
    "lists an object again whose %s",
    async (how, damage) => {
      const { recorder, list, store, api, web, other, types, notices } = await restartAfter(damage);
      expect(recorder.resumeVersion(DEPLOYMENTS)).toBeUndefined();
      await list([web, other]);

      expect(await notices()).toEqual([expect.stringContaining("Deployment shop/web was damaged")]);
      expect(await types("web")).toEqual(["listed", "updated", "listed"]);
      expect(await types("other")).toEqual(["listed", "updated"]);
      const [again, update] = (await api.call("history", WEB)).items.map(({ pattern }) => pattern[0]);
      expect((await api.call("version", { updateId: again.id })).object).toEqual(web);
      expect(update.damaged).toBe(how.startsWith("delta") || undefined);
      expect(await api.raw("GET", `/versions/${update.id}`)).toMatchObject({
        status: 404,
        body: { error: { message: expect.stringContaining("damaged") } },
      });
      const { points } = await api.call("timeline", { ...WEB, path: "metadata.annotations.note" });
      expect(points.map(({ value }) => value)).not.toContain(undefined);

      await prune(store, T0 + 8 * DAY);
      expect(await rowsOf(store, "versions")).toHaveLength(2);
    },
  );

  it("records the deletion of a damaged object that has gone meanwhile", async () => {
    const { list, other, types } = await restartAfter(sql`delete from versions where ${ofWeb}`);
    await list([other]);
    expect(await types("web")).toEqual(["listed", "updated", "deleted"]);
  });

  it("drops damaged state, lists again and invents no update", async () => {
    const damage = sql`update recorder_state set entry = '[null,{"cut' where space <> 'watches'`;
    const { recorder, list, store, web, other, types, notices } = await restartAfter(damage);
    expect(recorder.resumeVersion(DEPLOYMENTS)).toBeUndefined();
    await list([web, other]);

    expect(await notices()).toEqual([expect.stringContaining("saved state was damaged")]);
    expect(await types("web")).toEqual(["listed", "updated"]);
    expect((await rowsOf(store, "recorder_state")).filter(({ entry }) => entry.includes('"cut'))).toEqual([]);
  });

  it("resumes without a notice where only the cluster's statuses are damaged", async () => {
    const { recorder, watch, types, notices } = await restartAfter(
      sql`update clusters set sources = '[', watches = ''`,
    );
    expect(recorder.resumeVersion(DEPLOYMENTS)).toBeDefined();
    await watch([{ event: "modified", object: annotated("web", "c") }]);
    expect(await types("web")).toEqual(["listed", "updated", "updated"]);
    expect(await notices()).toEqual([]);
  });

  async function storeOfEverything(damaged: string[]) {
    const { store, recording } = await recordingStore(engine);
    for (const batch of [everyTable(T0), everyPastTable(T0)]) await recording.write(batch);
    const mute = { id: "m", reason: "known", expiresAt: null, createdAt: null, source: "api" } as const;
    await insertMute(store, mute, T0);
    for (const table of damaged) {
      const { column } = DOCUMENTS[table];
      await sql.raw(`update ${table} set ${column} = substr(${column}, 1, 20)`).execute(store.db);
    }
    return store;
  }

  it("answers every route, and exports, without the conclusions that are damaged", async () => {
    const store = await storeOfEverything(Object.keys(DOCUMENTS));
    const now = T0 + HOUR / 2;
    const api = apiOf(store, now);
    const ids = { finding: everyTable(T0).findings[0].id, action: `web-${T0}`, rolloutRun: "run" };
    for (const [name, { method, path }] of Object.entries(ROUTES)) {
      if (method !== "GET" || name === "openapi") continue;
      for (const params of [{}, WEB, { writer: "kubectl" }, { since: iso(T0), until: iso(T0 + 1000) }]) {
        const { status } = await api.raw(
          "GET",
          `${path.replace(/\{.*/, ids[name] ?? 1)}?${new URLSearchParams(params)}`,
        );
        expect(name in ids ? [400, 404] : [200, 400, 404], name).toContain(status);
      }
    }
    for (const route of [
      "findings",
      "incidents",
      "actions",
      "rolloutRuns",
      "podExits",
      "events",
      "mutes",
    ] as const)
      expect((await api.call(route)).items, route).toEqual([]);
    const copy = await opened(await exportText(store, { since: iso(T0) }, { now }));
    expect((await copy.call("updates")).items).not.toEqual([]);
  });

  it("pages past a damaged row, and leads an incident by a finding that is whole", async () => {
    const { store, recording } = await recordingStore(engine);
    const refs = ["a", "b", "c", "d"].map((name) => history(name).ref);
    await recording.write(
      batchOf([], {
        time: T0,
        actions: refs.map((ref, n) => actionOn(ref, T0 + n)),
        runs: refs.map((ref, n) => runOf(ref, T0 + n, T0 + n)),
        findings: refs.map((ref, n) =>
          findingOn(ref, { incident: { id: "storm", title: "A storm" }, harm: Number(n === 2) }),
        ),
      }),
    );
    for (const table of ["actions", "runs", "findings"])
      await sql.raw(`update ${table} set body = '' where body like '%"name":"c"%'`).execute(store.db);

    const api = apiOf(store, T0 + HOUR / 2);
    for (const route of ["actions", "rolloutRuns"] as const)
      expect(
        (await api.all(route, { limit: 1 })).map(({ id }) => id[0]),
        route,
      ).toEqual(["d", "b", "a"]);
    expect((await api.call("incidents")).items).toMatchObject([{ lead: { object: { name: "a" } } }]);
  });

  it.each([true, false])("deletes conclusions if they are damaged (%s), and says so", async (isDamaged) => {
    const store = await storeOfEverything(isDamaged ? Object.keys(DOCUMENTS) : []);
    await prune(store, T0 + HOUR / 2);

    const api = apiOf(store, T0 + HOUR / 2);
    const notices = JSON.stringify((await api.call("status")).notices);
    for (const table of Object.keys(DOCUMENTS)) {
      // The one rollout is degraded.
      expect(await rowsOf(store, table), table).toHaveLength(isDamaged && table !== "rollouts" ? 0 : 1);
      expect(notices.includes(`1 row of ${table}`), table).toBe(isDamaged);
    }
  });

  it.each([
    ["active", "failed", 1],
    ["resolved", "ready", 0],
  ])("counts a damaged %s finding and %s rollout in the verdict: %i each", async (state, rollout, amount) => {
    const { store, recording } = await recordingStore(engine);
    const [{ object, value }] = everyTable(T0).rollouts;
    const rollouts = [{ object, value: { ...value, state: rollout } }];
    await recording.write(batchOf([], { time: T0, findings: [findingOn(object, { state })], rollouts }));
    for (const table of ["findings", "rollouts"])
      await sql.raw(`update ${table} set body = ''`).execute(store.db);
    await prune(store, T0 + HOUR / 2);

    const { numbers } = await apiOf(store, T0).call("summary");
    expect(numbers).toMatchObject({ activeFindings: amount, troubledRollouts: amount, workloads: amount });
  });
});
