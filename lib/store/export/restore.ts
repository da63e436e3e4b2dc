import { statSync } from "node:fs";
import { sql } from "kysely";
import { EXPORT_FORMAT, ExportEnd, ExportHeader, ExportMark, ExportRow } from "@/lib/model/export";
import { packJson } from "@/lib/store/bodies";
import { TYPE_CODES } from "@/lib/store/codes";
import { type Database, transact } from "@/lib/store/database";
import { DataFolder } from "@/lib/store/engines/data-folder";
import { migrate, STORE_FORMAT } from "@/lib/store/migrations/migrate";
import { rowsOf } from "@/lib/store/reads/sql";
import { countUpdates, mergeCounts } from "@/lib/store/writes/counts";
import { POD_COUNTS, REQUEST_COUNTS } from "@/lib/store/writes/rollup";
import { KubechurnError, messageOf } from "@/lib/util/errors";
import { type FileDocument, readDocuments } from "@/lib/util/files/read-documents";
import { SILENT_LOG } from "@/lib/util/log";
import { validate } from "@/lib/util/validate";
import { pagesOf } from "./selection";

/** The columns that hold JSON, packed or not. */
const JSON_COLUMNS = new Set(["body", "delta", "entry", "rule", "sources", "watches"]);

/**
 * Makes a new store of a file if it is an export, and says whether it was. The rows go into tables of the format that
 * they came from, and the store's own migrations bring them up to date, so an old export needs no code of its own.
 */
export async function restoreExport(dataDir: string, file: string): Promise<boolean> {
  // What is peeked from a pipe would be lost to the other readers.
  if (!statSync(file, { throwIfNoEntry: false })?.isFile()) return false;
  const documents = readDocuments(file, { holdsObjects: false });
  const { value: first } = await documents.next();
  if (!ExportMark.safeParse(first?.value).success) return documents.return(undefined).then(() => false);

  const header = readHeader(file, first.value);
  const store = new DataFolder(dataDir).connect();
  try {
    await migrate(store, SILENT_LOG, header.storeFormat);
    await transact(store, "exclusive", (transaction) => insertRows(transaction, file, documents));
    await migrate(store, SILENT_LOG);
    await transact(store, "exclusive", recount);
    return true;
  } finally {
    await store.close();
  }
}

function refuse(name: string, problem: string): never {
  throw new KubechurnError("bad-input", `Cannot open the export ${name}: ${problem}`);
}

function readHeader(name: string, value: unknown): ExportHeader {
  const header = ExportHeader.safeParse(value).data;
  const formats = [
    ["export", ExportMark.parse(value).kubechurnExport, EXPORT_FORMAT],
    ["store", header?.storeFormat ?? 0, STORE_FORMAT],
  ] as const;
  for (const [what, given, known] of formats) {
    if (given > known)
      refuse(
        name,
        `a newer kubechurn wrote it (${what} format ${given}; this release reads up to ${known}). Upgrade kubechurn`,
      );
  }
  return header ?? refuse(name, "its first line is damaged");
}

async function insertRows(
  store: Database,
  name: string,
  documents: AsyncIterable<FileDocument>,
): Promise<void> {
  const columns = await rowsOf(
    store,
    sql<{
      name: string;
      type: string;
    }>`select tables.name || '.' || columns.name as name, lower(columns.type) as type
      from sqlite_schema as tables, pragma_table_info(tables.name) as columns
      where tables.type = 'table' and tables.name not in ('store', 'store_format', 'sqlite_sequence')`,
  );
  const types = new Map(columns.map(({ name, type }) => [name, type]));
  function stored(table: string, [column, value]: [string, ExportRow["row"][string]]): unknown {
    const type = types.get(`${table}.${column}`);
    if (type === undefined) throw new Error(`there is no column ${table}.${column}`);
    if (value === null) return null;
    if (
      (type === "text" || type === "blob") !== (typeof value === "string") ||
      (JSON_COLUMNS.has(column) && !isJson(String(value)))
    )
      throw new Error(`${table}.${column} cannot hold this value`);
    return type === "blob" ? packJson(String(value)) : value;
  }

  let rows = 0;
  let end: ExportEnd | undefined;
  let unreadable: string | undefined;
  for await (const document of documents) {
    if (end) refuse(name, `line ${document.line} comes after its end`);
    // Only a further line shows that this one was damaged, and not the place of a cut.
    if (unreadable) refuse(name, unreadable);
    if ("error" in document) unreadable = `line ${document.line} is damaged: ${document.error}`;
    else end = ExportEnd.safeParse(document.value).data;
    if (end || "error" in document) continue;
    try {
      const { table, row } = validate(ExportRow, document.value);
      const values = Object.entries(row).map((entry) => stored(table, entry));
      const names = Object.keys(row).map((column) => sql.id(column));
      await sql`insert into ${sql.id(table)} (${sql.join(names)}) values (${sql.join(values)})`.execute(
        store.db,
      );
      rows++;
    } catch (error) {
      if (error instanceof KubechurnError && error.code === "store-unavailable") throw error;
      refuse(name, `line ${document.line} is damaged: ${messageOf(error)}`);
    }
  }
  if (!end) refuse(name, `it is cut short after ${rows} rows. Export it again`);
  if (end.rows !== rows) refuse(name, `it has ${rows} rows, but was written with ${end.rows}`);
}

function isJson(text: string): boolean {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

/** Counts of updates, and all counts by hour and day, are not exported: those of the store reach beyond the range. */
async function recount(store: Database): Promise<void> {
  const ofObject = (column: string) =>
    sql`(select ${sql.ref(column)} from objects where objects.id = object_id)`;
  const kind = sql<{ kind_id: number }>`${ofObject("kind_id")} as kind_id`;
  for (const { id } of await store.db.selectFrom("clusters").select("id").execute()) {
    const counted = sql<boolean>`type <> ${TYPE_CODES.listed} and ${ofObject("cluster_id")} = ${id}`;
    for await (const page of pagesOf(store, "updates", ["time", "id"], counted, kind))
      await countUpdates(
        store,
        id,
        page.map((update) => ({ ...update, amount: 1 })),
      );
    await mergeCounts(store, id);
  }
  for (const rollup of [POD_COUNTS, REQUEST_COUNTS]) await rollup.sumMinutes(store);
}
