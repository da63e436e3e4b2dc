import { z } from "zod";
import type { Unwatched } from "@/lib/model/analyzer";
import type { StateEntry } from "@/lib/model/batch";
import type { WatchStatus } from "@/lib/model/coverage";
import type { WatchScope } from "@/lib/model/resource";
import type { Millis } from "@/lib/model/time";
import { scopeKey } from "@/lib/util/resource";
import { toTimestamp } from "@/lib/util/time";

/** There is no reason while a watch lists, since a list leaves a gap with a reason of its own. */
const Outage = z.object({ since: z.number(), reason: z.string().optional() });
type Outage = z.infer<typeof Outage>;

/** What a restart needs to tell since when each watch has been down. */
export const SavedCoverage = z.object({ upUntil: z.number(), down: z.record(z.string(), Outage) });
export type SavedCoverage = z.infer<typeof SavedCoverage>;

export const COVERAGE = { space: "coverage", key: "watches" };

type Watch = Pick<WatchStatus, "resource" | "namespace">;

const NOT_RUNNING = "kubechurn was not running";

/** The same as `scopeKey` gives. */
const watchKey = ({ resource, namespace }: Watch) => `${resource}/${namespace ?? ""}`;

/** Which resources and namespaces this run watches, and which of those watches are down or behind. */
export class WatchCoverage {
  /** Some watch has not yet had its first answer. */
  isStarting = false;
  /** When a watch last came back. */
  resumedAt: Millis = 0;
  /** Until discovery has named the watches, and in a record made from files, everything counts as watched. */
  private watches: Map<string, WatchStatus> | undefined;
  /** From the end of the last run until discovery has named the watches, none of them is up. */
  private stop: Outage | undefined;
  private down: Map<string, Outage>;
  /** Watches that are connected, but may still be delivering what they missed. */
  private readonly behind = new Map<string, Millis>();
  /** The last tick. The time at which a failure is reported would not do, since that may be after a sleep. */
  private upUntil: Millis | undefined;
  private savedAt: Millis | undefined;

  constructor(private readonly saved: SavedCoverage | undefined) {
    this.down = new Map(Object.entries(saved?.down ?? {}));
  }

  /** Takes the whole list of watches. Returns it with the start of each outage, and the outages that have ended. */
  set(statuses: WatchStatus[], resolved: boolean, now: Millis) {
    const earlier = this.down;
    const wanted = statuses.filter(({ state }) => state !== "absent");
    if (!this.watches && wanted.some(({ state }) => state === "starting"))
      this.stop ??= { since: this.saved?.upUntil ?? now, reason: NOT_RUNNING };
    this.down = new Map(resolved ? [] : earlier);
    const ended: (Watch & Outage)[] = [];
    for (const { resource, namespace, state, message } of wanted) {
      const key = watchKey({ resource, namespace });
      const outage = earlier.get(key);
      if (state !== "watching") {
        const since = (outage ?? this.stop)?.since ?? this.upUntil ?? now;
        const reason = state === "listing" ? undefined : (outage?.reason ?? this.stop?.reason ?? message);
        this.down.set(key, { since, reason });
      } else if (outage) {
        this.down.delete(key);
        this.behind.set(key, outage.since);
        this.resumedAt = now;
        // Saved without waiting for a tick, or a restart would take the outage to be still going on.
        this.savedAt = undefined;
        ended.push({ resource, namespace, ...outage });
      }
    }
    this.isStarting = wanted.some(({ state }) => state === "starting");
    if (resolved) {
      this.watches = new Map(wanted.map((status) => [watchKey(status), status]));
      this.stop = undefined;
    }
    const watches = statuses.map((status) => {
      const outage = this.down.get(watchKey(status));
      return outage ? { ...status, downSince: toTimestamp(outage.since) } : status;
    });
    return { watches, ended };
  }

  get isWhole(): boolean {
    return this.down.size + this.behind.size === 0;
  }

  fallBehind(scope: WatchScope, time: Millis): void {
    if (!this.behind.has(scopeKey(scope))) this.behind.set(scopeKey(scope), time);
  }

  /** Returns whether any watch had been behind. */
  markCaughtUp(): boolean {
    const wasBehind = this.behind.size > 0;
    this.behind.clear();
    return wasBehind;
  }

  tick(now: Millis): void {
    this.upUntil = now;
  }

  /** Nothing until discovery has named the watches, so that a run that never got so far does not end the stop. */
  takeChanges(): StateEntry[] {
    const { upUntil } = this;
    if (!this.watches || upUntil === undefined || upUntil === this.savedAt) return [];
    this.savedAt = upUntil;
    return [{ ...COVERAGE, value: { upUntil, down: Object.fromEntries(this.down) } }];
  }

  unwatched(resource: string, namespace: string | null): Unwatched | null {
    if (!this.watches) return null;
    const status = covering(this.watches, resource, namespace);
    return !status ? "dropped" : status.state === "forbidden" ? "forbidden" : null;
  }

  downSince(resource: string, namespace: string | null): Millis | null {
    const outage = covering(this.down, resource, namespace) ?? this.stop;
    return outage?.since ?? covering(this.behind, resource, namespace) ?? null;
  }
}

function covering<Value>(map: Map<string, Value>, resource: string, namespace: string | null) {
  if (map.size === 0) return undefined;
  return map.get(watchKey({ resource, namespace })) ?? map.get(watchKey({ resource, namespace: null }));
}
