import { type RawBuilder, sql } from "kysely";
import type { RequestCount } from "@/lib/model/request";
import type { Millis, Period } from "@/lib/model/time";
import { wholeRows } from "@/lib/store/damage";
import type { Database } from "@/lib/store/database";
import { HOUR, MINUTE } from "@/lib/util/time";
import { clusterMatches, type Filter, writeMatches, writerMatches } from "./filter";
import type { CountSelection } from "./group-counts";
import { bucketsIn } from "./spans";
import { allOf, contains, countRows, equals, isIn, rowsOf, type SqlCondition } from "./sql";

type Outcome = RequestCount["outcome"];

/** A subquery with the columns bucket, object_id, writer_id, outcome and requests. */
export function requestCounts(
  selection: CountSelection,
  where?: SqlCondition,
  step?: number,
): RawBuilder<unknown> {
  // An audit log may hold requests from before the recording began, so the start cannot be rounded outwards.
  return bucketsIn(
    { ...selection.window, openStart: false },
    {
      select: sql`bucket, object_id, writer_id, outcome, requests from request_counts`,
      where: allOf([writeMatches(selection), writerMatches("writer_id", selection), where]),
      fewObjects: !!selection.objectIds,
      step,
    },
  );
}

export type RequestTotal = { object: number; writer: number; outcome: Outcome; count: number };

function seriesOf(selection: CountSelection, outcomes: Outcome[] | undefined): RawBuilder<unknown> {
  const where = outcomes && sql<boolean>`outcome in (${sql.join(outcomes)})`;
  return sql`select object_id as object, writer_id as writer, outcome, sum(requests) as count
    from ${requestCounts(selection, where)} as counts group by 1, 2, 3`;
}

export function countRequestSeries(
  store: Database,
  selection: CountSelection,
  outcomes: Outcome[] | undefined,
): Promise<number> {
  return countRows(store, sql`(${seriesOf(selection, outcomes)}) as series`);
}

export function rankRequests(
  store: Database,
  selection: CountSelection,
  outcomes: Outcome[] | undefined,
  limit: number,
): Promise<RequestTotal[]> {
  return rowsOf(
    store,
    sql<RequestTotal>`${seriesOf(selection, outcomes)} order by 4 desc, 1, 2, 3 limit ${limit}`,
  );
}

export type RequestSpan = Omit<RequestTotal, "count"> & { first: Millis; last: Millis };

/** The first and last minute of each series of requests; rounded to the hour in a window longer than six hours. */
export function readRequestSpans(store: Database, selection: CountSelection): Promise<RequestSpan[]> {
  const step = selection.window.until - selection.window.since > 6 * HOUR ? HOUR : MINUTE;
  return rowsOf(
    store,
    sql<RequestSpan>`select object_id as object, writer_id as writer, outcome, min(bucket) as first, max(bucket) as last
      from ${requestCounts(selection, undefined, step)} as counts group by 1, 2, 3`,
  );
}

export type RequestSample = Omit<RequestTotal, "count"> & { sample: NonNullable<RequestCount["sample"]> };

/** Newest first. */
export async function readRequestSamples({ db }: Database, objectIds: number[]): Promise<RequestSample[]> {
  const rows = await db
    .selectFrom("request_samples")
    .select(["object_id as object", "writer_id as writer", "outcome", "body"])
    .where(isIn("object_id", objectIds))
    .orderBy("minute", "desc")
    .execute();
  return wholeRows("request_samples", rows).map(({ item, ...series }) => ({ ...series, sample: item }));
}

export type EstimateTotal = {
  cluster: string;
  group: string;
  resource: string;
  writes: number;
  noops: number;
  conflicts: number;
  /** Milliseconds covered by the cluster's scrapes. It is by cluster because an idle resource gets no rows. */
  measured: number;
};

export function sumEstimates(store: Database, filter: Filter, period: Period): Promise<EstimateTotal[]> {
  const scraped = allOf([
    sql`to_time between ${period.since} and ${period.until}`,
    clusterMatches("cluster_id", filter),
  ]);
  const wanted = allOf([
    equals("api_group", filter.group),
    filter.q !== undefined && contains(sql`resource || '.' || api_group`, filter.q),
  ]);
  return rowsOf(
    store,
    sql<EstimateTotal>`
      with scrapes as (
        select to_time, cluster_id, max(to_time - from_time) as length from estimates where ${scraped} group by 1, 2),
      lengths as (select cluster_id, sum(length) as measured from scrapes group by 1),
      totals as (
        select cluster_id, api_group, resource, sum(writes) as writes, sum(noops) as noops, sum(conflicts) as conflicts
        from estimates where ${scraped} and ${wanted} group by 1, 2, 3)
      select name as cluster, api_group as "group", resource, writes, noops, conflicts, measured
      from totals join lengths using (cluster_id) join clusters on clusters.id = totals.cluster_id
      where noops + conflicts > 0 order by noops + conflicts desc, name, resource, api_group`,
  );
}
