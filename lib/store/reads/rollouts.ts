import { type RawBuilder, sql } from "kysely";
import type { RolloutRun, ServiceBackends } from "@/lib/model/rollout";
import type { Millis, Period } from "@/lib/model/time";
import { wholeRows } from "@/lib/store/damage";
import type { Database } from "@/lib/store/database";
import { takeWithin } from "@/lib/util/take-within";
import { goesBy } from "@/lib/util/writer";
import { type Filter, isCurrent, objectIdMatches, objectMatches } from "./filter";
import type { CountSelection } from "./group-counts";
import { firstRuns } from "./runs";
import { bucketsIn, stepStart } from "./spans";
import { allOf, bodyMentions, byId, countRows, isIn, rowsOf, type SqlCondition } from "./sql";
import type { LogCursor, LogRange } from "./updates";
import { everWrittenBy } from "./writers";

export const BY_NAME = sql`namespace, name, objects.id`;

/** The FROM and WHERE clauses that join a table to its objects and apply the filter. */
export async function joinedToObjects(
  store: Database,
  table: RawBuilder<unknown>,
  filter: Filter,
): Promise<RawBuilder<unknown>> {
  const matches = allOf([objectMatches(filter), isCurrent(filter), await everWrittenBy(store, filter)]);
  // "cross join" keeps SQLite from going through every object that there has ever been.
  const join = (filter.namespace ?? filter.name) === undefined ? sql`cross join` : sql`,`;
  return sql`${table} as listed ${join} objects where objects.id = object_id and ${matches}`;
}

/** Those with a warning first. `id` is the object's. */
export async function rankServices(
  store: Database,
  filter: Filter,
  limit: number,
): Promise<{ id: number }[]> {
  return rowsOf(
    store,
    sql<{ id: number }>`select id from ${await joinedToObjects(store, sql`services`, filter)}
      order by body like '%"warning":null%', ${BY_NAME} limit ${limit}`,
  );
}

export async function countServices(store: Database, filter: Filter): Promise<number> {
  return countRows(store, await joinedToObjects(store, sql`services`, filter));
}

export async function readServices(
  { db }: Database,
  objectIds: number[],
): Promise<Map<number, ServiceBackends>> {
  const rows = await db
    .selectFrom("services")
    .select(["object_id as id", "body"])
    .where(isIn("object_id", objectIds))
    .execute();
  return byId(wholeRows("services", rows), ({ item }) => item);
}

function runMatches(filter: Filter, { since, until }: Period): SqlCondition {
  return allOf([
    sql`started_at <= ${until} and (ended_at is null or ended_at >= ${since})`,
    objectIdMatches(filter),
    filter.writer !== undefined && bodyMentions(filter.writer),
  ]);
}

/** How many runs overlap a period. With `writer`, those that it started. */
export async function countRuns(store: Database, filter: Filter, period: Period): Promise<number> {
  const { writer } = filter;
  const runs = sql`runs where ${runMatches(filter, period)}`;
  if (writer === undefined) return countRows(store, runs);
  const rows = await rowsOf(store, sql<{ body: string }>`select body from ${runs}`);
  return wholeRows("runs", rows).filter(({ item }) => goesBy(item.startedBy, writer)).length;
}

/**
 * The runs that overlap a period, newest first. `writer` is only a prefilter, which the caller must check again.
 * With `room`, they end with the one that takes them past so many bytes.
 */
export async function findRuns(
  { db }: Database,
  filter: Filter,
  { period, after, limit, room }: LogRange & { room?: number },
): Promise<(LogCursor & { run: RolloutRun })[]> {
  const newest = db
    .selectFrom("runs")
    .where(
      allOf([
        runMatches(filter, { ...period, until: Math.min(period.until, after?.time ?? period.until) }),
        after && sql`(started_at < ${after.time} or id < ${after.id})`,
      ]),
    )
    .orderBy("started_at", "desc")
    .orderBy("id", "desc");
  const sizes = newest.select(sql<number>`octet_length(body)`.as("bytes")).limit(limit);
  const fitting =
    room === undefined ? limit : takeWithin(await sizes.execute(), room, ({ bytes }) => bytes).length;
  return firstRuns(fitting, (amount) =>
    newest.select(["id", "started_at as time", "body"]).limit(amount).execute(),
  );
}

type PodTotal = { created: number; deleted: number };

/** `id` is the workload's. With `writer`, only the workloads that it has written. */
export async function countPodsByWorkload(
  store: Database,
  selection: CountSelection,
): Promise<(PodTotal & { id: number })[]> {
  const written = await everWrittenBy(store, selection);
  return rowsOf(
    store,
    sql<PodTotal & { id: number }>`select object_id as id, sum(created) as created, sum(deleted) as deleted
      from ${podCounts(selection)} as counts
      where ${allOf([written && sql`object_id in (select id from objects where ${written})`])} group by 1`,
  );
}

export function countPodsByStep(
  store: Database,
  selection: CountSelection,
  step: number,
): Promise<(PodTotal & { time: Millis })[]> {
  return rowsOf(
    store,
    sql<
      PodTotal & { time: Millis }
    >`select ${stepStart(step)} as time, sum(created) as created, sum(deleted) as deleted
      from ${podCounts(selection, step)} as counts group by 1 order by 1`,
  );
}

function podCounts(selection: CountSelection, step?: number) {
  return bucketsIn(selection.window, {
    select: sql`bucket, object_id, created, deleted from pod_counts`,
    where: allOf([objectIdMatches(selection)]),
    fewObjects: !!selection.objectIds,
    step,
  });
}
