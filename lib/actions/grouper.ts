import { isMetadataPath } from "@/lib/findings/history/fields";
import type { Conclusions } from "@/lib/model/batch";
import type { Json } from "@/lib/model/json";
import type { Millis } from "@/lib/model/time";
import type { Writer } from "@/lib/model/writer";
import { BoundedMap } from "@/lib/util/bounded-map";
import { digest } from "@/lib/util/digest";
import { keyOf } from "@/lib/util/object-ref";
import { formatDuration, HOUR, MINUTE, SECOND } from "@/lib/util/time";
import { Draft, lastWriteAt, sumOfReactions, withWriter } from "./draft";
import { actionsJoinedBy } from "./joins";
import {
  isRelease,
  type Loop,
  loopContinuedBy,
  type PastWrite,
  remember,
  repointed,
  Trail,
  takeLoop,
} from "./loops";
import { toAction } from "./to-action";
import type { ActionWrite, Reaction } from "./write";

export const ACTIONS_SPACE = "actions";

const DRAFT_BYTES = 16_000_000;
const TRAIL_ENTRIES = 60_000;
const FORGOTTEN_AFTER = 6 * HOUR;
const TURNS_SHOWN = 4;
/** Reactions belong to an action until they pause this long. Pods take a while to start. */
const [QUIET, QUIET_WHILE_MOVING] = [5 * SECOND, MINUTE];
const LAST_REACTION = 30 * MINUTE;
/** Once a write has found its action, this one empty list replaces its `seeks` and `possibleCauses`, to save memory. */
const NONE: never[] = [];

/** Puts writes and reactions, given in the order in which they were made, into actions. */
export class Grouper {
  private readonly drafts: BoundedMap<Draft>;
  private readonly trails: BoundedMap<Trail>;
  /** The latest actions that offer each tag. */
  private readonly tagged = new BoundedMap<string[]>({ limit: 10_000 });
  private readonly changed = new Map<string, Draft>();

  constructor(state: Map<string, Json>) {
    const saved = { state, space: ACTIONS_SPACE };
    this.drafts = new BoundedMap<Draft>({
      limit: DRAFT_BYTES,
      sizeOf: ({ writes }) => writes.reduce((sum, { size }) => sum + size, 1),
      saved: { ...saved, prefix: "draft/", schema: Draft, encode: (draft) => draft as Json },
    });
    this.trails = new BoundedMap<Trail>({
      limit: TRAIL_ENTRIES,
      sizeOf: ({ recent }) => recent.length + 2,
      saved: {
        ...saved,
        prefix: "trail/",
        schema: Trail,
        encode: (trail) => ({ ...trail, loops: trail.loops.map((loop) => ({ ...loop })) }),
      },
    });
    const drafts = this.drafts.entries().map(([, draft]) => draft);
    for (const { id, writes } of drafts.sort((a, b) => lastWriteAt(a) - lastWriteAt(b)))
      for (const write of writes) this.tag(id, write);
  }

  trailOf(key: string): Trail | undefined {
    return this.trails.peek(key);
  }

  write(write: ActionWrite): void {
    const { id, time, resourceVersion, effect, habit, signature, type, owner } = write;
    if (type === "deleted" && owner && this.trailOf(owner)?.latest.effect === "delete") {
      this.react({ type, time, resourceVersion, subject: owner, kind: write.object.kind });
      return;
    }
    const key = keyOf(write.object);
    const loop = loopContinuedBy(this.trailOf(key), write);
    const action = loop ? this.addTurns(loop, [write]) : this.addToAction(write);
    const latest = { id, time, resourceVersion, effect, habit, signature, action };
    let trail: Trail = { weighty: null, recent: [], loops: [], ...this.trailOf(key), latest };
    if (type !== "updated" || write.changes.some(({ path }) => !isMetadataPath(path))) trail.weighty = latest;
    if (!loop) {
      remember(trail, latest);
      const found = takeLoop(trail);
      if (found) trail = this.fold(trail, found.loop, found.writes);
      else if (isRelease(write)) for (const other of trail.loops) other.action = null;
    }
    this.trails.set(key, trail);
  }

  react({ subject, kind, type, time }: Reaction): void {
    const trail = this.trailOf(subject);
    if (!trail) return;
    const active = (id: string | undefined, quiet: number) => {
      const draft = this.drafts.peek(id ?? "");
      return draft && time - draft.activeAt <= quiet && time - lastWriteAt(draft) <= LAST_REACTION
        ? draft
        : undefined;
    };
    const draft = active(trail.weighty?.action, QUIET_WHILE_MOVING) ?? active(trail.latest.action, QUIET);
    if (!draft) return;
    const reactions = sumOfReactions([
      ...draft.reactions,
      { kind, created: 0, updated: 0, deleted: 0, [type]: 1 },
    ]);
    this.save({ ...draft, reactions, activeAt: Math.max(draft.activeAt, time) });
  }

  /** Audit's word on who made a version, which may come long after the watch showed it. */
  credit(key: string, resourceVersion: string, writer: Writer): void {
    const trail = this.trailOf(key);
    const past = trail?.recent.findLast((write) => write.resourceVersion === resourceVersion);
    const draft = this.drafts.peek(past?.action ?? trail?.latest.action ?? "");
    if (!draft) return;
    if (past) {
      this.save({
        ...draft,
        writes: draft.writes.map((write) => (write.id === past.id ? { ...write, writer } : write)),
      });
    } else if (draft.loop?.writers.some(({ name, user }) => name === writer.name && !user)) {
      this.save({ ...draft, loop: { ...draft.loop, writers: withWriter(draft.loop.writers, writer) } });
    }
  }

  forgetOld(now: Millis): void {
    for (const [id, { activeAt }] of this.drafts.entries())
      if (now - activeAt > FORGOTTEN_AFTER) this.drafts.delete(id);
    for (const [key, { latest }] of this.trails.entries())
      if (now - latest.time > FORGOTTEN_AFTER) this.trails.delete(key);
  }

  conclusions(): Conclusions {
    const changed = [...this.changed.values()];
    this.changed.clear();
    return {
      actions: changed.flatMap((draft) => toAction(draft) ?? []),
      withdrawnActions: changed.filter(({ writes }) => writes.length === 0).map(({ id }) => id),
      state: [...this.drafts.takeChanges(), ...this.trails.takeChanges()],
    };
  }

  /** Drafts are replaced and never changed, since a batch may still hold the last one. */
  private save(draft: Draft): string {
    this.changed.set(draft.id, draft);
    if (draft.writes.length > 0) this.drafts.set(draft.id, draft);
    else this.drafts.delete(draft.id);
    return draft.id;
  }

  private tag(id: string, { offers }: ActionWrite): void {
    for (const tag of offers)
      this.tagged.set(tag, [...new Set([id, ...(this.tagged.get(tag) ?? [])])].slice(0, 4));
  }

  private addToAction(write: ActionWrite): string {
    const related = [...new Set(write.seeks.flatMap((tag) => this.tagged.peek(tag) ?? []))].flatMap(
      (id) => this.drafts.peek(id) ?? [],
    );
    // A workload may tie together its Service and its ConfigMap, which were written before it.
    const joined = actionsJoinedBy(write, related);
    const id = joined[0]?.id ?? write.id;
    for (const other of joined.slice(1)) {
      this.save({ ...other, writes: [] });
      for (const moved of other.writes) this.move(moved, id);
    }
    this.tag(id, write);
    return this.save({
      id,
      writes: joined.flatMap(({ writes }) => writes).concat({ ...write, seeks: NONE, possibleCauses: NONE }),
      loop: null,
      reactions: sumOfReactions(joined.flatMap(({ reactions }) => reactions)),
      activeAt: Math.max(write.time, ...joined.map(({ activeAt }) => activeAt)),
      cause: joined.find(({ cause }) => cause)?.cause ?? this.causeOf(write, id),
    });
  }

  private move(write: ActionWrite, action: string): void {
    const key = keyOf(write.object);
    const trail = this.trailOf(key);
    if (trail)
      this.trails.set(
        key,
        repointed(trail, ({ id }) => id === write.id, action),
      );
    this.tag(action, write);
  }

  /** Adds writes to a loop's row, which is begun under `id` if it has none. */
  private addTurns(loop: Loop, writes: [ActionWrite, ...ActionWrite[]], id = writes[0].id): string {
    const [first] = writes;
    const last = writes.at(-1) ?? first;
    const draft = this.drafts.peek(loop.action ?? "") ?? {
      id,
      writes: [],
      loop: null,
      reactions: [],
      cause: null,
    };
    const sum = draft.loop ?? {
      since: first.time,
      between: first.between,
      writes: 0,
      writers: [],
      isFault: false,
    };
    const isLatestOfItsKind = ({ signature }: ActionWrite, i: number, all: ActionWrite[]) =>
      !all
        .slice(i + 1)
        .some(
          (later) =>
            later.signature.shape === signature.shape &&
            !(later.signature.result !== signature.result && i === all.length - 2),
        );
    loop.time = last.time;
    loop.action = draft.id;
    return this.save({
      ...draft,
      writes: [...draft.writes, ...writes].filter(isLatestOfItsKind).slice(-TURNS_SHOWN),
      loop: {
        ...sum,
        writes: sum.writes + writes.length,
        writers: writes.reduce((all, { writer }) => withWriter(all, writer), sum.writers).slice(0, 8),
        isFault: sum.isFault || writes.some(({ habit, effect }) => habit === "fault" || effect !== "scale"),
      },
      activeAt: last.time,
      cause: draft.cause ?? this.causeOf(last, draft.id),
    });
  }

  /** Moves writes out of their actions and into a loop's row. An action that is left empty is withdrawn. */
  private fold(trail: Trail, loop: Loop, past: PastWrite[]): Trail {
    const emptied: Draft[] = [];
    const [first, ...rest] = past.flatMap(({ id, action }) => {
      const draft = this.drafts.peek(action);
      if (!draft) return [];
      const left = draft.writes.filter((write) => write.id !== id);
      this.save({ ...draft, writes: left });
      if (left.length === 0) emptied.push(draft);
      return draft.writes.filter((write) => write.id === id);
    });
    if (!first) return trail;
    // The row keeps the id of its first write's action where it can, so that links to that still lead somewhere.
    const id = this.addTurns(loop, [first, ...rest], emptied[0]?.id ?? digest(first.id, "loop"));
    const draft = this.drafts.peek(id);
    if (draft)
      this.save({
        ...draft,
        reactions: sumOfReactions([draft, ...emptied].flatMap(({ reactions }) => reactions)),
      });
    return repointed(trail, (write) => past.some((turn) => turn.id === write.id), id);
  }

  private causeOf(write: ActionWrite, own: string): Draft["cause"] {
    const causes = write.possibleCauses.flatMap(({ key, within, basis }) => {
      const latest = this.trailOf(key)?.weighty;
      if (!latest || latest.action === own || write.between) return [];
      const lag = write.time - latest.time;
      const isEarlier = Number(latest.resourceVersion) < Number(write.resourceVersion);
      if (!isEarlier || lag > within) return [];
      const when = lag < SECOND ? "under a second" : formatDuration(lag);
      return [{ lag, id: latest.action, basis: `${basis}, which changed ${when} before.` }];
    });
    const [nearest] = causes.sort((a, b) => a.lag - b.lag);
    return nearest ? { id: nearest.id, basis: nearest.basis } : null;
  }
}
