// node fill-volume.ts DATA_DIR UPDATES: records a burst of updates of 50 KB, for a caller that has limited the size of files.
import { answer } from "@/lib/api/router";
import { openStore } from "@/lib/store/store";
import { prose, rewrites, startFlooding } from "./floods";

const [dataDir, updates] = [process.argv[2], Number(process.argv[3])];
const text = prose(50_000);
const say = (_: unknown, message: string) => console.error(message);
const log = { debug: say, info: say, warn: say, error: say };

const first = await openStore({ dataDir }, { mode: "record" });
const { list, watch, seen } = await startFlooding(first, undefined, undefined, log);
await list();
await watch(rewrites("quiet", 10, (n) => `release ${n}`, "release"));
await watch(rewrites("big", updates, (n) => `${n} ${text()}`));
await first.close();

const store = await openStore({ dataDir }, { mode: "record" });
await startFlooding(store, undefined, seen.time);
async function get(path: string, query = "") {
  const { body } = await answer(
    { store, now: seen.time, mutes: [] },
    { method: "GET", path, query, body: null },
  );
  return JSON.parse(body);
}
const big = await get("/updates", "name=big&limit=1");
console.log(
  JSON.stringify({
    newest: Number.parseInt(big.items[0].changes[0].after, 10),
    kept: big.total,
    quiet: (await get("/updates", "name=quiet")).total,
    notices: (await get("/status")).notices.map(({ message }) => message),
  }),
);
await store.close();
