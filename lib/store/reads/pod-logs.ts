import { sql } from "kysely";
import type { ExitCause, PodExit, RecordedExit } from "@/lib/model/pod-exit";
import type { SlimEvent } from "@/lib/model/slim-event";
import type { Millis, Period } from "@/lib/model/time";
import { firstWholeRows, type WholeRow } from "@/lib/store/damage";
import type { Database } from "@/lib/store/database";
import { decodeEvent, type EventColumns } from "@/lib/store/event-body";
import { indexable, storable } from "@/lib/store/text";
import { clusterMatches, type Filter, objectIdMatches, objectIsFound, withObjectIds } from "./filter";
import { allOf, bodyMentions, countRows, equals, rowsOf, type SqlCondition } from "./sql";
import type { LogCursor } from "./updates";

export type ExitFilter = Filter & { cause?: ExitCause[]; type?: PodExit["type"] };
type LogPage = { period: Period; after: LogCursor | undefined; limit: number };
type LogRow = LogCursor & { body: string };
type Log<Item> = { found: (LogCursor & { item: Item })[]; total: number };

/** `kind` and `name` select the workload, or with the kind Pod, the pod itself. */
async function subjectMatches(store: Database, filter: Filter): Promise<SqlCondition> {
  const { cluster, namespace, group, kind, name, q } = filter;
  const isPod = kind?.toLowerCase() === "pod";
  const namesWorkload = !isPod && [group, kind, name].some((given) => given !== undefined);
  return allOf([
    clusterMatches("cluster_id", filter),
    equals("namespace", namespace && indexable(namespace)),
    isPod && (equals("pod", name && indexable(name)) ?? sql`pod is not null`),
    namesWorkload && objectIdMatches(await withObjectIds(store, { cluster, namespace, group, kind, name })),
    q !== undefined &&
      sql`(${bodyMentions(q)} or object_id in (select id from objects where ${objectIsFound(filter)}))`,
  ]);
}

async function exitMatches(
  store: Database,
  filter: ExitFilter,
  { since, until }: Period,
): Promise<SqlCondition> {
  const { cause, type, writer } = filter;
  return allOf([
    sql`time between ${since} and ${until}`,
    await subjectMatches(store, filter),
    cause && sql`cause in (${sql.join(["", ...cause])})`,
    equals("type", type),
    writer !== undefined && sql`${storable(writer)} in (writer_name, writer_user)`,
  ]);
}

async function readLog<Table extends "pod_exits" | "events", More = unknown>(
  store: Database,
  table: Table,
  where: SqlCondition,
  { after, limit }: LogPage,
  more = sql``,
): Promise<{ found: WholeRow<Table, LogRow & More>[]; total: number }> {
  const older = after && sql<boolean>`(time, id) < (${after.time}, ${after.id})`;
  const newest = sql`select id, time, body ${more} from ${sql.table(table)} where ${allOf([where, older])}
    order by time desc, id desc`;
  return {
    found: await firstWholeRows(table, limit, (amount) =>
      rowsOf(store, sql<LogRow & More>`${newest} limit ${amount}`),
    ),
    total: await countRows(store, sql`${sql.table(table)} where ${where}`),
  };
}

/** Newest first. */
export async function readExits(
  store: Database,
  filter: ExitFilter,
  page: LogPage,
): Promise<Log<RecordedExit>> {
  return readLog(store, "pod_exits", await exitMatches(store, filter, page.period), page);
}

/** Those that were being repeated at some time in the period, the latest repeat first. */
export async function readEvents(
  store: Database,
  filter: Filter & { warning?: boolean },
  page: LogPage,
): Promise<Log<SlimEvent>> {
  const where = allOf([
    sql`time >= ${page.period.since} and first_time <= ${page.period.until}`,
    await subjectMatches(store, filter),
    filter.warning !== undefined && sql`warning = ${filter.warning ? 1 : 0}`,
    filter.writer !== undefined && bodyHolds(`"source":${JSON.stringify(filter.writer)}`),
  ]);
  const columns = sql`, key, first_time, warning, (select name from clusters where id = events.cluster_id) as cluster,
    (select key from objects where id = events.object_id) as workload`;
  const { found, total } = await readLog<"events", EventColumns>(store, "events", where, page, columns);
  return {
    found: found.map((row) => ({ id: row.id, time: row.time, item: decodeEvent(row.item, row) })),
    total,
  };
}

function bodyHolds(text: string): SqlCondition {
  return sql`replace(body, ${text}, '') <> body`;
}

export type ExitTally = { cause: ExitCause; type: PodExit["type"]; bucket: Millis; count: number };

export async function tallyExits(
  store: Database,
  filter: ExitFilter,
  period: Period,
  step: number,
): Promise<ExitTally[]> {
  return rowsOf(
    store,
    sql<ExitTally>`select cause, type, time / ${sql.lit(step)} * ${sql.lit(step)} as bucket, sum(amount) as count
      from pod_exits where ${await exitMatches(store, filter, period)} group by 1, 2, 3 order by 3`,
  );
}

/** The time before which exits are missing from the record, if there is one. */
export async function startOfExits(store: Database, filter: Filter): Promise<Millis | null> {
  const query = sql<{ since: Millis | null }>`select max(exits_since) as since from clusters
    where ${allOf([clusterMatches("id", filter)])}`;
  return (await rowsOf(store, query))[0]?.since ?? null;
}
