import type { Batch } from "@/lib/model/batch";
import type { RecordedUpdate } from "@/lib/model/update";
import { emptyBatch } from "@/lib/util/batch";
import { KubechurnError } from "@/lib/util/errors";
import { toTimestamp } from "@/lib/util/time";

/** In the order of storing. State, which holds the watches' positions, comes last, so that a crash in between skips nothing. */
const LISTS = [
  "updates",
  "attributions",
  "labels",
  "podCounts",
  "exits",
  "events",
  "gaps",
  "sources",
  "findings",
  "withdrawnFindings",
  "rollouts",
  "services",
  "runs",
  "withdrawnActions",
  "actions",
  "requests",
  "estimates",
  "state",
] as const satisfies (keyof Batch)[];

/** The characters of JSON below which an item is not what fills a volume. */
const SLIGHT_CHARS = 64 * 1024;

type Target = { write(batch: Batch): Promise<void>; noteLoss(message: string): Promise<void> };

/** Whether a batch can be neither split nor blamed for its size. */
export function isSlight(batch: Batch): boolean {
  const items = LISTS.flatMap<unknown>((list) => batch[list]);
  return items.length <= 1 && JSON.stringify(items).length < SLIGHT_CHARS;
}

/**
 * Stores a batch that the store rejects, or has no room for, in ever smaller parts, leaving out only the items at
 * fault. Giving up instead would end recording for good: a restart resumes before those items, and meets them again.
 */
export async function salvage(batch: Batch, { write, noteLoss }: Target): Promise<void> {
  const empty = emptyBatch(batch.time);
  // Where even this fails, the store is at fault and not the batch.
  await write({ ...empty, watches: batch.watches });
  // The cause may have passed meanwhile, and only a whole batch is stored exactly once across a crash.
  if (await isTaken(write(batch))) return;

  async function store<List extends (typeof LISTS)[number]>(list: List, items: Batch[List][number][]) {
    if (items.length === 0 || (await isTaken(write({ ...empty, [list]: items })))) return;
    if (items.length > 1) {
      await store(list, items.slice(0, items.length >> 1));
      await store(list, items.slice(items.length >> 1));
    } else if (list === "updates") {
      // At once, so that a crash cannot leave later versions stored and this loss untold.
      await store("gaps", (items as RecordedUpdate[]).map(gapFor));
    } else {
      await noteLoss(
        `Part of the record of ${toTimestamp(batch.time)} (${list}) could not be stored, and was left out.`,
      );
    }
  }
  for (const list of LISTS) await store(list, batch[list]);
}

async function isTaken(writing: Promise<void>): Promise<boolean> {
  try {
    await writing;
    return true;
  } catch (error) {
    if (error instanceof KubechurnError) throw error;
    return false;
  }
}

function gapFor({ object, time }: RecordedUpdate): Batch["gaps"][number] {
  const { cluster, kind, namespace, name } = object;
  const at = toTimestamp(time);
  return {
    cluster,
    resource: kind,
    namespace,
    from: at,
    to: at,
    reason: `a version of ${name} could not be stored`,
    missed: true,
  };
}
