import { sql } from "kysely";
import { type Log, SILENT_LOG } from "@/lib/util/log";
import type { Store } from "./database";
import { DataFolder } from "./engines/data-folder";
import { connectSqlite, ignoreIfFull } from "./engines/sqlite";
import { migrate } from "./migrations/migrate";
import { STORE_WIDE, setNotice } from "./notices";

export type { Store };

type Location = { dataDir: string } | { databaseUrl: string };
type Options = {
  /** `record` takes the data folder's lock. `read` is for the web side, which writes only mutes. */
  mode: "record" | "read";
  log?: Log;
};

/** Enough for the pages that a full batch changes, each of which would otherwise be written more than once. */
const RECORDER_CACHE_KIB = 8000;

/** Opens a store, creating or migrating it where needed. Its queries throw `store-unavailable` in an outage. */
export async function openStore(location: Location, { mode, log = SILENT_LOG }: Options): Promise<Store> {
  if ("databaseUrl" in location) {
    const { connectPostgres } = await import("./engines/postgres");
    return migrated(connectPostgres(location.databaseUrl), log);
  }
  const folder = new DataFolder(location.dataDir);
  return mode === "read" ? migrated(folder.connect(), log) : openToRecord(folder, log);
}

/** For a command that answers once. Nothing is left behind, however the process ends. */
export function openMemoryStore(): Promise<Store> {
  return migrated(connectSqlite(":memory:", {}), SILENT_LOG);
}

async function migrated(store: Store, log: Log, finish?: (store: Store) => Promise<void>): Promise<Store> {
  try {
    await migrate(store, log);
    await finish?.(store);
    return store;
  } catch (error) {
    await store.close();
    throw error;
  }
}

async function openToRecord(folder: DataFolder, log: Log): Promise<Store> {
  const unlock = folder.lock();
  try {
    // Opening writes a little, for which a full volume has no room.
    folder.reserve.release();
    const aside = await folder.setAsideIfDamaged();
    const store = await migrated(folder.connect(), log, async (store) => {
      await sql`pragma cache_size = ${sql.lit(-RECORDER_CACHE_KIB)}`.execute(store.db);
      await forgetEarlierRecorder(store).catch(ignoreIfFull);
      if (!aside) return;
      const message = `The database was damaged, so a new one was begun. The old one is kept in ${aside}.`;
      log.error({}, message);
      await setNotice(store, STORE_WIDE, message);
    });
    return { ...store, close: () => store.close().finally(unlock) };
  } catch (error) {
    unlock();
    throw error;
  }
}

/** Holding the folder's lock proves that the earlier recorder has stopped, so its statuses and notices are stale. */
async function forgetEarlierRecorder({ db }: Store): Promise<void> {
  await db.deleteFrom("notices").where("cluster", "!=", STORE_WIDE).execute();
  await db.updateTable("clusters").set({ watches: "[]", sources: "[]" }).where("mode", "=", "live").execute();
}
