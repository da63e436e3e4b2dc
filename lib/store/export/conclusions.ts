import { sql } from "kysely";
import { actionWithin } from "@/lib/actions/within";
import type { Action } from "@/lib/model/action";
import type { RecordedFinding } from "@/lib/model/finding";
import type { MuteRule } from "@/lib/model/mute";
import { chunksOf } from "@/lib/store/database";
import { findFindings, readFindings } from "@/lib/store/reads/findings";
import { costBetween, totalsAround } from "@/lib/store/reads/past-findings";
import { readRollouts } from "@/lib/store/reads/rollout-states";
import { allOf, isIn, type SqlCondition } from "@/lib/store/reads/sql";
import { wordsOfAction } from "@/lib/store/writes/actions";
import {
  copyOf,
  type ExportSelection,
  exported,
  isDamaged,
  isOfSelection,
  pagesOf,
  type Rows,
  type TableRow,
} from "./selection";

// An export's clock stands still at the end of its range, so what is current in it is what held at that moment.

export async function* findingRows(selection: ExportSelection, mutes: Set<MuteRule>): Rows {
  const { store, cluster, namespace, window } = selection;
  const { since, until } = window;
  const heads = await findFindings(store, { cluster: cluster.name, namespace }, window);
  for (const ids of chunksOf(
    heads.map(({ row }) => row),
    100,
  )) {
    const findings = await readFindings(store, ids, window);
    const ofThese = isIn("finding_id", ids);
    const spells = await store.db
      .selectFrom("past_spells")
      .selectAll()
      .where(allOf([ofThese, sql`to_time >= ${since} and from_time <= ${until}`]))
      .orderBy("id")
      .execute();
    for (const row of await store.db.selectFrom("findings").selectAll().where(isIn("id", ids)).execute()) {
      const finding = findings.get(row.id);
      if (!finding) continue;
      const mute = selection.muteOf(finding);
      if (mute) mutes.add(mute);
      const spell = spells.findLast(({ finding_id }) => finding_id === row.id);
      yield exported("findings", asItStood(row, finding, (row.returned_at ?? 0) > until ? spell : undefined));
    }
    yield* spells
      .filter((spell) => spell.to_time <= until && !isDamaged("past_spells", spell))
      .map((spell) => exported("past_spells", spell));
    yield* costRows(selection, ids);
  }
}

/** A finding in a range that has ended has the cost of that range, so its running totals then count from the start. */
async function* costRows({ store, window }: ExportSelection, ids: number[]): Rows {
  // A cost within a range is the difference of two totals, so the last one before the range is needed too.
  const lastBefore = sql`coalesce((select max(time) from finding_costs as earlier
    where earlier.finding_id = finding_costs.finding_id and earlier.time < ${window.since}), 0)`;
  const where = allOf([isIn("finding_id", ids), sql`time between ${lastBefore} and ${window.until}`]);
  const starts = window.ended ? (await totalsAround(store, ids, window)).starts : undefined;
  for await (const page of pagesOf(store, "finding_costs", ["finding_id", "time"], where)) {
    for (const row of page) {
      const { podsReplaced: pods, ...cost } = costBetween(starts?.get(row.finding_id), row);
      yield exported("finding_costs", { ...row, ...cost, pods });
    }
  }
}

/** `spell` is the one that it was in, where it has returned since. */
function asItStood(
  row: TableRow<"findings">,
  finding: RecordedFinding,
  spell?: TableRow<"past_spells">,
): TableRow<"findings"> {
  const { state, severity, harm, lastSeen } = finding;
  return {
    ...row,
    ...{ state, severity, harm, last_seen: Date.parse(lastSeen), body: JSON.stringify(finding) },
    returned_at: spell?.from_time ?? row.returned_at,
    resolved_at: state === "active" ? null : (spell?.to_time ?? row.resolved_at),
  };
}

export async function* readinessRows(selection: ExportSelection): Rows {
  const { store, window, view } = selection;
  const { since, until } = window;
  const where = (condition: SqlCondition) => allOf([condition, isOfSelection(selection)]);
  const at = view.at ?? Number.MAX_SAFE_INTEGER;
  async function* current(starts: Map<number, number>): Rows {
    for (const [id, { object: _, ...status }] of await readRollouts(store, [...starts.keys()], view))
      yield exported("rollouts", {
        object_id: id,
        state: status.state,
        since: starts.get(id),
        body: JSON.stringify(status),
      });
  }

  for await (const page of pagesOf(store, "rollouts", ["object_id"], where(sql`since <= ${at}`)))
    yield* current(new Map(page.map((row) => [row.object_id, row.since])));
  const overlapping = where(sql`to_time > ${since} and from_time <= ${until}`);
  for await (const page of pagesOf(store, "past_rollouts", ["object_id", "to_time"], overlapping)) {
    yield* page.filter(({ to_time }) => to_time <= at).map((row) => exported("past_rollouts", row));
    yield* current(
      new Map(page.filter(({ to_time }) => to_time > at).map((row) => [row.object_id, row.from_time])),
    );
  }
  // Only the present state of a Service is kept.
  if (!window.ended) yield* copyOf(store, "services", ["object_id"], isOfSelection(selection));
}

export async function* runAndActionRows(selection: ExportSelection): Rows {
  const { store, namespace, window } = selection;
  const { since, until } = window;
  const runs = new Set<string>();
  const ran = sql<boolean>`started_at <= ${until} and (ended_at is null or ended_at >= ${since})`;
  for await (const run of copyOf(store, "runs", ["id"], allOf([ran, isOfSelection(selection)]))) {
    runs.add(String(run.row.public_id));
    yield run;
  }

  const isExported = (table: string): SqlCondition =>
    sql`${sql.ref(`${table}.last_time`)} >= ${since} and ${sql.ref(`${table}.time`)} <= ${until} and exists
      (select 1 from action_objects where action = ${sql.ref(`${table}.public_id`)} and ${isOfSelection(selection)})`;
  const cause = sql<{ cause: string | null }>`(select public_id from actions as causes
    where causes.public_id = actions.caused_by and ${isExported("causes")}) as cause`;
  for await (const page of pagesOf(store, "actions", ["id"], isExported("actions"), cause)) {
    for (const { cause, ...row } of page) {
      // The words for a cause may name what lies in another namespace.
      const whole: Action = {
        ...JSON.parse(row.body),
        ...(cause === null && { causedBy: null, causeBasis: null }),
      };
      const action = namespace === undefined ? whole : actionWithin(whole, namespace, (id) => runs.has(id));
      yield exported("actions", {
        ...row,
        caused_by: cause,
        words: wordsOfAction(action),
        body: JSON.stringify(action),
      });
    }
    const ofPage = sql<boolean>`action in (${sql.join(page.map(({ public_id }) => public_id))})`;
    yield* copyOf(
      store,
      "action_objects",
      ["action", "object_id"],
      allOf([ofPage, isOfSelection(selection)]),
    );
  }
}
