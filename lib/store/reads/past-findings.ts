import { type RawBuilder, type Selectable, sql } from "kysely";
import type { RecordedFinding } from "@/lib/model/finding";
import type { Millis, Period } from "@/lib/model/time";
import { wholeRows } from "@/lib/store/damage";
import type { Database } from "@/lib/store/database";
import type { Tables } from "@/lib/store/tables";
import { toTimestamp } from "@/lib/util/time";
import { byId, isIn, rowsOf } from "./sql";

type Totals = Selectable<Tables["finding_costs"]>;

const NO_TOTALS =
  "Its course over time was not recorded for this range, so these are the figures of its whole life.";
const LATE_TOTALS =
  "Its cost by the end of this range was not recorded, so these are the first figures that were.";
const WENT_ON =
  "It went on after this range. Its cost is that of the range, but its summary also counts what came later.";
const NO_START =
  "Its cost at the start of this range was not recorded, so the cost counts from its first write.";

/**
 * A stand-in for the `findings` table, as it was at the end of a period: the findings that were active then, and
 * those that had resolved after a write within the period.
 */
export function findingsAsOf({ since, until }: Period): RawBuilder<unknown> {
  const hadResolved = sql`case when spell.id is not null then spell.to_time <= ${until}
    else f.state = 'resolved' and coalesce(f.resolved_at, f.last_seen) <= ${until} end`;
  return sql`(select f.id, f.public_id, f.cluster_id, f.object_id, f.type, f.incident_id,
      case when ${hadResolved} then 'resolved' else 'active' end as state,
      coalesce(totals.severity, f.severity) as severity, coalesce(totals.harm, f.harm) as harm,
      coalesce(spell.body, f.body) as body
    from findings as f
    left join past_spells as spell on f.returned_at > ${until} and spell.id =
      (select max(id) from past_spells where finding_id = f.id and from_time <= ${until})
    left join finding_costs as totals on totals.finding_id = f.id and totals.time = ${lastTotalsTime(until)}
    where f.first_seen <= ${until} and (f.returned_at is null or f.returned_at <= ${until} or spell.id is not null)
      and (not (${hadResolved}) or coalesce(totals.time, spell.to_time, f.last_seen) >= ${since}))`;
}

function lastTotalsTime(until: Millis, where = sql`true`): RawBuilder<Millis> {
  return sql`(select max(time) from finding_costs where finding_id = f.id and time <= ${until} and ${where})`;
}

/** The findings as they stood at the end of a period, each with what it cost within it. By `row`. */
export async function readPastFindings(
  store: Database,
  ids: number[],
  period: Period,
): Promise<Map<number, RecordedFinding>> {
  const rows = await rowsOf(
    store,
    sql<{ id: number; state: RecordedFinding["state"]; body: string }>`
      select id, state, body from ${findingsAsOf(period)} as findings where ${isIn("id", ids)}`,
  );
  const { starts, ends } = await totalsAround(store, ids, period);
  return byId(wholeRows("findings", rows), ({ id, state, item }) =>
    within({ ...item, state }, period, starts.get(id), ends.get(id)),
  );
}

/** By `row`, the running totals before a period and at its end. */
export async function totalsAround(
  store: Database,
  ids: number[],
  period: Period,
): Promise<Record<"starts" | "ends", Map<number, Totals>>> {
  const starts = await readTotals(store, ids, lastTotalsTime(period.since - 1));
  const first = sql`(select min(time) from finding_costs where finding_id = f.id)`;
  const ends = await readTotals(store, ids, sql`coalesce(${lastTotalsTime(period.until)}, ${first})`);
  // A start among a spell's first writes has no count of rollouts or pods. The one before the spell serves.
  const uncounted = ids.filter(
    (id) => starts.has(id) && !hasEffects(starts.get(id)) && hasEffects(ends.get(id)),
  );
  const counted = lastTotalsTime(period.since - 1, sql`coalesce(rollouts, pods) is not null`);
  for (const [id, { rollouts, pods }] of await readTotals(store, uncounted, counted))
    Object.assign(starts.get(id) ?? {}, { rollouts, pods });
  return { starts, ends };
}

function hasEffects(totals: Totals | undefined): boolean {
  return (totals?.rollouts ?? totals?.pods ?? null) !== null;
}

async function readTotals(
  store: Database,
  ids: number[],
  time: RawBuilder<Millis>,
): Promise<Map<number, Totals>> {
  const query = sql<
    Totals & { id: number }
  >`select f.id, totals.* from findings as f cross join finding_costs as totals
    where ${isIn("f.id", ids)} and totals.finding_id = f.id and totals.time = ${time}`;
  return byId(await rowsOf(store, query), (row) => row);
}

export function costBetween(start: Totals | undefined, end: Totals): RecordedFinding["cost"] {
  const added = (total: number, before?: number | null) => Math.max(0, total - (before ?? 0));
  return {
    writes: added(end.writes, start?.writes),
    rollouts: end.rollouts && added(end.rollouts, start?.rollouts),
    podsReplaced: end.pods && added(end.pods, start?.pods),
    ...(end.restarts !== null && { restarts: added(end.restarts, start?.restarts) }),
  };
}

function within(
  finding: RecordedFinding,
  { since, until }: Period,
  start: Totals | undefined,
  end: Totals | undefined,
): RecordedFinding {
  const { evidence } = finding;
  if (!end) return { ...finding, evidence: { ...evidence, notes: [...evidence.notes, NO_TOTALS] } };

  const hadHappened = ({ time }: { time: string | null }) => time === null || Date.parse(time) <= until;
  const lacksStart = !start && Date.parse(finding.firstSeen) < since;
  const caveats = end.time > until ? [LATE_TOTALS] : lacksStart ? [NO_START] : [];
  if (Date.parse(finding.lastSeen) > until) caveats.push(WENT_ON);
  return {
    ...finding,
    severity: end.severity,
    harm: end.harm,
    lastSeen: toTimestamp(end.time),
    cost: costBetween(start, end),
    evidence: {
      ...evidence,
      writes: evidence.writes.filter(hadHappened),
      values: evidence.values.filter(hadHappened),
      notes: [...evidence.notes, ...caveats],
    },
  };
}
