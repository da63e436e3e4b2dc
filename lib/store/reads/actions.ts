import { sql } from "kysely";
import type { Action, ActionType } from "@/lib/model/action";
import type { Millis, Period } from "@/lib/model/time";
import { firstWholeRows, wholeRows } from "@/lib/store/damage";
import type { Database } from "@/lib/store/database";
import { storable } from "@/lib/store/text";
import { clusterMatches, type Filter, filtersObjects, objectIdMatches, withObjectIds } from "./filter";
import { allOf, bodyMentions, contains, countRows, equals, isIn, rowsOf, type SqlCondition } from "./sql";
import type { LogCursor, LogRange } from "./updates";

/** With `objectIds`, those objects stand in for the ones that the filter names. */
type ActionFilter = Filter & { type?: ActionType[]; causedBy?: string; finished?: boolean };

/** A page of the actions that overlap a period, newest first, and how many there are in all. */
export async function findActions(
  store: Database,
  filter: ActionFilter,
  { period, after, limit }: LogRange,
): Promise<{ found: (LogCursor & { action: Action })[]; total: number }> {
  const matching = sql`actions where ${await actionMatches(store, filter, period)}`;
  const place = allOf([after && sql`(time < ${after.time} or (time = ${after.time} and id < ${after.id}))`]);
  const rows = await firstWholeRows("actions", limit, async (amount) => {
    // The ids come first, so that no body is read only to be sorted.
    const heads = await rowsOf(
      store,
      sql<LogCursor>`select id, time from ${matching} and ${place} order by time desc, id desc limit ${amount}`,
    );
    const ids = heads.map(({ id }) => id);
    return store.db
      .selectFrom("actions")
      .select(["id", "time", "body"])
      .where(isIn("id", ids))
      .orderBy("time", "desc")
      .orderBy("id", "desc")
      .execute();
  });
  return {
    found: rows.map(({ id, time, item }) => ({ id, time, action: item })),
    total: await countRows(store, matching),
  };
}

/** The time from an action's first write to its last, and the names of its writers. */
export type ActionSpan = Period & { writers: string[] };

/** The releases and rollbacks of one object that overlap a period. */
export async function findReleases(store: Database, objectId: number, period: Period): Promise<ActionSpan[]> {
  const matches = await actionMatches(
    store,
    { objectIds: [objectId], type: ["release", "rollback"] },
    period,
  );
  const query = sql<Period & { writers: string }>`select time as since, last_time as until, writers
    from actions where ${matches}`;
  return (await rowsOf(store, query)).map((row) => ({ ...row, writers: row.writers.split("\n") }));
}

/** Those with one of the values in a column, oldest first. */
export async function readActions(
  { db }: Database,
  column: "public_id" | "caused_by",
  values: string[],
  limit: number,
): Promise<Action[]> {
  const rows = await db
    .selectFrom("actions")
    .select("body")
    .where(column, "in", values.map(storable))
    .orderBy("time")
    .orderBy("id")
    .limit(limit)
    .execute();
  return wholeRows("actions", rows).map(({ item }) => item);
}

/** The action that started one of a workload's rollouts. */
export async function findActionOfRun(
  store: Database,
  objectId: number,
  runId: string,
): Promise<Action | undefined> {
  const rows = await rowsOf(
    store,
    sql<{ body: string }>`select body from actions where ${bodyMentions(runId)}
      and public_id in (select action from action_objects where object_id = ${objectId})`,
  );
  return wholeRows("actions", rows).find(({ item }) => item.runs.includes(runId))?.item;
}

/** Counts the actions that overlap a period by type, and by the step in which they began or entered it. */
export async function tallyActions(
  store: Database,
  filter: ActionFilter,
  period: Period,
  step: number,
): Promise<{ type: ActionType; bucket: Millis; count: number }[]> {
  const [since, width] = [sql.lit(Math.floor(period.since)), sql.lit(step)];
  return rowsOf(
    store,
    sql<{ type: ActionType; bucket: Millis; count: number }>`select type, count(*) as count,
        (case when time < ${since} then ${since} else time end) / ${width} * ${width} as bucket
      from actions where ${await actionMatches(store, filter, period)} group by 1, 3 order by 3, 1`,
  );
}

async function actionMatches(
  store: Database,
  filter: ActionFilter,
  { since, until }: Period,
): Promise<SqlCondition> {
  const { group, kind, namespace, name, q, hits, writer, type, causedBy } = filter;
  const touches = async (some: Filter) =>
    sql<boolean>`public_id in (select action from action_objects where ${objectIdMatches(await withObjectIds(store, some))})`;
  const place = { group, kind, namespace, name, objectIds: filter.objectIds };
  return allOf([
    sql`last_time >= ${since} and time <= ${until}`,
    filter.finished && sql`last_time < ${until}`,
    clusterMatches("cluster_id", filter),
    filtersObjects(place) && (await touches(place)),
    q !== undefined &&
      sql`(${contains(sql`words`, q)} or ${contains(sql`writers`, q)}
        or ${await touches({ ...place, objectIds: undefined, q, hits: hits && { ...hits, written: [] } })})`,
    // Unlike LIKE, this tells case apart on both engines.
    writer !== undefined && sql`replace(writers, ${storable(`\n${writer}\n`)}, '') <> writers`,
    type && sql`type in (${sql.join(type.length > 0 ? type : [null])})`,
    equals("caused_by", causedBy && storable(causedBy)),
  ]);
}
