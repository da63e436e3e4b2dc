import { sql } from "kysely";
import { isWithin } from "@/lib/diff/path";
import type { RecordedFinding } from "@/lib/model/finding";
import type { PastUpdate } from "@/lib/model/update";
import { groupBy } from "@/lib/util/group-by";
import { keyOf } from "@/lib/util/object-ref";
import { CATEGORY_CODES, EXPECTED_CODES, TYPE_CODES } from "./codes";
import { wholeRows } from "./damage";
import { chunksOf, type Database } from "./database";
import { isIn, rowsOf } from "./reads/sql";
import { readUpdates } from "./reads/updates";

/** Recording waits while these are read. */
const MOST_WRITES = 20_000;

/** A cluster's latest stored updates that were neither a status nor a reaction, oldest first. */
export async function readPastUpdates(store: Database, clusterId: number): Promise<PastUpdate[]> {
  const routine = isIn("expected", [EXPECTED_CODES.reaction, EXPECTED_CODES.heartbeat]);
  const slight = isIn("category", [CATEGORY_CODES.status, CATEGORY_CODES.bookkeeping]);
  // "cross join" has SQLite go through the updates from the newest on, and stop at the limit.
  const rows = await rowsOf(
    store,
    sql<{ id: number }>`select updates.id from updates cross join objects
      where objects.id = object_id and cluster_id = ${clusterId} and workload_id is null
        and type <> ${sql.lit(TYPE_CODES.listed)} and not ${routine} and not ${slight}
        and exists (select 1 from objects where cluster_id = ${clusterId})
      order by updates.id desc limit ${sql.lit(MOST_WRITES)}`,
  );
  if (rows.length === 0) return [];
  const stored = await store.db
    .selectFrom("findings")
    .select("body")
    .where("cluster_id", "=", clusterId)
    .execute();
  const findings = groupBy(
    wholeRows("findings", stored).map(({ item }) => item),
    ({ object }) => keyOf(object),
  );
  const past: PastUpdate[] = [];
  for (const chunk of chunksOf(rows.reverse())) {
    for (const update of await readUpdates(
      store,
      chunk.map(({ id }) => id),
    )) {
      const { object, time, type, changes, expected } = update;
      const isAbout = ({ fields }: RecordedFinding) =>
        type === "updated"
          ? changes.some(({ path }) => fields.some((field) => isWithin(path, field)))
          : fields.includes("metadata.uid");
      const isFault =
        !expected &&
        findings
          .get(keyOf(object))
          ?.some((finding) => finding.firstSeen <= time && time <= finding.lastSeen && isAbout(finding));
      past.push({ ...update, label: isFault ? "fault" : (expected ?? undefined) });
    }
  }
  return past;
}
