import { sql } from "kysely";
import { DOCUMENTS, type DocumentTable, documentIn } from "@/lib/store/damage";
import type { Database } from "@/lib/store/database";
import { STORE_WIDE, setNotice } from "@/lib/store/notices";
import { rowsOf } from "@/lib/store/reads/sql";
import { count, listed } from "@/lib/util/words";
import type { Steps } from "./steps";

type Row = Record<string, string | number> & { text: string };

/** Few, because a row may hold long values. */
const PAGE = 200;

/** Deletes the conclusions that cannot be read, which lists leave out but totals still count, and says so. */
export async function* deleteDamagedRows(store: Database): Steps {
  const losses: string[] = [];
  for (const table of Object.keys(DOCUMENTS) as DocumentTable[]) {
    const deleted = yield* deleteFrom(store, table);
    if (deleted === 0) continue;
    losses.push(`${count(deleted, "row")} of ${table}`);
    const message = `Damaged rows were deleted from the store: ${listed(losses)}. What they held is not shown.`;
    await setNotice(store, STORE_WIDE, message, "damaged-rows");
  }
}

async function* deleteFrom(store: Database, table: DocumentTable): Steps<number> {
  const { key, column } = DOCUMENTS[table];
  const [from, columns, text] = [sql.table(table), sql.raw(key.join()), sql.ref(column)];
  const keyOf = (row: Row) => sql.join(key.map((name) => row[name]));
  let deleted = 0;
  for (let last: Row | undefined; ; yield) {
    const after = last ? sql`(${columns}) > (${keyOf(last)})` : sql`true`;
    const rows: Row[] = await rowsOf(
      store,
      sql<Row>`select ${columns}, cast(${text} as text) as text from ${from} where ${after}
        order by ${columns} limit ${sql.lit(PAGE)}`,
    );
    for (const row of rows.filter(({ text }) => !documentIn(table, text))) {
      await sql`delete from ${from} where (${columns}) = (${keyOf(row)})`.execute(store.db);
      deleted++;
    }
    if (rows.length < PAGE) return deleted;
    last = rows.at(-1);
  }
}
