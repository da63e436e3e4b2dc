import { sql } from "kysely";
import { TROUBLED_STATES } from "@/lib/model/rollout";
import { DOCUMENTS, type DocumentTable, documentIn } from "@/lib/store/damage";
import type { Database } from "@/lib/store/database";
import { STORE_WIDE, setNotice } from "@/lib/store/notices";
import { rowsOf, type SqlCondition } from "@/lib/store/reads/sql";
import { count, listed } from "@/lib/util/words";
import type { Steps } from "./steps";

type Row = Record<string, string | number> & { text: string };

/** Few, because a row may hold long values. */
const PAGE = 200;

/** These stay until the recorder replaces them. The verdict counts them, and would otherwise turn green over a fault. */
const PRESENT_TROUBLE: Partial<Record<DocumentTable, SqlCondition>> = {
  findings: sql`state = 'active'`,
  rollouts: sql`state in (${sql.join(TROUBLED_STATES)})`,
};

/** Deletes the conclusions that cannot be read, which lists leave out but totals still count, and says so. */
export async function* deleteDamagedRows(store: Database): Steps {
  const losses: string[] = [];
  for (const table of Object.keys(DOCUMENTS) as DocumentTable[]) {
    const damaged = yield* deleteFrom(store, table);
    if (damaged === 0) continue;
    losses.push(`${count(damaged, "row")} of ${table}`);
    const message = `The store had damaged rows: ${listed(losses)}. What they held is not shown.`;
    await setNotice(store, STORE_WIDE, message, "damaged-rows");
  }
}

/** Returns how many rows were damaged, including those that stay. */
async function* deleteFrom(store: Database, table: DocumentTable): Steps<number> {
  const { key, column } = DOCUMENTS[table];
  const [from, columns, text] = [sql.table(table), sql.raw(key.join()), sql.ref(column)];
  const keyOf = (row: Row) => sql.join(key.map((name) => row[name]));
  const stays = PRESENT_TROUBLE[table] ?? sql`false`;
  let damaged = 0;
  for (let last: Row | undefined; ; yield) {
    const after = last ? sql`(${columns}) > (${keyOf(last)})` : sql`true`;
    const rows: Row[] = await rowsOf(
      store,
      sql<Row>`select ${columns}, cast(${text} as text) as text from ${from} where ${after}
        order by ${columns} limit ${sql.lit(PAGE)}`,
    );
    for (const row of rows.filter(({ text }) => !documentIn(table, text))) {
      await sql`delete from ${from} where (${columns}) = (${keyOf(row)}) and not (${stays})`.execute(
        store.db,
      );
      damaged++;
    }
    if (rows.length < PAGE) return damaged;
    last = rows.at(-1);
  }
}
