import { sql } from "kysely";
import type { Batch } from "@/lib/model/batch";
import { incidentIdOf, type RecordedFinding } from "@/lib/model/finding";
import type { Millis } from "@/lib/model/time";
import { documentIn } from "@/lib/store/damage";
import { chunksOf, type Database } from "@/lib/store/database";
import type { Tables } from "@/lib/store/tables";
import { indexable } from "@/lib/store/text";
import { millisOf } from "./conclusions";
import type { PendingWrite, WriteContext } from "./context";
import { insertInto, lastOfEach, type Value } from "./rows";

const REPLACED = [
  "object_id",
  "type",
  "severity",
  "state",
  "harm",
  "first_seen",
  "last_seen",
  "returned_at",
  "resolved_at",
  "incident_id",
  "body",
] as const;
const upsertFindings = insertInto("findings", ["public_id", "cluster_id", ...REPLACED], {
  key: ["public_id", "cluster_id"],
  replace: [...REPLACED],
});
const TOTALS = ["severity", "harm", "writes", "rollouts", "pods", "restarts"] as const;
const upsertCosts = insertInto("finding_costs", ["finding_id", "time", ...TOTALS], {
  key: ["finding_id", "time"],
  replace: [...TOTALS],
});

type Stored = Pick<Tables["findings"], "state" | "last_seen" | "returned_at" | "resolved_at"> & {
  id: number;
};
type Cost = RecordedFinding["cost"];

/** Replaces the findings, and keeps what is needed to tell how each stood earlier: its spells and running totals. */
export function writeFindings(context: WriteContext, batch: Batch): PendingWrite {
  const { transaction, clusterId } = context;
  const asked = lastOfEach(batch.findings, ({ id }) => id).map((finding) => ({
    finding,
    key: indexable(finding.id),
    object: context.object(finding.object),
  }));
  const keys = asked.map(({ key }) => key);

  return async () => {
    const stored = await readStored(context, keys);
    const rows: Value[][] = [];
    const costs: { key: string; totals: Value[] }[] = [];
    for (const { finding, key, object } of asked) {
      const { type, severity, state, harm, cost } = finding;
      const [firstSeen, lastSeen] = [millisOf(finding.firstSeen, batch), millisOf(finding.lastSeen, batch)];
      const before = stored.get(key);
      const hasReturned = before?.state === "resolved" && (state === "active" || lastSeen > before.last_seen);
      const times = before && !hasReturned ? [] : writeTimes(finding, before?.last_seen, lastSeen);
      const base = (hasReturned ? await archiveSpell(transaction, before.id) : undefined) ?? noCost(cost);
      const returnedAt = hasReturned
        ? Math.max(times[0] ?? lastSeen, before.resolved_at ?? before.last_seen)
        : (before?.returned_at ?? null);
      const resolvedAt = resolutionOf(finding, hasReturned ? undefined : before, batch);
      rows.push([
        ...[key, clusterId, object.id, type, severity, state, harm, firstSeen, lastSeen],
        ...[returnedAt, resolvedAt, indexable(incidentIdOf(finding)), JSON.stringify(finding)],
      ]);

      // A spell is reported only after several writes. Its evidence says when those were made, but not what followed.
      const hasRolled = cost.rollouts !== base.rollouts || cost.podsReplaced !== base.podsReplaced;
      const effects = hasRolled ? { rollouts: null, podsReplaced: null } : base;
      const early = times.map((time, at): [Millis, Cost] => [
        time,
        { ...effects, writes: Math.min(base.writes + at + 1, cost.writes) },
      ]);
      for (const [time, { writes, rollouts, podsReplaced, restarts = null }] of new Map([
        ...early,
        [lastSeen, cost],
      ]))
        costs.push({ key, totals: [time, severity, harm, writes, rollouts, podsReplaced, restarts] });
    }
    await upsertFindings(transaction, rows);

    const added = await readStored(
      context,
      keys.filter((key) => !stored.has(key)),
    );
    await upsertCosts(
      transaction,
      costs.map(({ key, totals }) => [(stored.get(key) ?? added.get(key))?.id ?? 0, ...totals]),
    );
    await withdraw(context, batch.withdrawnFindings.map(indexable));
  };
}

function resolutionOf({ state }: RecordedFinding, before: Stored | undefined, batch: Batch): Millis | null {
  if (state === "active" || !before) return null;
  return before.state === "active" ? Math.max(Math.floor(batch.time), before.last_seen) : before.resolved_at;
}

/** The times of the writes in a finding's evidence that lie strictly between two moments, oldest first. */
function writeTimes({ evidence }: RecordedFinding, after: Millis | undefined, before: Millis): Millis[] {
  return evidence.writes
    .map(({ time }) => Date.parse(time ?? ""))
    .filter((time) => time > (after ?? 0) && time < before)
    .sort((a, b) => a - b);
}

function noCost({ rollouts, podsReplaced }: Cost): Cost {
  return { writes: 0, rollouts: rollouts && 0, podsReplaced: podsReplaced && 0 };
}

/** Copies a resolved finding into `past_spells`, and returns what it had cost by then. */
async function archiveSpell({ db }: Database, id: number): Promise<Cost | undefined> {
  const { rows } = await sql<{ body: string }>`insert into past_spells (finding_id, from_time, to_time, body)
    select id, coalesce(returned_at, first_seen), coalesce(resolved_at, last_seen), body from findings where id = ${id}
    returning body`.execute(db);
  return documentIn("findings", rows[0]?.body ?? "")?.cost;
}

async function readStored(
  { transaction, clusterId }: WriteContext,
  keys: string[],
): Promise<Map<string, Stored>> {
  const stored = new Map<string, Stored>();
  for (const chunk of chunksOf(keys)) {
    const rows = await transaction.db
      .selectFrom("findings")
      .select(["id", "public_id", "state", "last_seen", "returned_at", "resolved_at"])
      .where("cluster_id", "=", clusterId)
      .where("public_id", "in", chunk)
      .execute();
    for (const row of rows) stored.set(row.public_id, row);
  }
  return stored;
}

/** Their spells and totals are read only through the finding, and expire by age. */
async function withdraw({ transaction, clusterId }: WriteContext, keys: string[]): Promise<void> {
  for (const chunk of chunksOf(keys)) {
    await transaction.db
      .deleteFrom("findings")
      .where("cluster_id", "=", clusterId)
      .where("public_id", "in", chunk)
      .execute();
  }
}
