import type { MuteRule } from "@/lib/model/mute";
import type { Millis } from "@/lib/model/time";
import { documentIn } from "@/lib/store/damage";
import type { Database } from "@/lib/store/database";
import { storable } from "@/lib/store/text";

/** Newest first. */
export async function readMutes({ db }: Database): Promise<MuteRule[]> {
  const rows = await db
    .selectFrom("mutes")
    .select("rule")
    .orderBy("created_at", "desc")
    .orderBy("id")
    .execute();
  return rows.flatMap(({ rule }) => documentIn("mutes", rule) ?? []);
}

/** Replaces the mute of the same id. */
export async function insertMute({ db }: Database, rule: MuteRule, now: Millis): Promise<void> {
  await db
    .insertInto("mutes")
    .values({ id: rule.id, rule: JSON.stringify(rule), created_at: now })
    .onConflict((conflict) => conflict.column("id").doUpdateSet({ rule: JSON.stringify(rule) }))
    .execute();
}

/** Returns whether the mute existed. */
export async function deleteMuteRow({ db }: Database, id: string): Promise<boolean> {
  const { numDeletedRows } = await db
    .deleteFrom("mutes")
    .where("id", "=", storable(id))
    .executeTakeFirstOrThrow();
  return numDeletedRows > 0;
}
