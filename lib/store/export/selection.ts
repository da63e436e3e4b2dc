import { type RawBuilder, type Selectable, sql } from "kysely";
import type { Gap } from "@/lib/model/coverage";
import type { ExportRow } from "@/lib/model/export";
import type { RecordedFinding } from "@/lib/model/finding";
import type { MuteRule } from "@/lib/model/mute";
import { bodyText } from "@/lib/store/bodies";
import { DOCUMENTS, type DocumentTable, documentIn } from "@/lib/store/damage";
import type { Database } from "@/lib/store/database";
import type { StoredCluster } from "@/lib/store/reads/clusters";
import { objectMatches } from "@/lib/store/reads/filter";
import type { RolloutView } from "@/lib/store/reads/rollout-states";
import type { Window } from "@/lib/store/reads/spans";
import { allOf, rowsOf, type SqlCondition } from "@/lib/store/reads/sql";
import type { Tables } from "@/lib/store/tables";
import type { Value } from "@/lib/store/writes/rows";
import { tryParseJson } from "@/lib/util/json";

/** The part of one cluster's record that is exported. `store` is a snapshot. */
export type ExportSelection = {
  store: Database;
  cluster: StoredCluster;
  namespace: string | undefined;
  window: Window;
  view: RolloutView;
  /** The outages that are still going on, and so are in no table yet. */
  openGaps: Gap[];
  muteOf(finding: RecordedFinding): MuteRule | undefined;
};

export type TableRow<Table extends keyof Tables> = Selectable<Tables[Table]>;
export type Rows = AsyncGenerator<ExportRow>;

/** Few, because a row may hold a whole object. */
const PAGE = 100;

/** Packed columns become their JSON text, so that whoever shares the file can read what is in it. */
export function exported<Table extends keyof Tables>(table: Table, row: Partial<TableRow<Table>>): ExportRow {
  const plain: ExportRow["row"] = {};
  for (const [column, value] of Object.entries(row) as [string, Value | undefined][])
    plain[column] = value instanceof Uint8Array ? jsonOf(value) : (value ?? null);
  return { table, row: plain };
}

/** What is damaged becomes `null`, which reads as damaged again. */
function jsonOf(body: Uint8Array): string {
  const text = bodyText(body);
  return body.length > 0 && tryParseJson(text) === undefined ? "null" : text;
}

/** A condition on any table with an `object_id`. */
export function isOfSelection({ cluster, namespace }: ExportSelection): SqlCondition {
  const matches = objectMatches({ cluster: cluster.name, namespace });
  return sql`exists (select 1 from objects where objects.id = object_id and ${matches})`;
}

/** Whether a row holds a conclusion that cannot be read, with which the export would not open. */
export function isDamaged(table: keyof Tables, row: object): boolean {
  return table in DOCUMENTS && "body" in row && !documentIn(table as DocumentTable, String(row.body));
}

/** The matching rows that are not damaged, a page at a time, in the order of `key`, which must be unique. `more` adds columns. */
export async function* pagesOf<Table extends keyof Tables, More = unknown>(
  store: Database,
  table: Table,
  key: (keyof TableRow<Table> & string)[],
  where: SqlCondition,
  more?: RawBuilder<More>,
): AsyncGenerator<(TableRow<Table> & More)[]> {
  const order = sql.join(key.map((column) => sql.ref(column)));
  for (let after: SqlCondition | undefined; ; ) {
    const page = await rowsOf(
      store,
      sql<TableRow<Table> & More>`select ${more ? sql`*, ${more}` : sql`*`} from ${sql.table(table)}
        where ${allOf([after, where])} order by ${order} limit ${sql.lit(PAGE)}`,
    );
    const last = page.at(-1);
    const whole = page.filter((row) => !isDamaged(table, row));
    if (whole.length > 0) yield whole;
    if (!last || page.length < PAGE) return;
    after = sql`(${order}) > (${sql.join(key.map((column) => last[column]))})`;
  }
}

/** The matching rows as they are. */
export async function* copyOf<Table extends keyof Tables>(
  ...[store, table, key, where]: Parameters<typeof pagesOf<Table>>
): Rows {
  for await (const page of pagesOf(store, table, key, where)) yield* page.map((row) => exported(table, row));
}
