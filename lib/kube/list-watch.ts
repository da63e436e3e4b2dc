import type { Observation, Sink } from "@/lib/model/observation";
import type { WatchScope } from "@/lib/model/resource";
import type { Millis } from "@/lib/model/time";
import { isOlderVersion } from "@/lib/util/kube-object";
import { MINUTE, SECOND } from "@/lib/util/time";
import { createBackoff, pause } from "./backoff";
import { hasStatus, KubeError } from "./errors";
import { LineSplitter, MAX_LINE_MIB } from "./lines";
import { currentVersion, type ListRequest, listPages } from "./list";
import { resourcePath, withQuery } from "./paths";
import { parseWatchEvent } from "./watch-event";

/** The server may accept a watch and end it at once. It counts as established after an event, or after this long. */
const ESTABLISHED_AFTER = SECOND / 2;
/** A busy watch that falls silent is renewed early, since a dead connection looks just like calm. */
const RENEW_AFTER_SILENCE = 15 * SECOND;
/** A watch counts as down if its renewal takes longer than this. */
const LONGEST_RENEWAL = 5 * SECOND;
/** Events count as late once they have waited this long for the reader. */
const LONGEST_BACKLOG = 2 * SECOND;
/** A reader that has to wait this long for more has no backlog. */
const IDLE = 50;

const REASONS = {
  expired: "The API server no longer had the updates since the last one recorded (410 Gone)",
  rewound: "The cluster's history is behind the record, as after a restore of etcd",
  oversized: `An update larger than ${MAX_LINE_MIB} MiB was passed over`,
  slept: "This machine slept, or its clock jumped",
};

export type ScopeEvent = Extract<Observation, { scope: WatchScope }>;

type ListWatchState = { state: "listing" | "watching" } | { state: "retrying"; error: KubeError };

export type ListWatchOptions = ListRequest & {
  signal: AbortSignal;
  /** Skips the first list, if the server still has every update since this version. */
  resumeFrom?: string;
  /** Why the first list is needed, for a scope that was watched before. */
  reason?: string;
  /** The server ends each watch within this time, and it is renewed. Silence for a quarter longer is a frozen connection. */
  watchTimeout?: number;
  parse?: Sink["parse"];
  /** For back-pressure: if this returns a promise, nothing more is read until it resolves. */
  onEvent(event: ScopeEvent): Promise<void> | undefined;
  /** To give up instead of retrying, throw the error that comes with `retrying`. */
  onState?(state: ListWatchState): void;
};

/**
 * Lists a scope and then delivers each of its updates once, in order, through any failure that retrying can mend.
 * Resolves when the signal aborts. Rejects on 400, 403, 404 and 405, and with whatever a callback throws.
 */
export function listWatch(options: ListWatchOptions): Promise<void> {
  return new ListWatch({ ...options, retries: "brief" }).run();
}

class ListWatch {
  /** The resourceVersion up to which every update has been delivered. While it is undefined, a list comes next. */
  private version: string | undefined;
  private reason: string;
  /** False after any failure: the server may since have been restored to a state older than `version`. */
  private continuous = false;
  /** Events up to this version were written before they could be read. */
  private lateUpTo: string | undefined;
  private connection: AbortController | undefined;
  /** When to give up waiting for the server, by `performance.now()`. */
  private patientUntil = Number.POSITIVE_INFINITY;
  /** The last thing read was an event, and not a bookmark. */
  private isBusy = false;
  private state: ListWatchState["state"] | undefined;
  private readonly backoff = createBackoff();

  constructor(private readonly options: ListWatchOptions) {
    this.version = options.resumeFrom;
    this.reason = options.reason ?? "The watch could not be resumed";
  }

  async run(): Promise<void> {
    const { client, signal } = this.options;
    const disconnect = () => this.connection?.abort();
    signal.addEventListener("abort", disconnect);
    const watchdog = setInterval(() => this.checkPatience(), SECOND);
    const unsubscribe = client.clock.onSleep(() => {
      this.reportDown(REASONS.slept);
      disconnect();
    });
    try {
      while (!signal.aborted) await this.attempt();
    } finally {
      signal.removeEventListener("abort", disconnect);
      clearInterval(watchdog);
      unsubscribe();
    }
  }

  private async attempt(): Promise<void> {
    const { signal } = this.options;
    try {
      this.isBusy = false;
      this.patientUntil = performance.now() + LONGEST_RENEWAL;
      if (this.version && !this.continuous) await this.checkHistory(this.version);
      if (!this.version) await this.list();
      this.continuous = true;
      if (signal.aborted) return;
      this.connection = new AbortController();
      await this.watch(this.connection.signal);
    } catch (error) {
      const wasDropped = this.connection?.signal.aborted;
      this.connection = undefined;
      this.continuous = false;
      if (signal.aborted || (wasDropped && error instanceof KubeError)) return;
      if (!(error instanceof KubeError) || hasStatus(error, 400, 403, 404, 405)) throw error;
      await this.recover(error);
    }
    this.connection = undefined;
  }

  private checkPatience(): void {
    this.now();
    if (performance.now() < this.patientUntil) return;
    if (this.isBusy) this.connection?.abort();
    else this.reportDown(this.options.client.whyWaiting());
  }

  private reportDown(why: string): void {
    if (this.state === "watching")
      this.setState({ state: "retrying", error: new KubeError("unreachable", why) });
  }

  private async recover(error: KubeError): Promise<void> {
    const rewound = error.status === 504 && /too large resource version/i.test(error.message);
    if (error.status === 410 || rewound) {
      // Without a version, what expired was a list's continue token. The list restarts with its original reason.
      if (this.version) this.requireRelist(rewound ? REASONS.rewound : REASONS.expired);
      this.setState({ state: "listing" });
    } else {
      this.setState({ state: "retrying", error });
    }
    await pause(this.backoff.next(error), this.options.signal);
  }

  /**
   * Notes how far the server has got meanwhile, and detects a restore of etcd. A watch would not: from a version in
   * the server's future, it may just stay silent.
   */
  private async checkHistory(version: string): Promise<void> {
    this.lateUpTo = await currentVersion(this.options);
    if (isOlderVersion(this.lateUpTo, version)) this.requireRelist(REASONS.rewound);
  }

  private requireRelist(reason: string): void {
    this.version = undefined;
    this.lateUpTo = undefined;
    this.reason = reason;
  }

  private async list(): Promise<void> {
    const { scope, onEvent, signal } = this.options;
    let resourceVersion: string | undefined;
    for await (const page of listPages(this.options)) {
      if (resourceVersion === undefined) {
        resourceVersion = page.resourceVersion;
        this.setState({ state: "listing" });
        await onEvent({ type: "list-start", time: this.now(), scope, reason: this.reason });
      }
      for (const object of page.objects) {
        signal.throwIfAborted();
        await onEvent({ type: "object", time: this.now(), scope, event: "listed", object });
      }
    }
    await onEvent({ type: "list-end", time: this.now(), scope, resourceVersion: resourceVersion ?? "" });
    this.version = resourceVersion;
  }

  private async watch(signal: AbortSignal): Promise<void> {
    const body = await this.openWatch(signal);
    const openedAt = performance.now();
    const from = this.version;
    const timer = setTimeout(() => signal.aborted || this.markEstablished(), ESTABLISHED_AFTER);
    const splitter = new LineSplitter();
    let [backlog, readAt] = [0, openedAt];
    try {
      for await (const chunk of body) {
        if (performance.now() - readAt > IDLE) backlog = 0;
        this.patientUntil = Number.POSITIVE_INFINITY;
        this.isBusy = false;
        for (const line of splitter.push(chunk)) {
          const time = this.now();
          if (signal.aborted) break;
          const backPressure = this.deliver(line, time);
          if (!backPressure) continue;
          await backPressure;
          backlog += this.now() - time;
          if (backlog < LONGEST_BACKLOG) continue;
          backlog = 0;
          this.lateUpTo = await currentVersion(this.options);
        }
        readAt = performance.now();
        if (this.isBusy) this.patientUntil = readAt + RENEW_AFTER_SILENCE;
      }
    } finally {
      clearTimeout(timer);
    }
    const endedAtOnce = this.version === from && performance.now() - openedAt < ESTABLISHED_AFTER;
    if (splitter.midLine || endedAtOnce || signal.aborted)
      throw new KubeError("api-error", "The watch was cut short by the API server or a proxy");
    // The server may send a quiet watch no bookmark. A clean end proves that nothing was missed, so emit one here.
    if (this.version) await this.bookmark(this.version);
  }

  private async openWatch(signal: AbortSignal): Promise<AsyncIterable<Buffer>> {
    const { client, scope, labelSelector, fieldSelector, retries, watchTimeout = MINUTE } = this.options;
    // Jitter keeps the watches from all renewing at once.
    const timeoutSeconds = Math.max(1, Math.floor((watchTimeout / SECOND) * (0.75 + Math.random() / 4)));
    const query = {
      watch: "true",
      allowWatchBookmarks: "true",
      timeoutSeconds,
      resourceVersion: this.version,
    };
    const path = withQuery(resourcePath(scope), { labelSelector, fieldSelector, ...query });
    const body = await client.stream(path, {
      signal,
      retries,
      idleTimeout: watchTimeout * 1.25 + 2 * SECOND,
    });
    this.patientUntil = Number.POSITIVE_INFINITY;
    return body;
  }

  private deliver(line: Buffer | null, time: Millis): Promise<void> | undefined {
    const { scope, onEvent, parse } = this.options;
    if (line === null) return onEvent({ type: "gap", time, scope, from: time, reason: REASONS.oversized });
    if (line.length <= 1 && line.toString().trim() === "") return undefined;

    const event = parseWatchEvent(line, parse);
    this.markEstablished();
    // A server whose cache lags may bookmark a version from before the list; going back would repeat updates.
    if (event.type === "bookmark")
      return isOlderVersion(event.version, this.version ?? "") ? undefined : this.bookmark(event.version);
    this.version = event.version;
    this.isBusy = true;
    if (this.lateUpTo && isOlderVersion(this.lateUpTo, event.version)) this.lateUpTo = undefined;
    const { type, object } = event;
    const observation = { type: "object", time, scope, event: type, object, bytes: line.length } as const;
    return onEvent(this.lateUpTo ? { ...observation, late: true } : observation);
  }

  private bookmark(resourceVersion: string): Promise<void> | undefined {
    this.version = resourceVersion;
    return this.options.onEvent({
      type: "bookmark",
      time: this.now(),
      scope: this.options.scope,
      resourceVersion,
    });
  }

  private now(): Millis {
    return this.options.client.clock.now();
  }

  private markEstablished(): void {
    if (this.state === "watching") return;
    this.backoff.reset();
    this.setState({ state: "watching" });
  }

  private setState(next: ListWatchState): void {
    this.state = next.state;
    this.options.onState?.(next);
  }
}
