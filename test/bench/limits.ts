// Each limit that must hold, at full size. docs/performance.md has the method.
import { execFileSync } from "node:child_process";
import { createWriteStream, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { gzipSync } from "node:zlib";
import { sql } from "kysely";
import { answer } from "@/lib/api/router";
import { unwrapLine } from "@/lib/sources/audit/unwrap";
import { writeRequestsOf } from "@/lib/sources/audit/write-request";
import { storeSize } from "@/lib/store/retention";
import { openStore, type Store } from "@/lib/store/store";
import * as floods from "@/test/support/floods";
import { cpuOf, measureCli, scratchFolder } from "./processes";
import { figure, verdict } from "./report";

const { MIB, fights, prose, rewrites, shortLived } = floods;
const MAX_SIZE = 16 * MIB;
/** What docs/store.md asks of the volume, less the reserve. */
const VOLUME = MAX_SIZE * 1.25 + 32 * MIB - MAX_SIZE / 4;

type Flooding = Awaited<ReturnType<typeof floods.startFlooding>>;

async function withStore(
  maxBytes: number | undefined,
  work: (flooding: Flooding, store: Store) => Promise<void>,
) {
  const store = await openStore({ dataDir: scratchFolder() }, { mode: "record" });
  const flooding = await floods.startFlooding(store, maxBytes);
  await flooding.list();
  await work(flooding, store);
  await store.close();
}

async function get(store: Store, now: number, url: string) {
  const [path, query = ""] = url.split("?");
  return answer({ store, now, mutes: [] }, { method: "GET", path, query, body: null });
}

export async function size(scale: number): Promise<void> {
  const loads = {
    [`${figure(150_000 * scale)} objects made and deleted`]: shortLived(150_000 * scale),
    [`${figure(344 * scale)} updates of 500 KB`]: rewrites("big", 344 * scale, prose(500_000)),
    [`${figure(5000 * scale)} fights of 10 rounds`]: fights(5000 * scale, 10),
  };
  for (const [name, load] of Object.entries(loads)) {
    await withStore(MAX_SIZE, async ({ watch, prune, seen }, store) => {
      await watch(rewrites("quiet", 10, (n) => `release ${n}`, "release"));
      // Pruning fills the WAL too, and gives way to timers between its steps.
      const sampler = setInterval(async () => {
        seen.peak = Math.max(await storeSize(store), seen.peak);
      }, 5);
      await watch(load);
      clearInterval(sampler);
      await prune();
      const { total } = JSON.parse((await get(store, seen.time, "/updates?name=quiet&since=1d")).body);
      const [peak, left] = [seen.peak, await storeSize(store)].map((bytes) => figure(bytes / MIB, 1));
      console.log(
        `  ${name}: peak ${peak} MiB, then ${left} MiB; the quiet one keeps ${total} of 11 updates`,
      );
      verdict("within the volume, and the quiet one whole", seen.peak <= VOLUME && total === 11);
    });
  }
}

export async function fullVolume(scale: number): Promise<void> {
  const [script, volume] = [new URL("../support/fill-volume.ts", import.meta.url).pathname, 64 * MIB * scale];
  const args = [
    `--fsize=${Math.round(volume)}`,
    process.execPath,
    "--import",
    "tsx",
    script,
    scratchFolder(),
  ];
  const updates = Math.round(3000 * scale);
  const result = JSON.parse(execFileSync("prlimit", [...args, String(updates)], { encoding: "utf8" }));
  console.log(`  ${updates} updates of 50 KB into ${figure(volume / MIB)} MiB: ${JSON.stringify(result)}`);
  verdict("prunes and goes on", result.newest === updates);
}

export async function damage(scale: number): Promise<void> {
  await withStore(undefined, async ({ watch, seen }, store) => {
    await watch(fights(5000 * scale, 2));
    await sql`update updates set delta = x'01ff' where id = (select max(id) from updates)`.execute(store.db);
    await sql`update versions set body = x'00' where update_id = 1`.execute(store.db);
    await sql`update recorder_state set entry = '[' where space = 'watches'`.execute(store.db);
    const seconds = await cpuOf(() => floods.startFlooding(store, undefined, seen.time));
    const { notices } = JSON.parse((await get(store, seen.time, "/status")).body);
    console.log(`  ${figure(5000 * scale)} objects restored in ${figure(seconds, 1)} CPU-seconds`);
    verdict("starts, with a notice of each", notices.length === 2);
  });
}

export async function pages(scale: number): Promise<void> {
  await withStore(undefined, async ({ watch, seen }, store) => {
    const text = prose(500_000);
    // Each update has a field of its own, so that the history cannot fold them.
    for (let n = 0; n < 344 * scale; n++)
      await watch([{ event: "modified", object: floods.annotated("big", text(), "ci", `note-${n}`) }]);
    const object = "kind=Deployment&namespace=shop&name=big";
    const timeline = `/timeline?${object}&path=metadata.annotations`;
    for (const url of [
      "/updates?",
      `/history?${object}`,
      timeline,
      "/actions?",
      "/findings?",
      `/why?${object}`,
    ]) {
      const { status, body } = await get(store, seen.time, url.includes("why") ? url : `${url}&limit=1000`);
      const more = JSON.parse(body).nextCursor ? ", with a cursor" : "";
      console.log(`  ${url.split("?")[0]}: ${status}, ${figure(body.length / 1e6, 1)} MB${more}`);
    }
  });
}

export async function unmatchedAudit(scale: number): Promise<void> {
  await withStore(undefined, async ({ watch, push, seen, recorder }) => {
    await watch(fights(100, 1));
    const rates: string[] = [];
    const fifth = 10_000 * scale;
    for (let serial = 0; rates.length < 5; ) {
      const seconds = await cpuOf(async () => {
        for (const end = serial + fifth; serial < end; serial++) {
          const { events } = unwrapLine(JSON.stringify(floods.metadataUpdate(serial, 100, seen.time)));
          await push({ type: "request", request: writeRequestsOf(events)[0] });
        }
        await recorder.flush();
      });
      rates.push(figure(fifth / seconds));
    }
    console.log(`  events per CPU-second in each ${figure(fifth)}: ${rates.join(", ")}`);
  });
}

export async function analyzeChurn(scale: number): Promise<void> {
  const file = join(scratchFolder(), "capture.jsonl");
  function* lines(objects: number) {
    let time = floods.FLOOD_START;
    for (const { event, object } of shortLived(objects)) {
      time += 50;
      const stamp = new Date(time).toISOString();
      object.metadata.creationTimestamp = stamp;
      yield `${JSON.stringify({ type: event.toUpperCase(), time: stamp, object })}\n`;
    }
  }
  for (const objects of [25_000 * scale, 100_000 * scale]) {
    await pipeline(lines(objects), createWriteStream(file));
    const { megabytes, seconds } = measureCli("analyze", file, "--json");
    console.log(
      `  ${figure(objects)} made and deleted: peak ${megabytes} MB, ${figure(seconds)} CPU-seconds`,
    );
  }
}

export async function emptyObjects(): Promise<void> {
  const file = join(scratchFolder(), "empty.json.gz");
  writeFileSync(file, gzipSync(`{"kind":"List","apiVersion":"v1","items":[${"{},".repeat(1e7)}{}]}`));
  const { megabytes, seconds, status, errors } = measureCli("analyze", file);
  console.log(
    `  exit ${status} after ${figure(seconds, 1)} CPU-seconds and ${megabytes} MB: ${errors.trim()}`,
  );
}
