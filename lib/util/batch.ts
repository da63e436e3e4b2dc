import type { Batch, Conclusions } from "@/lib/model/batch";
import type { Millis } from "@/lib/model/time";

export function emptyBatch(time: Millis): Batch {
  return {
    time,
    updates: [],
    attributions: [],
    labels: [],
    state: [],
    podCounts: [],
    exits: [],
    events: [],
    gaps: [],
    watches: null,
    sources: [],
    findings: [],
    withdrawnFindings: [],
    rollouts: [],
    services: [],
    runs: [],
    actions: [],
    withdrawnActions: [],
    requests: [],
    estimates: [],
  };
}

export function isEmptyBatch({ time, watches, ...lists }: Batch): boolean {
  return watches === null && Object.values(lists).every((list) => list.length === 0);
}

export function addToBatch(batch: Batch, conclusions: Conclusions): void {
  for (const list of Object.keys(conclusions) as (keyof Conclusions)[]) {
    const items: unknown[] = batch[list];
    for (const item of conclusions[list] ?? []) items.push(item);
  }
}
