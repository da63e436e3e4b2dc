import { z } from "zod";
import type { StateEntry } from "@/lib/model/batch";
import { Nature } from "@/lib/model/change";
import { Json } from "@/lib/model/json";
import { UpdateType } from "@/lib/model/update";
import { Writer } from "@/lib/model/writer";
import { compareVersions } from "@/lib/util/kube-object";
import { UNKNOWN_WRITER } from "@/lib/util/writer";
import { type FindingRecord, findingId, quietTimeOf, SavedFinding } from "./finding-record";
import { entryOf } from "./history/history";
import type { ChangeLog } from "./history/pack";
import { intervalOf, ObjectTally, TALLIES_SPACE } from "./history/requests";
import { type FieldChange, newWrite } from "./history/write";
import { FINDINGS_SPACE } from "./saved-state";

// Version 0.1 saved a finding as a "case", each field's changes as a "track", and requests' findings in their tallies.

const Case = SavedFinding.omit({ detector: true, since: true, count: true, quiet: true, details: true })
  .extend({
    kind: z.enum(["loop", "revisions"]),
    since: z.number().optional(),
    writes: z.number().optional(),
    count: z.number().optional(),
    signature: z.string().nullish(),
  })
  .catchall(Json);

const Track = z.object({
  owner: z.string().optional(),
  workload: z.string().optional(),
  loop: z.string().optional(),
  writers: z.array(Writer),
  moves: z.array(
    z.object({
      at: z.number(),
      rv: z.string(),
      by: z.number(),
      changeBy: z.number().optional(),
      from: z.array(Json).optional(),
      to: Json.optional(),
      reorder: z.boolean().optional(),
      nature: Nature.default("meaningful"),
      type: UpdateType.optional(),
      via: z.enum(["native", "scaler"]).optional(),
      timeLike: z.boolean().optional(),
      token: z.string().optional(),
      addresses: z.record(z.string(), z.string()).optional(),
      reach: z.enum(["rolls", "disrupts"]).optional(),
      followers: z.number().optional(),
      pods: z.number().optional(),
      caseId: z.string().nullish(),
    }),
  ),
});

const Tally = ObjectTally.extend({
  activeUntil: z.partialRecord(z.enum(["noop-writes", "conflict-storm"]), z.number()),
});

/** Rewrites in place what version 0.1 saved, and returns the same changes for the store. */
export function upgradeState(spaces: Map<string, Map<string, Json>>): StateEntry[] {
  const entries: StateEntry[] = [];
  const put = (key: string, value: Json, space = FINDINGS_SPACE) => entries.push({ space, key, value });
  const cases: z.infer<typeof Case>[] = [];
  const histories = new Map<string, ChangeLog & { owner: string | null; workload: string }>();
  for (const [key, value] of spaces.get(FINDINGS_SPACE) ?? []) {
    const [prefix, ...parts] = key.split("/");
    if (prefix !== "case" && prefix !== "track") continue;
    put(key, null);
    if (prefix === "case") cases.push(...[Case.safeParse(value).data ?? []].flat());
    const track = prefix === "track" ? Track.safeParse(value).data : undefined;
    if (!track) continue;
    const [object, path] = [parts.slice(0, 4).join("/"), parts.slice(4).join("/")];
    const { owner = null, workload = object } = track;
    const history = histories.get(object) ?? { owner, workload, changes: [], findingIds: new Map() };
    histories.set(object, history);
    if (track.loop) history.findingIds.set(path, track.loop);
    addTrack(history.changes, path, track);
  }
  for (const [key, history] of histories) put(`history/${key}`, entryOf(history));
  for (const old of cases) put(`finding/${old.id}`, findingOfCase(old, cases));
  for (const [key, value] of spaces.get(TALLIES_SPACE) ?? []) {
    const tally = Tally.safeParse(value).data;
    if (!tally) continue;
    put(key, ObjectTally.parse(tally), TALLIES_SPACE);
    for (const finding of findingsOfTally(tally)) put(`finding/${finding.id}`, finding);
  }
  for (const { space, key, value } of entries) {
    if (value === null) spaces.get(space)?.delete(key);
    else spaces.get(space)?.set(key, value);
  }
  return entries;
}

function addTrack(changes: FieldChange[], path: string, { writers, moves }: z.infer<typeof Track>): void {
  let time = 0;
  let findingId: string | null = null;
  for (const [i, move] of moves.entries()) {
    const { rv, type = "updated", reach, to: after, nature, via, timeLike, token, addresses, pods } = move;
    time += move.at;
    if (move.caseId !== undefined) findingId = move.caseId;
    const writer = writers[move.by] ?? UNKNOWN_WRITER;
    const cost = { rolls: reach === "rolls", disrupts: reach !== undefined, reactions: move.followers, pods };
    // Each track saved its own copy of a write that they share.
    const write =
      changes.find((other) => other.write.resourceVersion === rv && other.write.type === type)?.write ??
      newWrite({ time, resourceVersion: rv, type, writer, ...cost });
    write.findingId ??= findingId;
    const before = move.from ? move.from[0] : moves[i - 1]?.to;
    const op = move.reorder
      ? "reorder"
      : (before === undefined) === (after === undefined)
        ? "replace"
        : before === undefined
          ? "add"
          : "remove";
    const marks = { via, timeLike, token, addresses, writer: writers[move.changeBy ?? -1] };
    changes.push({ write, path, op, nature, before, after, ...marks });
  }
  changes.sort(
    ({ write: a }, { write: b }) => a.time - b.time || compareVersions(a.resourceVersion, b.resourceVersion),
  );
}

function findingOfCase(old: z.infer<typeof Case>, all: z.infer<typeof Case>[]): FindingRecord {
  const { id, type, object, state, fields, firstSeen, lastSeen, period, cost, createdAt, ...rest } = old;
  const { kind, since = firstSeen, writes, count = writes ?? 0, signature, origin = null, ...details } = rest;
  const quiet = period === null ? null : quietTimeOf(period);
  const common = {
    id,
    type,
    object,
    state,
    fields,
    firstSeen,
    lastSeen,
    since,
    count,
    period,
    quiet,
    cost,
    createdAt,
  };
  if (kind === "loop")
    return { ...common, detector: type, details: type === "recreate-loop" ? details : origin };
  const isShared =
    !!signature &&
    all.some((other) => other !== old && other.signature === signature && other.state === state);
  const detector = type === "volatile-value" ? "volatile-revisions" : signature ? "spurious-rollout" : type;
  return { ...common, detector, details: { ...details, isShared } };
}

function findingsOfTally({ object, writers, activeUntil }: z.infer<typeof Tally>): FindingRecord[] {
  return (["noop-writes", "conflict-storm"] as const).flatMap((type) => {
    const all = writers.flatMap(({ noops, refusals }) => {
      const series = type === "noop-writes" ? noops : refusals;
      return series?.faultyAt ? [series] : [];
    });
    if (activeUntil[type] === undefined || !all[0]) return [];
    const firstSeen = Math.min(...all.map(({ first }) => first));
    const lastSeen = Math.max(...all.map(({ faultyAt }) => faultyAt ?? 0));
    const times = {
      firstSeen,
      since: firstSeen,
      lastSeen,
      period: intervalOf(all[0]),
      quiet: activeUntil[type] - lastSeen,
    };
    const cost = { writes: all.reduce((sum, { count }) => sum + count, 0), rollouts: 0, pods: 0 };
    const blank = { fields: [], count: 0, createdAt: "", details: null };
    return {
      id: findingId(object, type),
      detector: type,
      type,
      object,
      state: "active",
      cost,
      ...times,
      ...blank,
    };
  });
}
