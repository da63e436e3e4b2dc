import type { Action } from "@/lib/model/action";
import type { DamagedObject } from "@/lib/model/batch";
import type { RecordedFinding } from "@/lib/model/finding";
import type { MuteRule } from "@/lib/model/mute";
import type { RecordedExit } from "@/lib/model/pod-exit";
import type { RequestCount } from "@/lib/model/request";
import type { RolloutRun, RolloutStatus, ServiceBackends } from "@/lib/model/rollout";
import { tryParseJson, valueAt } from "@/lib/util/json";
import { describeRef } from "@/lib/util/object-ref";
import { count } from "@/lib/util/words";
import type { Database } from "./database";
import type { EventBody } from "./event-body";
import { STORE_WIDE, setNotice } from "./notices";
import { isIn } from "./reads/sql";

/** The tables of JSON documents: each one's key, the column that holds them, and a property that all of them have. */
export const DOCUMENTS = {
  findings: { key: ["id"], column: "body", has: "evidence" },
  past_spells: { key: ["id"], column: "body", has: "evidence" },
  rollouts: { key: ["object_id"], column: "body", has: "state" },
  past_rollouts: { key: ["object_id", "to_time"], column: "body", has: "state" },
  services: { key: ["object_id"], column: "body", has: "workloads" },
  runs: { key: ["id"], column: "body", has: "outcome" },
  actions: { key: ["id"], column: "body", has: "objects" },
  pod_exits: { key: ["id"], column: "body", has: "cause" },
  events: { key: ["id"], column: "body", has: "reason" },
  request_samples: { key: ["object_id", "writer_id", "outcome", "slot"], column: "body", has: "verb" },
  mutes: { key: ["id"], column: "rule", has: "id" },
} as const;

export type DocumentTable = keyof typeof DOCUMENTS;

type Documents = {
  findings: RecordedFinding;
  past_spells: RecordedFinding;
  rollouts: RolloutStatus;
  past_rollouts: RolloutStatus;
  services: ServiceBackends;
  runs: RolloutRun;
  actions: Action;
  pod_exits: RecordedExit;
  events: EventBody;
  request_samples: NonNullable<RequestCount["sample"]>;
  mutes: MuteRule;
};

export type WholeRow<Table extends DocumentTable, Row> = Omit<Row, "body"> & { item: Documents[Table] };

/** Undefined where it is damaged. Readers go on without it, until the recorder deletes its row and says so. */
export function documentIn<Table extends DocumentTable>(
  table: Table,
  text: string,
): Documents[Table] | undefined {
  const document = tryParseJson(text);
  return valueAt(document, DOCUMENTS[table].has) === undefined ? undefined : (document as Documents[Table]);
}

/** The rows that are not damaged, each with its body read into `item`. */
export function wholeRows<Table extends DocumentTable, Row extends { body: string }>(
  table: Table,
  rows: Row[],
): WholeRow<Table, Row>[] {
  return rows.flatMap(({ body, ...row }) => {
    const item = documentIn(table, body);
    return item ? [{ ...row, item }] : [];
  });
}

/** The first `limit` of them. It reads further to make up for damaged ones, since a short page passes for the last. */
export async function firstWholeRows<Table extends DocumentTable, Row extends { body: string }>(
  table: Table,
  limit: number,
  read: (amount: number) => Promise<Row[]>,
): Promise<WholeRow<Table, Row>[]> {
  for (let amount = limit; ; amount *= 2) {
    const rows = await read(amount);
    const whole = wholeRows(table, rows);
    if (whole.length >= limit || rows.length < amount) return whole.slice(0, limit);
  }
}

/** A cluster's statuses. Damaged ones read as none, until the recorder reports them again. */
export function listIn<Item>(text: string): Item[] {
  const list = tryParseJson(text);
  return Array.isArray(list) ? (list as Item[]) : [];
}

export async function noteDamagedObjects(store: Database, ids: number[]): Promise<DamagedObject[]> {
  const rows = await store.db
    .selectFrom("objects")
    .select(["api_group as group", "kind", "namespace", "name", "uid"])
    .where(isIn("id", ids))
    .orderBy("id")
    .execute();
  const objects = rows.map((row) => ({ ...row, namespace: row.namespace || null, uid: row.uid ?? "" }));
  if (!objects[0]) return [];
  const others = objects.length > 1 ? ` and of ${count(objects.length - 1, "other")}` : "";
  const message =
    `The stored latest version of ${describeRef(objects[0])}${others} was damaged, so it is listed again. ` +
    "What changed since that version is not known.";
  await setNotice(store, STORE_WIDE, message, "damaged-objects");
  return objects;
}

export function noteDamagedState(store: Database): Promise<void> {
  const message =
    "A part of the recorder's saved state was damaged and was dropped, so every object is listed again. " +
    "A fault that was under way may be reported late.";
  return setNotice(store, STORE_WIDE, message, "damaged-state");
}
