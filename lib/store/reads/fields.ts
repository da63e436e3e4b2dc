import { type RawBuilder, sql } from "kysely";
import type { Inclusion } from "@/lib/model/api/params";
import { groupBy } from "@/lib/model/group-by";
import type { Database } from "@/lib/store/database";
import type { ObjectList } from "@/lib/store/object-list";
import { storable } from "@/lib/store/text";
import { objectIdsOf, writerMatches } from "./filter";
import { allOf, byId, type Condition, contains, isIn, rowsOf } from "./sql";
import { listsIn, readTallies, type Selection, type Tally, talliesOf } from "./tallies";
import { writerIdsWhere } from "./writers";

export type FieldSelection = Selection & { status: Inclusion; path?: string };

/** For a row of `fields`: the SQL of isWithin. LIKE would ignore case in SQLite. */
function pathWithin(path: RawBuilder<unknown>, ancestor: RawBuilder<unknown>): Condition {
  return sql`substr(${path} || '.', 1, length(${ancestor}) + 1) in (${ancestor} || '.', ${ancestor} || '[')`;
}

function text(value: string): RawBuilder<string> {
  return sql`cast(${storable(value)} as text)`;
}

/** For an update or a count: it changed something at, under or above the path. */
export function touches(path: string): Condition {
  return changesOneOf(sql`${pathWithin(sql`path`, text(path))} or ${pathWithin(text(path), sql`path`)}`);
}

/** For an update: it changed an item of the list, and named the item by its position. */
export function touchesByPosition(list: string): Condition {
  const starts = [..."0123456789"].map((digit) => text(`${list}[${digit}`));
  return changesOneOf(sql`substr(path, 1, length(${text(list)}) + 2) in (${sql.join(starts)})`);
}

function changesOneOf(fields: Condition): Condition {
  return sql`+field_set_id in (
    select field_set_id from field_set_members where field_id in (select id from fields where ${fields}))`;
}

/** The changes that one writer made to one field, in the updates of one field set. */
export type FieldCount = { field: number; writer: number; source: SetCount };
/** Fields that changed together share these. */
type SetCount = { updates: number; lists: ObjectList[] };
type Member = { fieldSet: number; field: number; writer: number; found: number };

/** The store counts sets of fields, which are opened here. The search text may be in the path or in the object's name. */
export async function countFieldChanges(
  store: Database,
  { q, writer, status, path, ...selection }: FieldSelection,
): Promise<FieldCount[]> {
  const inStatus = pathWithin(sql`path`, text("status"));
  const wanted = allOf([
    status === "only" && inStatus,
    status === "exclude" && sql`not ${inStatus}`,
    path !== undefined && pathWithin(sql`path`, text(path)),
  ]);
  const byWriter = writerMatches("writer_id", { writer });
  const where = allOf([
    sql`field_set_id <> 0`,
    (status !== "include" || path !== undefined) && changesOneOf(wanted),
    byWriter &&
      sql`(${byWriter} or +field_set_id in (select field_set_id from field_set_members where ${byWriter}))`,
  ]);

  const sets = groupBy(await readTallies(store, selection, { where }), (it) => `${it.fieldSet} ${it.writer}`);
  const members = await rowsOf(
    store,
    sql<Member>`select field_set_id as "fieldSet", field_id as field, writer_id as writer,
        cast(${allOf([q !== undefined && contains(sql`path`, q)])} as integer) as found
      from field_set_members join fields on fields.id = field_id
      where ${isIn("field_set_id", new Set([...sets.values()].map(([first]) => first.fieldSet)))} and ${wanted}`,
  );
  const membersBySet = groupBy(members, (member) => member.fieldSet);
  const writerIds = byWriter && (await writerIdsWhere(store, allOf([writerMatches("id", { writer })])));
  const foundObjects = q === undefined ? undefined : await objectIdsOf(store, { q });

  return [...sets.values()].flatMap((tallies) => {
    const { fieldSet, writer: usual } = tallies[0];
    const whole = setCountOf(tallies);
    const part = foundObjects ? setCountOf(talliesOf(tallies, foundObjects)) : whole;
    return (membersBySet.get(fieldSet) ?? [])
      .map(({ field, writer, found }) => ({ field, writer: writer || usual, source: found ? whole : part }))
      .filter(({ writer, source }) => source.updates > 0 && writerIds?.has(writer) !== false);
  });
}

function setCountOf(tallies: Tally[]): SetCount {
  return { updates: tallies.reduce((sum, { updates }) => sum + updates, 0), lists: listsIn(tallies) };
}

export async function readFields(
  { db }: Database,
  ids: number[],
): Promise<Map<number, { group: string; kind: string; path: string }>> {
  const rows = await db
    .selectFrom("fields")
    .innerJoin("kinds", "kinds.id", "fields.kind_id")
    .select(["fields.id", "api_group as group", "kind", "path"])
    .where(isIn("fields.id", ids))
    .execute();
  return byId(rows, ({ group, kind, path }) => ({ group, kind, path }));
}
