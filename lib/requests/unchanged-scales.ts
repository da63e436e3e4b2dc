import type { Millis } from "@/lib/model/time";
import { keyOf } from "@/lib/util/object-ref";
import { MINUTE, SECOND } from "@/lib/util/time";
import { isVersion, type PendingRequest } from "./pending-request";
import type { RecentVersions } from "./recent-versions";

const MAX_HELD = 5000;
/** A watch that is up has shown a write by now. */
const WATCH_LAG = 5 * SECOND;
const MAX_WAIT = 3 * MINUTE;

/**
 * The observer's reviews of a Scale that stayed the same. A Scale does not show managedFields, which such a write may
 * still change, so each object's latest is held until it proves to be a no-op. A restart loses those.
 */
export class UnchangedScales {
  private readonly held = new Map<string, PendingRequest>();

  constructor(
    private readonly watch: RecentVersions,
    private readonly onNoop: (pending: PendingRequest) => void,
  ) {}

  add(pending: PendingRequest): void {
    const key = keyOf(pending.object);
    const earlier = this.held.get(key);
    if (earlier?.version && (isVersion(pending.version, earlier.version) || this.wasOvertaken(earlier)))
      this.onNoop(earlier);
    if (earlier || this.held.size < MAX_HELD) this.held.set(key, pending);
  }

  tick(now: Millis): void {
    for (const [key, pending] of this.held) {
      const age = now - pending.arrivedAt;
      if (age < WATCH_LAG) continue;
      const isNoop = this.wasOvertaken(pending) || this.isStillCurrent(pending);
      if (isNoop) this.onNoop(pending);
      if (isNoop || age >= MAX_WAIT) this.held.delete(key);
    }
  }

  /** Whether the next version changed more than this write could have, and so is another's. */
  private wasOvertaken({ object, version }: PendingRequest): boolean {
    const next = this.watch.find(object, (seen) => seen.previous === version?.resourceVersion);
    return next !== undefined && !next.afterGap && next.category !== "bookkeeping";
  }

  private isStillCurrent({ object, version, arrivedAt }: PendingRequest): boolean {
    return (
      this.watch.heardSince(object, arrivedAt + WATCH_LAG) &&
      this.watch.unchangedVersion(object, arrivedAt + WATCH_LAG) === version?.resourceVersion
    );
  }
}
