import { type Kysely, type RawBuilder, sql } from "kysely";
import type { Tables } from "./tables";

export type Engine = "sqlite" | "postgres";

/** The database, or a transaction in it. */
export type Database = { readonly db: Kysely<Tables>; readonly engine: Engine };

export type Store = Database & {
  /** Where it is, fit for a message: a file, or a URL without credentials. */
  readonly place: string;
  close(): Promise<void>;
};

/** "kube" in ASCII: with the schema's name, the key of kubechurn's advisory lock. */
const LOCK_CLASS = 0x6b756265;

/**
 * A transaction that writes. Batches of different clusters run side by side (`shared`), while migrations, claims
 * and pruning run `alone`. SQLite has one writer at a time anyway.
 */
export function transact<Result>(
  { db, engine }: Database,
  access: "shared" | "alone",
  work: (transaction: Database) => Promise<Result>,
): Promise<Result> {
  return db
    .transaction()
    .setAccessMode("read write")
    .execute(async (transaction) => {
      if (engine === "postgres") {
        const lock = sql.raw(access === "shared" ? "pg_advisory_xact_lock_shared" : "pg_advisory_xact_lock");
        await sql`select ${lock}(${sql.lit(LOCK_CLASS)}, hashtext(current_schema()))`.execute(transaction);
      }
      return work({ db: transaction, engine });
    });
}

/** Reads that must agree with each other, whatever is pruned meanwhile. */
export function snapshot<Result>(
  { db, engine }: Database,
  work: (db: Kysely<Tables>) => Promise<Result>,
): Promise<Result> {
  if (db.isTransaction) return work(db);
  const transaction = db.transaction();
  return (engine === "postgres" ? transaction.setIsolationLevel("repeatable read") : transaction).execute(
    work,
  );
}

/** Splits a list so that no statement has more parameters than the engines allow. */
export function* chunksOf<Item>(items: readonly Item[], size = 500): Generator<Item[]> {
  for (let start = 0; start < items.length; start += size) yield items.slice(start, start + size);
}

/** A table with the items in its column `value`, as JSON. However many they are, the statement stays the same. */
export function tableOf({ engine }: Database, items: unknown[]): RawBuilder<unknown> {
  return sql`${sql.raw(engine === "sqlite" ? "json_each" : "jsonb_array_elements")}(${JSON.stringify(items)})`;
}
