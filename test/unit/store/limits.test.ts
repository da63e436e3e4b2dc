import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import Sqlite from "better-sqlite3";
import { sql } from "kysely";
import { describe, expect, it } from "vitest";
import { createMemoryRecording } from "@/lib/recorder/memory-recording";
import { createRecorder } from "@/lib/recorder/recorder";
import { StoreKeeper } from "@/lib/store/keeper";
import { storeSize } from "@/lib/store/retention";
import { KubechurnError } from "@/lib/util/errors";
import { SILENT_LOG } from "@/lib/util/log";
import { DAY } from "@/lib/util/time";
import { apiOf } from "@/test/support/api";
import {
  annotated,
  DEPLOYMENTS,
  fights,
  MIB,
  prose,
  rewrites,
  shortLived,
  startFlooding,
} from "@/test/support/floods";
import { batchOf, claim, ENGINES, emptyFolder, emptyStore, history, T0 } from "@/test/support/store";
import { expectCountsToMatchUpdates, rowsOf } from "@/test/support/store/contents";
import { everyTable } from "@/test/support/store/every-table";

async function besideQuietOne(engine, maxBytes?: number) {
  const store = await emptyStore(engine);
  const flooding = await startFlooding(store, maxBytes);
  await flooding.list();
  await flooding.watch(rewrites("quiet", 10, (n) => `release ${n}`, "release"));
  const call = (route, params = {}) => apiOf(store, flooding.seen.time).call(route, params);
  return {
    ...flooding,
    store,
    call,
    quietUpdates: async () => (await call("updates", { name: "quiet" })).total,
    notices: async () => (await call("status")).notices.map(({ message }) => message).join("\n"),
  };
}

const bytesIn = async (store, table: string, column: string) =>
  (await rowsOf(store, table)).reduce((sum, row) => sum + row[column].length, 0);

describe.each(ENGINES)("--max-size on %s", (engine) => {
  it("holds against short-lived objects, of which the recorder's state gives way too", async () => {
    const { store, watch, prune, quietUpdates } = await besideQuietOne(engine, MIB);
    await watch(shortLived(500));
    await prune();

    expect(await bytesIn(store, "recorder_state", "entry")).toBeLessThan(MIB / 4);
    expect((await rowsOf(store, "recorder_state")).map(({ space }) => space)).toContain("watches");
    expect(await quietUpdates()).toBe(11);
    if (engine === "sqlite") expect(await storeSize(store)).toBeLessThan(1.25 * MIB);
  });

  it("cuts a storm of small fights before a quiet history, and says what it left out", async () => {
    const { store, watch, prune, quietUpdates, notices, call } = await besideQuietOne(engine, MIB);
    await watch(fights(250, 5));
    await prune();

    expect(await quietUpdates()).toBe(11);
    expect(await notices()).toMatch(/\d+ objects that get the same write, such as Deployment shop\/web-/);
    expect(await rowsOf(store, "findings")).toHaveLength(100);
    expect(JSON.stringify(await call("summary"))).toContain("the limit on findings was reached");
    await expectCountsToMatchUpdates(store);
  });

  it("weighs the rows beside the histories, however few they are", async () => {
    const { store, prune } = await besideQuietOne(engine, MIB);
    const recording = await claim(store, "other");
    const text = "x".repeat(30_000);
    for (let n = 0; n < 20; n++) {
      const { exits, events, actions, runs, time } = everyTable(T0 + n);
      const heavy = (rows, field) => rows.map((row) => ({ ...row, id: `${n}`, [field]: text }));
      await recording.write(
        batchOf([], {
          time,
          exits: heavy(exits, "message"),
          events: heavy(events, "message"),
          actions: heavy(actions, "causeBasis"),
          runs: heavy(runs, "trigger"),
        }),
      );
    }
    await prune();

    for (const table of ["pod_exits", "events", "actions", "runs"]) {
      const ids = (await rowsOf(store, table)).map(({ key, public_id }) => key ?? public_id);
      expect(ids, table).toContain("19");
      expect(await bytesIn(store, table, "body"), table).toBeLessThan(0.2 * MIB);
    }
  });

  it("keeps some history, and says so, where the live objects alone pass the limit", async () => {
    const { store, prune, quietUpdates, notices } = await besideQuietOne(engine, MIB);
    const large = Array.from({ length: 20 }, (_, n) => history(`large-${n}`, { cluster: "other" }));
    await (await claim(store, "other")).write(
      batchOf(large.map((object) => object.listed(T0, { data: prose(100_000)() }))),
    );
    await prune();

    expect(await quietUpdates()).toBe(11);
    expect(await notices()).toContain("cannot be brought below");
  });
});

it("makes recording wait for pruning, so that large updates do not run far past the limit", async () => {
  const { watch, seen, quietUpdates } = await besideQuietOne("sqlite", 2 * MIB);
  await watch(rewrites("big", 20, prose(500_000)));

  // Unpruned, they take 15 MiB. A batch's worth comes on top of the limit, once in the WAL and once in the file.
  expect(seen.peak).toBeLessThan(9 * MIB);
  expect(await quietUpdates()).toBe(11);
});

it("stores a watch's backlog of large updates in several batches too", async () => {
  const { watch, recorder, seen } = await besideQuietOne("sqlite", 2 * MIB);
  await watch([...rewrites("big", 16, prose(500_000))].map((event) => ({ ...event, late: true })));
  await recorder.finish();

  // In one batch they take 12 MiB.
  expect(seen.peak).toBeLessThan(8 * MIB);
});

it("stores a backlog of small updates in batches that follow the limit, and holds it whole under a large one", async () => {
  async function largestBatch(storeBytes: number) {
    let largest = 0;
    const recording = createMemoryRecording("test", ({ updates }) => {
      largest = Math.max(largest, updates.length);
    });
    const recorder = await createRecorder({ recording, storeBytes, findingsOnly: true });
    for (const seen of fights(700, 0))
      await recorder.push({ type: "object", time: T0, scope: DEPLOYMENTS, late: true, ...seen });
    await recorder.finish();
    return largest;
  }
  expect(await largestBatch(16 * MIB)).toBe(256);
  expect(await largestBatch(2048 * MIB)).toBe(700);
});

it("closes a batch of small updates before what is concluded from them runs far past the limit", async () => {
  const { watch, seen } = await besideQuietOne("sqlite", 4 * MIB);
  await watch(fights(1500, 0));

  // In one batch they take 8 MiB.
  expect(seen.peak).toBeLessThan(6.5 * MIB);
});

describe("a volume that fills", { timeout: 150_000 }, () => {
  const full = new Sqlite.SqliteError("full", "SQLITE_FULL");
  const { signal } = new AbortController();

  it("gives up its reserve, prunes, says so and goes on", async () => {
    const { store, drip, prune, quietUpdates, notices, call } = await besideQuietOne("sqlite");
    const reserve = join(dirname(store.location), "reserve");
    await prune();
    expect(existsSync(reserve)).toBe(true);

    await sql`pragma max_page_count = 600`.execute(store.db);
    const events = [...rewrites("big", 60, prose(40_000))];
    await drip(events);

    const { items, total } = await call("updates", { name: "big", limit: 1 });
    expect(items[0].resourceVersion).toBe(events.at(-1).object.metadata.resourceVersion);
    expect(total).toBeGreaterThan(10);
    expect(await quietUpdates()).toBe(11);
    expect(await notices()).toContain("The volume of the store filled up");
    expect(existsSync(reserve)).toBe(false);
    await expectCountsToMatchUpdates(store);
  });

  it("stores in parts a batch that is larger than the volume, and closes the next ones sooner", async () => {
    const { store, watch, call, quietUpdates, notices } = await besideQuietOne("sqlite");
    await sql`pragma max_page_count = 450`.execute(store.db);
    const events = [...rewrites("big", 30, prose(40_000))];
    await watch(events);

    const { items } = await call("updates", { name: "big", limit: 1 });
    expect(items[0].resourceVersion).toBe(events.at(-1).object.metadata.resourceVersion);
    expect(await quietUpdates()).toBe(11);
    expect(await rowsOf(store, "gaps")).toEqual([]);
    expect(await notices()).not.toContain("could not be stored");
    await expectCountsToMatchUpdates(store);

    const keeper = new StoreKeeper(store, { retention: DAY, maxBytes: 2 ** 31 }, { log: SILENT_LOG, signal });
    const recording = keeper.guard(await claim(store, "other"), () => T0);
    expect(recording.batchRoom()).toBeGreaterThan(MIB);
    await keeper.makeRoomAfter(full, T0);
    await recording.write(batchOf([]));
    expect(recording.batchRoom()).toBe(MIB / 4);
  });

  it("leaves a gap for a version that cannot fit, and goes on", async () => {
    const { store, watch, call } = await besideQuietOne("sqlite");
    await sql`pragma max_page_count = 250`.execute(store.db);
    const objects = [annotated("huge", prose(1_200_000)()), annotated("next", "")];
    await watch(objects.map((object) => ({ event: "added", object })));

    expect(await rowsOf(store, "gaps")).toMatchObject([{ reason: "a version of huge could not be stored" }]);
    expect((await call("updates", { name: "next" })).total).toBe(1);
  });

  it("says so where anything else cannot fit, but waits for room for what is small", async () => {
    const store = await emptyStore("sqlite");
    const recording = await claim(store, "prod");
    let refusals = 0;
    const write = (batch) =>
      batch.state.some(({ key }) => key === "huge" || (key === "small" && refusals++ < 2))
        ? Promise.reject(new KubechurnError("store-unavailable", "full", { cause: full }))
        : recording.write(batch);
    const recorder = await createRecorder({ recording: { ...recording, write } });
    await recorder.push({ type: "position", time: T0, key: "small", value: 1 });
    await recorder.flush();
    expect((await recording.state("positions")).get("small")).toBe(1);
    expect(await rowsOf(store, "notices")).toEqual([]);

    await recorder.push({ type: "position", time: T0, key: "huge", value: "x".repeat(100_000) });
    await recorder.flush();
    expect(await rowsOf(store, "notices")).toMatchObject([
      { message: expect.stringContaining("(state) could not be stored") },
    ]);
  });

  it("takes no history from a store too small to have filled it", async () => {
    const { store, watch, seen, call } = await besideQuietOne("sqlite");
    await watch(rewrites("small", 40, prose(2000)));
    const context = { log: SILENT_LOG, signal };
    const keeper = new StoreKeeper(store, { retention: DAY, maxBytes: 2 ** 31 }, context);

    // The second failure in a row prunes harder than the first.
    for (let failures = 0; failures < 2; failures++)
      expect(await keeper.makeRoomAfter(full, seen.time)).toBe(true);
    expect((await call("updates", { name: "small" })).total).toBe(41);
  });

  it.runIf(process.platform === "linux")(
    "does the same for a burst where files cannot grow, and starts again",
    async () => {
      const script = [
        process.execPath,
        "--import",
        "tsx",
        "test/support/fill-volume.ts",
        emptyFolder(),
        "80",
      ];
      const { stdout } = await promisify(execFile)("prlimit", [`--fsize=${4 * MIB}`, ...script], {
        timeout: 120_000,
      });
      expect(JSON.parse(stdout)).toMatchObject({
        newest: 80,
        quiet: 11,
        notices: expect.arrayContaining([expect.stringContaining("filled up")]),
      });
    },
  );
});
