import { z } from "zod";
import type { Unwatched } from "@/lib/model/analyzer";
import type { Conclusions } from "@/lib/model/batch";
import type { Gap, WatchStatus } from "@/lib/model/coverage";
import { type Resource, WatchScope } from "@/lib/model/resource";
import type { Millis } from "@/lib/model/time";
import type { BoundedMap } from "@/lib/util/bounded-map";
import { resourceName, scopeKey } from "@/lib/util/resource";
import { SECOND, toTimestamp } from "@/lib/util/time";
import type { WatchCoverage } from "./watch-coverage";

/** How far a watch got. Without a version it cannot resume, and only says until when nothing was missed. */
export const WatchPosition = z.object({
  scope: WatchScope,
  resourceVersion: z.string().nullable(),
  time: z.number(),
  afresh: z.boolean().optional(),
  /** The end of its latest list: nothing has been missed since. */
  gapFreeSince: z.number().optional(),
});
export type WatchPosition = z.infer<typeof WatchPosition>;

/** A list in progress. */
export type Listing = {
  reason: string;
  /** This scope was listed before, so an unknown object in it is a new one. */
  again: boolean;
  uids: Set<string>;
};

/** A watch that was back sooner, with nothing missed, leaves no gap. */
const SHORTEST_OUTAGE = SECOND * 2;

function overlap(a: WatchScope, b: WatchScope): boolean {
  const sameResource = resourceName(a.resource) === resourceName(b.resource);
  return sameResource && (a.namespace === null || b.namespace === null || a.namespace === b.namespace);
}

/** Where each watch stands, and the gaps that its lists leave. */
export class WatchPositions {
  private readonly listings = new Map<string, Listing>();
  private readonly resources = new Map<string, Resource>();
  /** The names of resources, by `group/kind`. */
  private readonly names = new Map<string, string>();
  /** `group/kind/namespace` of every scope that has been listed to its end. */
  private readonly listed = new Set<string>();
  private readonly gaps: Gap[] = [];

  constructor(
    private readonly cluster: string,
    private readonly positions: BoundedMap<WatchPosition>,
    readonly coverage: WatchCoverage,
  ) {
    for (const [, { scope, resourceVersion }] of positions.entries()) {
      this.learn(scope.resource);
      if (resourceVersion !== null) this.markListed(scope);
    }
  }

  resumeVersion(scope: WatchScope): string | undefined {
    return this.positions.get(scopeKey(scope))?.resourceVersion ?? undefined;
  }

  resourceOf(group: string, plural: string): Resource | undefined {
    return this.resources.get(resourceName({ group, plural }));
  }

  observes(group: string, kind: string, namespace: string | null): boolean {
    const isListed = this.listed.has(`${group}/${kind}/`) || this.listed.has(`${group}/${kind}/${namespace}`);
    return isListed && !this.unwatched(group, kind, namespace);
  }

  unwatched(group: string, kind: string, namespace: string | null): Unwatched | null {
    const name = this.names.get(`${group}/${kind}`);
    return name === undefined ? null : this.coverage.unwatched(name, namespace);
  }

  downSince(group: string, kind: string, namespace: string | null): Millis | null {
    const name = this.names.get(`${group}/${kind}`);
    return name === undefined ? null : this.coverage.downSince(name, namespace);
  }

  gapFreeSince(group: string, kind: string, namespace: string | null): Millis {
    const name = this.names.get(`${group}/${kind}`);
    const since = (within: string | null) => this.positions.get(`${name}/${within ?? ""}`)?.gapFreeSince ?? 0;
    return Math.max(since(namespace), since(null));
  }

  /** The time up to which every update in the scope has been recorded. Undefined before its first list. */
  gapFreeUntil(scope: WatchScope): Millis | undefined {
    const own = this.positions.get(scopeKey(scope));
    const times = own?.resourceVersion ? [own.time] : this.overlapping(scope).map(({ time }) => time);
    return times.length > 0 ? Math.max(...times) : undefined;
  }

  /** Takes the state of every watch, and returns it with the start of each outage. */
  setWatches(statuses: WatchStatus[], resolved: boolean, now: Millis): WatchStatus[] {
    const { watches, ended } = this.coverage.set(statuses, resolved, now);
    for (const { resource, namespace, since, reason } of ended) {
      const position = this.positions.get(`${resource}/${namespace ?? ""}`);
      if (!position || reason === undefined) continue;
      // The time up to the end of a list is in that list's gap already.
      const from = Math.max(since, position.gapFreeSince ?? 0);
      if (now - from >= SHORTEST_OUTAGE) this.addGap(position.scope, from, now, reason, false);
    }
    return watches;
  }

  /** Forces a new list of a resource, whose objects then count as first seen and not as newly created. */
  startAfresh(which: string | ((resource: Resource) => boolean)): void {
    const isMeant =
      typeof which === "string" ? (resource: Resource) => resourceName(resource) === which : which;
    for (const [, position] of this.positions.entries()) {
      if (!isMeant(position.scope.resource)) continue;
      this.positions.set(scopeKey(position.scope), { ...position, resourceVersion: null, afresh: true });
    }
  }

  listing(scope: WatchScope): Listing | undefined {
    return this.listings.get(scopeKey(scope));
  }

  startList(scope: WatchScope, reason: string): void {
    const key = scopeKey(scope);
    const earlier = this.positions.get(key);
    this.listings.set(key, { reason, again: earlier !== undefined && !earlier.afresh, uids: new Set() });
    this.learn(scope.resource);
    // Resuming from before this list, after a crash or with other namespaces, would replay what it records.
    for (const position of this.overlapping(scope)) {
      this.positions.set(scopeKey(position.scope), { ...position, resourceVersion: null });
    }
  }

  endList(scope: WatchScope, resourceVersion: string, time: Millis): void {
    const from = this.gapFreeUntil(scope);
    if (from !== undefined) this.addGap(scope, from, time, this.listing(scope)?.reason || "listed again");
    this.listings.delete(scopeKey(scope));
    this.markListed(scope);
    this.positions.set(scopeKey(scope), { scope, resourceVersion, time, gapFreeSince: time });
  }

  markListed({ resource, namespace }: WatchScope): void {
    this.listed.add(`${resource.group}/${resource.kind}/${namespace ?? ""}`);
  }

  advance(scope: WatchScope, resourceVersion: string, time: Millis): void {
    const key = scopeKey(scope);
    const position = this.positions.get(key);
    // A capture or an import has events that no list came before; there is no watch to resume.
    if (position?.resourceVersion) this.positions.set(key, { ...position, scope, resourceVersion, time });
    else this.learn(scope.resource);
  }

  addGap(scope: WatchScope, from: Millis, to: Millis, reason: string, missed = true): void {
    this.gaps.push({
      cluster: this.cluster,
      resource: resourceName(scope.resource),
      namespace: scope.namespace,
      from: toTimestamp(from),
      to: toTimestamp(to),
      reason,
      missed,
    });
  }

  conclusions(): Conclusions[] {
    return [
      { state: [...this.positions.takeChanges(), ...this.coverage.takeChanges()], gaps: this.gaps.splice(0) },
    ];
  }

  private learn(resource: Resource): void {
    this.resources.set(resourceName(resource), resource);
    this.names.set(`${resource.group}/${resource.kind}`, resourceName(resource));
  }

  private overlapping(scope: WatchScope): WatchPosition[] {
    return this.positions
      .entries()
      .map(([, position]) => position)
      .filter((position) => overlap(position.scope, scope));
  }
}
