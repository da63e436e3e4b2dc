import { type RawBuilder, sql } from "kysely";
import { type Rollout, RolloutState, type RolloutStatus } from "@/lib/model/rollout";
import type { Millis, Period } from "@/lib/model/time";
import { wholeRows } from "@/lib/store/damage";
import type { Database } from "@/lib/store/database";
import { toTimestamp } from "@/lib/util/time";
import { type Filter, objectMatches } from "./filter";
import { readStoredObjects } from "./objects";
import { BY_NAME, joinedToObjects } from "./rollouts";
import { allOf, isIn, rowsOf } from "./sql";

/** Workloads whose stored state cannot be trusted, and which therefore read `unknown`. */
export type UnseenWorkloads = Pick<Filter, "cluster" | "group" | "kind" | "namespace"> & {
  reason: string;
  /** Until when the stored state held. Null if it says nothing of that time at all. */
  since: Millis | null;
  /** Limits it to the workloads that had an update in this period. */
  changedIn?: Period;
};

/** How to read rollout states: as of which past moment, if not now, and what was not seen at that moment. */
export type RolloutView = { at?: Millis; unseen: UnseenWorkloads[] };

function statesIn({ since, until }: Period): RawBuilder<unknown> {
  return sql`(select object_id, state, body from rollouts where since <= ${until} union all
    select object_id, state, body from past_rollouts where to_time > ${since} and from_time <= ${until})`;
}

function tableOf({ at }: RolloutView): RawBuilder<unknown> {
  return at === undefined ? sql`rollouts` : statesIn({ since: at, until: at });
}

/** The index of the first entry in `unseen` that a row of `objects` falls under, or null. */
function unseenIndex({ unseen }: RolloutView): RawBuilder<number | null> {
  const cases = unseen.map(({ changedIn, ...filter }, index) => {
    const changed =
      changedIn &&
      sql<boolean>`exists (select 1 from updates
        where updates.object_id = objects.id and time between ${changedIn.since} and ${changedIn.until})`;
    return sql`when ${allOf([objectMatches(filter), changed])} then ${sql.lit(index)}`;
  });
  return cases.length === 0 ? sql`null` : sql`case ${sql.join(cases, sql` `)} end`;
}

function stateOf(view: RolloutView): RawBuilder<RolloutState> {
  return view.unseen.length === 0
    ? sql`state`
    : sql`case when ${unseenIndex(view)} is null then state else 'unknown' end`;
}

/** The position in RolloutState, so the lowest is the worst. */
function rankOf(state: RawBuilder<unknown>): RawBuilder<number> {
  const ranks = RolloutState.options.map((name, rank) => sql`when ${sql.lit(name)} then ${sql.lit(rank)}`);
  return sql`case ${state} ${sql.join(ranks, sql` `)} end`;
}

/** `unsettled` leaves out what is ready, proven and resting, or unknown only because its kind has no readiness. */
type RolloutFilter = Filter & { unsettled?: boolean };

async function workloadsIn(store: Database, view: RolloutView, filter: RolloutFilter) {
  const workloads = await joinedToObjects(store, tableOf(view), filter);
  if (!filter.unsettled) return workloads;
  const hasLastKnown = view.unseen.flatMap(({ since }, index) => (since === null ? [] : [index]));
  return sql`${workloads} and case ${stateOf(view)} when 'ready' then false
    when 'idle' then body like '%"verified":false%'
    when 'unknown' then body like '%"lastKnown":{%'
      or cast(${unseenIndex(view)} as integer) in (${sql.raw([-1, ...hasLastKnown].join())})
    else true end`;
}

/** Trouble first. `id` is the object's. */
export async function rankRollouts(
  store: Database,
  view: RolloutView,
  { state, ...filter }: RolloutFilter & { state?: RolloutState[] },
  limit: number,
): Promise<{ id: number }[]> {
  return rowsOf(
    store,
    sql<{ id: number }>`select id from ${await workloadsIn(store, view, filter)}
      and ${allOf([state && sql`${stateOf(view)} in (${sql.join(state)})`])}
      order by ${rankOf(stateOf(view))}, ${BY_NAME} limit ${limit}`,
  );
}

export async function countRollouts(
  store: Database,
  view: RolloutView,
  filter: RolloutFilter,
): Promise<Record<RolloutState, number>> {
  const workloads = await workloadsIn(store, view, filter);
  return countByRank(store, sql`select ${rankOf(stateOf(view))} as place from ${workloads}`);
}

/** Counts each workload under the worst state that it had at any time in the period. */
export async function countWorstStates(
  store: Database,
  period: Period,
  filter: Filter,
): Promise<Record<RolloutState, number>> {
  const states = await joinedToObjects(store, statesIn(period), filter);
  const isRecorded = sql`cluster_id in (select id from clusters where states_since <= ${period.until})`;
  return countByRank(
    store,
    sql`select min(${rankOf(sql`state`)}) as place from ${states} and ${isRecorded} group by object_id`,
  );
}

/** When a workload became ready in a period, or ended a rollout that began in it. With `already`, being ready at its start counts. */
export async function firstReadyIn(
  store: Database,
  objectId: number,
  { since, until }: Period,
  already: boolean,
): Promise<Millis | undefined> {
  const isProven = sql`object_id = ${objectId} and (state = 'ready' or (state = 'idle' and body like '%"verified":true%'))`;
  const earliest = already ? 0 : since;
  const [row] = await rowsOf(
    store,
    sql<{ time: Millis | null }>`select min(began) as time from (
      select since as began from rollouts where ${isProven} and since >= ${earliest}
      union all select from_time from past_rollouts where ${isProven} and from_time >= ${earliest} and to_time > ${since}
      union all select ended_at from runs
        where object_id = ${objectId} and started_at >= ${since} and started_at < ${until} and body like '%"outcome":"completed"%'
      ) as times where began < ${until}`,
  );
  return typeof row?.time === "number" ? Math.max(since, row.time) : undefined;
}

async function countByRank(
  store: Database,
  ranks: RawBuilder<unknown>,
): Promise<Record<RolloutState, number>> {
  const rows = await rowsOf(
    store,
    sql<{
      place: number;
      count: number;
    }>`select place, count(*) as count from (${ranks}) as workloads group by 1`,
  );
  const counts = RolloutState.options.map((state, rank) => [
    state,
    rows.find(({ place }) => place === rank)?.count ?? 0,
  ]);
  return Object.fromEntries(counts);
}

export async function readRollouts(
  store: Database,
  objectIds: number[],
  view: RolloutView = { unseen: [] },
): Promise<Map<number, Rollout>> {
  const rows = await rowsOf(
    store,
    sql<{ id: number; body: string; unseen: number | null }>`select id, body, ${unseenIndex(view)} as unseen
      from ${tableOf(view)} as states, objects where objects.id = object_id and ${isIn("object_id", objectIds)}`,
  );
  const objects = await readStoredObjects(store, objectIds);
  const rollouts = new Map<number, Rollout>();
  for (const { id, item, unseen } of wholeRows("rollouts", rows)) {
    const object = objects.get(id)?.object;
    const status: RolloutStatus = { ...item, lastKnown: item.lastKnown ?? null };
    const cause = unseen === null ? undefined : view.unseen[unseen];
    if (object) rollouts.set(id, { object, ...(cause ? asUnknown(status, cause) : status) });
  }
  return rollouts;
}

function asUnknown(status: RolloutStatus, { reason, since }: UnseenWorkloads): RolloutStatus {
  const unknown: RolloutStatus = {
    state: "unknown",
    reason,
    verified: false,
    replicas: null,
    blockers: [],
    statusCurrent: null,
    lastKnown: null,
  };
  if (since === null) return unknown;
  const lastKnown = status.lastKnown ?? {
    state: status.state,
    reason: status.reason,
    since: toTimestamp(since),
  };
  return { ...unknown, verified: status.verified, lastKnown };
}
