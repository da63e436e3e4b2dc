import type { ExportRow } from "@/lib/model/export";
import { createRedactionReview, isPositional } from "@/lib/redaction/review";
import { bodyText, decodeDelta, encodeDelta } from "@/lib/store/bodies";
import { versionAt } from "@/lib/store/versions";
import { wordsOfAction } from "@/lib/store/writes/actions";
import { tryParseJson } from "@/lib/util/json";
import type { ExportSelection, Rows } from "./selection";

/** Passes one cluster's rows on. A record that began in store format 1 may hold what today's rules would mask. */
export async function* redacted({ store, cluster }: ExportSelection, rows: Rows): Rows {
  if (cluster.statesSince === 0) return yield* rows;
  const { redaction_key } = await store.db
    .selectFrom("clusters")
    .select("redaction_key")
    .where("name", "=", cluster.name)
    .executeTakeFirstOrThrow();
  const review = createRedactionReview(redaction_key);
  const firstFormatUntil = cluster.statesSince ?? Number.POSITIVE_INFINITY;

  async function reviewed({ table, row }: ExportRow): Promise<ExportRow["row"]> {
    if (typeof row.delta === "string") {
      const delta = decodeDelta(row.delta);
      if (!delta) return { delta: "null" };
      // Rebuilding a version is slow, so it is kept for the updates that need it.
      if (Number(row.time) <= firstFormatUntil && delta.changes.some(({ path }) => isPositional(path)))
        review.version((await versionAt(store, Number(row.id))) ?? null);
      return { delta: bodyText(encodeDelta({ ...delta, changes: delta.changes.map(review.change) })) };
    }
    if (typeof row.body !== "string") return {};
    if (table === "versions") return { body: JSON.stringify(review.version(tryParseJson(row.body) ?? null)) };
    const body = JSON.parse(row.body);
    review.conclusion(body);
    return { body: JSON.stringify(body), ...(table === "actions" && { words: wordsOfAction(body) }) };
  }

  for await (const line of rows) yield { ...line, row: { ...line.row, ...(await reviewed(line)) } };
}
