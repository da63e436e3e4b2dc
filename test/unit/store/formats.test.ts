import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { sql } from "kysely";
import { describe, expect, it } from "vitest";
import { RecordedFinding } from "@/lib/model/finding";
import { Rollout, RolloutRun, ServiceBackends } from "@/lib/model/rollout";
import {
  batchOf,
  claim,
  ENGINES,
  emptyFolder,
  emptyLocation,
  emptyStore,
  history,
  open,
  T0,
} from "@/test/support/store";
import {
  expectCountsToMatchUpdates,
  rowsOf,
  storedUpdates,
  storedVersions,
} from "@/test/support/store/contents";

const FIXTURES = new URL("../../fixtures/store/", import.meta.url);
const formats = readdirSync(FIXTURES)
  .filter((name) => name.endsWith(".json"))
  .map((name) => name.replace(".json", ""));

describe.each(formats)("a store of %s", (format) => {
  const batch = JSON.parse(readFileSync(new URL(`${format}.json`, FIXTURES), "utf8"));

  function openFixture() {
    const dataDir = emptyFolder();
    writeFileSync(
      join(dataDir, "kubechurn.db"),
      gunzipSync(readFileSync(new URL(`${format}.db.gz`, FIXTURES))),
    );
    return open({ dataDir });
  }

  it("migrates to the same tables as a new store has", async () => {
    const schemaOf = async ({ db }) =>
      (await sql`select sql from sqlite_schema order by name`.execute(db)).rows;
    expect(await schemaOf(await openFixture())).toEqual(await schemaOf(await emptyStore("sqlite")));
  });

  it("reads back whole, and takes new updates", async () => {
    const store = await openFixture();
    expect(await storedVersions(store)).toEqual(batch.updates.map(({ after }) => after));
    expect(await storedUpdates(store)).toMatchObject(
      batch.updates.map(({ time, type, uid, writer, delta }) => ({
        time,
        type,
        uid,
        writer,
        changes: delta?.changes ?? [],
      })),
    );
    const bodies = async (table, schema) =>
      (await rowsOf(store, table)).map(({ body }) => schema.parse(JSON.parse(body)));
    expect(await bodies("findings", RecordedFinding)).toMatchObject(batch.findings);
    expect(await bodies("runs", RolloutRun)).toMatchObject(batch.runs);
    expect(await bodies("rollouts", Rollout.partial({ object: true }))).toMatchObject([
      batch.rollouts[0].value,
    ]);
    expect(await bodies("services", ServiceBackends)).toMatchObject([batch.services[0].value]);

    const recording = await claim(store);
    expect(await recording.state("positions")).toEqual(new Map([["audit", { offset: 12 }]]));
    await recording.write(batchOf([history("web").created(T0 + 99_000)]));
    expect(await rowsOf(store, "objects")).toMatchObject([{ name: "web", live: 1 }]);
    await expectCountsToMatchUpdates(store);
  });
});

it.each(ENGINES)("refuses a store on %s from a newer release, to record or to read", async (engine) => {
  const location = await emptyLocation(engine);
  const store = await open(location);
  const recording = await claim(store);
  await store.db.updateTable("store_format").set({ version: 99 }).execute();
  await expect(recording.write(batchOf([]))).rejects.toMatchObject({ code: "store-too-new" });
  await store.close();

  for (const mode of ["record", "read"] as const) {
    await expect(open(location, mode)).rejects.toMatchObject({
      code: "store-too-new",
      message: expect.stringContaining("format 99"),
    });
  }
});
