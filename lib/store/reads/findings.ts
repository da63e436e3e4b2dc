import { type AliasedRawBuilder, type Selectable, sql } from "kysely";
import type { Inclusion } from "@/lib/model/api/params";
import type { RecordedFinding } from "@/lib/model/finding";
import { typesTitled } from "@/lib/model/finding-titles";
import type { MuteCriteria } from "@/lib/model/mute";
import { wholeRows } from "@/lib/store/damage";
import type { Database } from "@/lib/store/database";
import type { Tables } from "@/lib/store/tables";
import { indexable } from "@/lib/store/text";
import { groupBy } from "@/lib/util/group-by";
import {
  clusterMatches,
  type Filter,
  filtersObjects,
  isCurrent,
  objectContains,
  objectMatches,
} from "./filter";
import { findingsAsOf, readPastFindings } from "./past-findings";
import type { Window } from "./spans";
import { allOf, bodyMentions, byId, countRows, equals, isIn, type SqlCondition } from "./sql";

/** A finding without its evidence. `row` is its primary key in the `findings` table. */
export type FindingHead = Pick<RecordedFinding, "id" | "object" | "type" | "severity" | "state" | "harm"> & {
  /** The id of its incident. */
  incident: string;
  row: number;
  objectId: number;
};

/** `writer`, `q` and `mutableBy` are only prefilters: the caller must still check the findings that pass. */
export type FindingFilter = Filter & {
  incident?: string;
  id?: string;
  state?: RecordedFinding["state"];
  type?: RecordedFinding["type"][];
  severity?: RecordedFinding["severity"][];
  mutableBy?: MuteCriteria[];
  rows?: number[];
};

/** Version 0.1 gave most findings no incident. Each of those is one by itself. */
export const INCIDENT = sql<string>`coalesce(incident_id, public_id)`;

export function findingsIn(period?: Window): AliasedRawBuilder<Selectable<Tables["findings"]>, "findings"> {
  const table = period?.ended ? findingsAsOf(period) : sql`findings`;
  return sql<Selectable<Tables["findings"]>>`${table}`.as("findings");
}

/** Matches active findings and those seen in the period. Most filters are answered from the index alone. */
function findingMatches(filter: FindingFilter, period?: Window): SqlCondition {
  const { q, writer, rows, objectIds, mutableBy, cluster, ...others } = filter;
  return allOf([
    period &&
      !period.ended &&
      sql`(state = 'active' or (state = 'resolved' and last_seen >= ${period.since} and first_seen <= ${period.until}))`,
    equals("state", filter.state),
    filter.type && isOneOf("type", filter.type),
    filter.severity && isOneOf("severity", filter.severity),
    equals("public_id", filter.id && indexable(filter.id)),
    filter.incident !== undefined && sql`${INCIDENT} = ${indexable(filter.incident)}`,
    filter.id === undefined && filter.incident === undefined && isCurrent(filter, "findings"),
    clusterMatches("findings.cluster_id", filter),
    filtersObjects(others) && itsObject(objectMatches(others)),
    writer !== undefined && bodyMentions(writer),
    q !== undefined &&
      sql`(${isOneOf("type", typesTitled(q))} or ${itsObject(objectContains(q))} or ${bodyMentions(q)})`,
    mutableBy && mayMatchMute(mutableBy),
    objectIds && isIn("findings.object_id", objectIds),
    rows && isIn("findings.id", rows),
  ]);
}

function itsObject(matches: SqlCondition): SqlCondition {
  return sql`exists (select 1 from objects where objects.id = object_id and ${matches})`;
}

function isOneOf(column: string, texts: string[]): SqlCondition {
  return texts.length === 0
    ? sql`false`
    : sql`${sql.ref(column)} in (${sql.join([...new Set(texts)].map(indexable))})`;
}

function mayMatchMute(rules: MuteCriteria[]): SqlCondition {
  const narrowest = groupBy(rules, (rule) => NARROWEST_FIRST.find((key) => rule[key] !== undefined));
  if (narrowest.has(undefined)) return sql`true`;
  const isNamed = (column: string, key: (typeof NARROWEST_FIRST)[number]) =>
    isOneOf(column, narrowest.get(key)?.map((rule) => rule[key] ?? "") ?? []);
  return sql`(${isNamed("public_id", "finding")} or ${isNamed("type", "type")}
    or ${isNamed("incident_id", "incident")} or ${isNamed("public_id", "incident")}
    or ${itsObject(sql`(${isNamed("name", "name")} or ${isNamed("namespace", "namespace")})`)})`;
}

const NARROWEST_FIRST = ["finding", "incident", "name", "namespace", "type"] as const;

type FindingCounts = Record<RecordedFinding["state"] | "muted", number>;
/** `muted` holds the rows of the muted findings. */
export type FindingSelection = FindingFilter & { period: Window; muted: number[] };

export function countFindings(
  store: Database,
  { period, muted, ...filter }: FindingSelection,
): Promise<FindingCounts> {
  const count = (condition: SqlCondition) => sql<number>`count(*) filter (where ${condition})`;
  const isMuted = isIn("id", muted);
  return store.db
    .selectFrom(findingsIn(period))
    .select([
      count(sql`state = 'active' and not ${isMuted}`).as("active"),
      count(sql`state = 'resolved' and not ${isMuted}`).as("resolved"),
      count(isMuted).as("muted"),
    ])
    .where(findingMatches(filter, period))
    .executeTakeFirstOrThrow();
}

export function isSelected(
  { period, muted, ...filter }: FindingSelection,
  mutedOnes: Inclusion,
): SqlCondition {
  const isMuted = isIn("id", muted);
  return allOf([
    findingMatches(filter, period),
    mutedOnes === "only" && isMuted,
    mutedOnes === "exclude" && sql`not ${isMuted}`,
  ]);
}

export function countSelected(
  store: Database,
  selection: FindingSelection,
  mutedOnes: Inclusion,
): Promise<number> {
  return countRows(store, sql`${findingsIn(selection.period)} where ${isSelected(selection, mutedOnes)}`);
}

export type FindingStub = Pick<FindingHead, "row" | "objectId" | "type" | "severity">;

/** The unmuted findings, most harmful first. A storm has tens of thousands, so it reads no more than a verdict needs. */
export function readFindingStubs({ db }: Database, selection: FindingSelection): Promise<FindingStub[]> {
  return db
    .selectFrom(findingsIn(selection.period))
    .select(["id as row", "object_id as objectId", "type", "severity"])
    .where(isSelected(selection, "exclude"))
    .orderBy(sql`harm desc, id`)
    .execute();
}

/** Active findings come before resolved ones, and muted ones last. `id` is the primary key, as in `row`. */
export function rankFindings(
  { db }: Database,
  selection: FindingSelection,
  mutedOnes: Inclusion,
  limit: number,
): Promise<{ id: number }[]> {
  const isMuted = isIn("id", selection.muted);
  return db
    .selectFrom(findingsIn(selection.period))
    .select("id")
    .where(isSelected(selection, mutedOnes))
    .orderBy(sql`case when ${isMuted} then 1 else 0 end, state, harm desc, id`)
    .limit(limit)
    .execute();
}

/** Most harmful first. */
export async function findFindings(
  { db }: Database,
  filter: FindingFilter,
  period?: Window,
): Promise<FindingHead[]> {
  // "cross join" forces SQLite to join the tables in this order.
  const rows = await db
    .selectFrom(findingsIn(period))
    .crossJoin("objects")
    .innerJoin("clusters", "clusters.id", "findings.cluster_id")
    .select(["findings.id as row", "public_id as id", "object_id as objectId", "type", "severity", "state"])
    .select(["clusters.name as cluster", "api_group as group", "kind", "namespace", "objects.name"])
    .select(["harm", INCIDENT.as("incident")])
    .whereRef("objects.id", "=", "findings.object_id")
    .where(findingMatches(filter, period))
    .orderBy("harm", "desc")
    .orderBy("findings.id")
    .execute();
  return rows.map(({ row, id, objectId, type, severity, state, harm, incident, ...ref }) => {
    const object = { ...ref, namespace: ref.namespace || null };
    return { row, id, objectId, type, severity, state, harm, incident, object };
  });
}

/** By `row`. */
export async function readFindings(
  store: Database,
  ids: number[],
  period?: Window,
): Promise<Map<number, RecordedFinding>> {
  if (period?.ended) return readPastFindings(store, ids, period);
  const rows = await store.db.selectFrom("findings").select(["id", "body"]).where(isIn("id", ids)).execute();
  return byId(wholeRows("findings", rows), ({ item }) => item);
}
