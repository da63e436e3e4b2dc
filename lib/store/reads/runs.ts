import { sql } from "kysely";
import type { RolloutRun } from "@/lib/model/rollout";
import type { Period } from "@/lib/model/time";
import { firstWholeRows } from "@/lib/store/damage";
import type { Database } from "@/lib/store/database";
import { storable } from "@/lib/store/text";
import { type Filter, objectIdMatches } from "./filter";
import { allOf, rowsOf, type SqlCondition } from "./sql";
import type { LogCursor } from "./updates";

export type StoredRun = LogCursor & { objectId: number; run: RolloutRun };

/** The first `limit` runs that are not damaged. */
export async function firstRuns<Row extends { body: string }>(
  limit: number,
  read: (amount: number) => Promise<Row[]>,
) {
  const rows = await firstWholeRows("runs", limit, read);
  // The first release stored its runs without these fields.
  const defaults = (): Partial<RolloutRun> => ({ blockers: [], suspects: [], reconstructed: false });
  return rows.map(({ item, ...row }) => ({ ...row, run: { ...defaults(), ...item } }));
}

async function runsWhere(
  { db }: Database,
  where: SqlCondition,
  order: "asc" | "desc",
  limit: number,
): Promise<StoredRun[]> {
  const query = db
    .selectFrom("runs")
    .select(["id", "started_at as time", "object_id as objectId", "body"])
    .where(where)
    .orderBy("started_at", order)
    .orderBy("id", order);
  return firstRuns(limit, (amount) => query.limit(amount).execute());
}

export async function readRuns(store: Database, ids: string[]): Promise<StoredRun[]> {
  if (ids.length === 0) return [];
  return runsWhere(store, sql`public_id in (${sql.join(ids.map(storable))})`, "asc", ids.length);
}

/** The same workload's runs just before and after this one, and the newest of those after it. */
export async function readNeighbours(
  store: Database,
  { id, time, objectId }: StoredRun,
): Promise<Record<"previous" | "next" | "latest", RolloutRun | undefined>> {
  const earlier = sql<boolean>`object_id = ${objectId} and (started_at, id) < (${time}, ${id})`;
  const later = sql<boolean>`object_id = ${objectId} and (started_at, id) > (${time}, ${id})`;
  return {
    previous: (await runsWhere(store, earlier, "desc", 1))[0]?.run,
    next: (await runsWhere(store, later, "asc", 1))[0]?.run,
    latest: (await runsWhere(store, later, "desc", 1))[0]?.run,
  };
}

export async function countRunsIn(
  store: Database,
  filter: Filter,
  { since, until }: Period,
): Promise<number> {
  const where = allOf([
    sql`started_at <= ${until} and (ended_at is null or ended_at >= ${since})`,
    objectIdMatches(filter),
  ]);
  const [row] = await rowsOf(
    store,
    sql<{ total: number }>`select count(*) as total from runs where ${where}`,
  );
  return row?.total ?? 0;
}
