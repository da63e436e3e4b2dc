import { hash } from "node:crypto";
import { isSlimKind } from "@/lib/kinds/common/resources";
import type { AnalyzerContext } from "@/lib/model/analyzer";
import type { Attribution, Conclusions } from "@/lib/model/batch";
import type { ClassifiedRequest, VersionId, WriteRequest } from "@/lib/model/request";
import type { WatchScope } from "@/lib/model/resource";
import type { Millis } from "@/lib/model/time";
import type { RecordedUpdate } from "@/lib/model/update";
import type { Writer } from "@/lib/model/writer";
import type { Redactor } from "@/lib/redaction/redactor";
import { redactRefusal } from "@/lib/redaction/refusal";
import { BoundedMap } from "@/lib/util/bounded-map";
import { keyOf } from "@/lib/util/object-ref";
import { MINUTE, SECOND } from "@/lib/util/time";
import type { Classification } from "./classification";
import { classifyWithResponse } from "./classify-with-response";
import { classifyWithoutResponse } from "./classify-without-response";
import { countedByOtherSource } from "./deduplicate-noops";
import { OpenRequests } from "./open-requests";
import { type PendingRequest, pendingRequestOf } from "./pending-request";
import { RecentVersions, type WatchedVersion } from "./recent-versions";
import { redactedFields } from "./redacted-fields";
import { RequestCounts } from "./request-counts";
import { createKindFinder } from "./request-kind";
import {
  findNote,
  keepLatest,
  noteVersion,
  type RequestLog,
  RequestLogs,
  type RequestTiming,
} from "./request-log";
import { SeenIds } from "./seen-ids";
import { UnchangedScales } from "./unchanged-scales";

const MAX_OPEN = 1000;
const SETTLED_AT_ONCE = 16;
/** Beyond those, each request, update or tick pays for looking at this many of an object's open requests. */
const SETTLED_PER_CHANCE = 4;
const FRESH = 8 * SECOND;
const MAX_BODILESS = 64;
/** How long a request may stay unclassified: enough for an audit batch and a watch's next bookmark. */
const MAX_WAIT = 3 * MINUTE;
const MAX_WAIT_IN_ORDER = 5 * SECOND;
/** An update logged without bodies is classified by the next one, which a slow loop sends much later. */
const MAX_WAIT_FOR_NEXT = 60 * MINUTE;

type CorrelatorContext = Omit<AnalyzerContext, "timed"> & {
  redactor: Redactor;
  /** False without audit or admission. Versions are then kept only for requests saved by an earlier run. */
  hearsRequests: boolean;
  emit(request: ClassifiedRequest): void;
};

/** Joins requests with the versions that the watch shows: which stored nothing, and who made the rest. */
export class RequestCorrelator {
  private readonly requestLogs: RequestLogs;
  private readonly ids: SeenIds;
  private readonly watch: RecentVersions;
  private readonly scales: UnchangedScales;
  private readonly counts = new RequestCounts();
  private readonly kindOf: (request: WriteRequest) => string;
  private readonly attributions: Attribution[] = [];
  private readonly comparisons = new BoundedMap<Pick<PendingRequest, "fields">>({ limit: 1000 });
  private clockLead = 0;

  constructor(private readonly context: CorrelatorContext) {
    this.requestLogs = new RequestLogs(context.state, () => context.overBudget("requests"));
    this.ids = new SeenIds(context.state);
    this.watch = new RecentVersions(context.view);
    this.scales = new UnchangedScales(this.watch, (pending) => this.reportObserved(pending));
    this.kindOf = createKindFinder(context.view);
  }

  observe(request: WriteRequest, now: Millis): void {
    // A client may choose its own audit id, and so reuse it.
    if (request.dryRun || !this.ids.add(`${request.id}/${request.startedAt}`)) return;
    const { view, redactor } = this.context;
    const { group, namespace, name, code } = request;
    const object = { cluster: view.cluster, group, kind: this.kindOf(request), namespace, name };
    const pending = pendingRequestOf(request, object, now);
    this.clockLead = Math.max(this.clockLead, Math.min(request.endedAt - now, MAX_WAIT));
    if (code >= 300) {
      const outcome = code === 409 && request.verb !== "create" ? "conflict" : "refused";
      this.report(pending, outcome, {
        message: request.message && redactRefusal(request.message, request, redactor),
      });
      return;
    }

    // This is the last use of the bodies.
    if (mayBeNoop(pending)) pending.fields = this.fieldsOf(request, pending);
    if (pending.source === "audit") this.accept(pending, now);
    else if (request.subresource === "scale") this.scales.add(pending);
    else this.reportObserved(pending);
  }

  /** Returns the update's writer, if audit named it before the watch delivered the update. */
  update(update: RecordedUpdate): Writer | undefined {
    const key = keyOf(update.object);
    const log = this.requestLogs.get(key);
    if (!log && !this.context.hearsRequests) return undefined;
    const seen = this.watch.add(key, update);
    if (!seen || !log || seen.afterGap) return undefined;
    if (seen.type !== "deleted") seen.maker = findNote(log, seen)?.maker?.writer ?? null;
    this.settleInTurn(key, update.time);
    return seen.maker ?? undefined;
  }

  heard({ resource }: WatchScope, time: Millis): void {
    this.watch.hear(resource.kind, time);
  }

  tick(now: Millis): void {
    this.watch.start(now);
    this.scales.tick(now);
    for (const [key, { restsUntil }] of this.requestLogs.unsettled)
      if (now >= restsUntil) this.settleInTurn(key, now);
  }

  finish(now: Millis): void {
    for (const [key, log] of this.requestLogs.logs.entries()) this.settle(key, log, now + MAX_WAIT_FOR_NEXT);
  }

  conclusions(): Conclusions[] {
    const state = [...this.requestLogs.logs.takeChanges(), ...this.ids.chunks.takeChanges()];
    return [{ state, requests: this.counts.take(), attributions: this.attributions.splice(0) }];
  }

  /** A loop sends the same body to the same version again and again, so the comparison is remembered. */
  private fieldsOf(request: WriteRequest, { object, version }: PendingRequest): PendingRequest["fields"] {
    const { view, redactor } = this.context;
    const { source, verb, subresource, webhooks, sent } = request;
    const key = hash("sha1", JSON.stringify([object, version, source, verb, subresource, webhooks, sent]));
    const compare = () => ({
      fields: redactedFields(request, redactor, view.schemaOf(object.group, object.kind)),
    });
    return (this.comparisons.get(key) ?? this.comparisons.set(key, compare())).fields;
  }

  private accept(pending: PendingRequest, now: Millis): void {
    const key = keyOf(pending.object);
    const log = this.requestLogs.edit(key);
    this.report(pending, "accepted", {
      metVersion: pending.version?.resourceVersion ?? pending.citedVersion ?? undefined,
    });
    if (pending.version) noteVersion(log, pending.version, pending.endedAt);
    else keepLatest(log.bodiless, timingOf(pending), MAX_BODILESS);
    keepLatest(log.open, pending, MAX_OPEN);
    const { chances = 0 } = this.requestLogs.unsettled.get(key) ?? {};
    this.requestLogs.unsettled.set(key, { chances, restsUntil: 0 });
    // A request that names no version cannot be classified before the watch has caught up.
    if (pending.version || pending.citedVersion) this.settleInTurn(key, now);
  }

  /** Settling takes as long as there are open requests, so an object that has many is settled less often. */
  private settleInTurn(key: string, now: Millis): void {
    const log = this.requestLogs.get(key);
    if (!log) return;
    const turn = this.requestLogs.unsettled.get(key) ?? { chances: 0 };
    if (log.open.length <= SETTLED_AT_ONCE || ++turn.chances * SETTLED_PER_CHANCE >= log.open.length)
      this.settle(key, log, now);
  }

  private settle(key: string, log: RequestLog, now: Millis): void {
    const open = new OpenRequests(log.open);
    const evidence = { log, open, watch: this.watch, now, clockLead: this.clockLead };
    for (const pending of log.open) {
      if (open.closed.has(pending)) continue;
      const classification = pending.version
        ? classifyWithResponse(pending, pending.version, evidence)
        : classifyWithoutResponse(pending, evidence);
      if (classification.outcome === "open" && now - pending.arrivedAt < maxWaitFor(pending)) continue;
      open.closed.add(pending);
      // Requests that overlapped and returned this version are given up together, or the last would get the credit.
      if (classification.outcome === "open" && pending.version)
        for (const rival of open.returning(pending.version))
          if (rival.startedAt <= pending.endedAt) open.closed.add(rival);
      if (classification.outcome === "changed") this.reportChange(log, pending, classification);
      else if (classification.outcome === "noop" && pending.verb !== "delete") this.reportNoop(log, pending);
    }
    if (open.closed.size > 0)
      this.requestLogs.edit(key).open = log.open.filter((pending) => !open.closed.has(pending));
    const newest = log.open.at(-1);
    if (!newest) return void this.requestLogs.unsettled.delete(key);
    // Most objects' last request stays open for an hour. Ticks look at it ever more seldom.
    const age = now - newest.arrivedAt;
    this.requestLogs.unsettled.set(key, { chances: 0, restsUntil: age < FRESH ? 0 : now + age / 4 });
  }

  private reportObserved(pending: PendingRequest): void {
    this.reportNoop(this.requestLogs.edit(keyOf(pending.object)), pending);
  }

  private reportNoop(log: RequestLog, pending: PendingRequest): void {
    const alreadyCounted = countedByOtherSource(log, pending);
    if (alreadyCounted && pending.source === "admission") return;
    this.report(pending, "noop", { fields: pending.fields, alreadyCounted });
  }

  private reportChange(
    log: RequestLog,
    pending: PendingRequest,
    classification: Extract<Classification, { outcome: "changed" }>,
  ): void {
    const { seen, certain = false, inferredFrom } = classification;
    const writer: Writer = {
      ...pending.writer,
      ...(!pending.managerExact && seen?.manager && { name: seen.manager }),
      ...(inferredFrom && { confidence: "inferred", basis: inferredFrom }),
    };
    if (pending.version)
      noteVersion(log, pending.version, pending.endedAt).maker = { ...timingOf(pending), writer, certain };
    if (seen) seen.maker = writer;

    const version = versionMade(pending, seen);
    const { object } = pending;
    const hasHistory =
      seen ||
      (!isSlimKind(object) &&
        !this.watch.isPassedOver(object) &&
        this.context.view.observes(object.group, object.kind, object.namespace));
    if (version && hasHistory) this.attributions.push({ time: timeOf(pending), object, ...version, writer });
    this.report(pending, "changed", { writer, version });
  }

  private report(
    pending: PendingRequest,
    outcome: ClassifiedRequest["outcome"],
    details: Partial<ClassifiedRequest> = {},
  ): void {
    const { object, verb, source, code, writer } = pending;
    const blank = { version: null, message: null, fields: null, alreadyCounted: false };
    const classified = {
      time: timeOf(pending),
      object,
      verb,
      source,
      code,
      writer,
      outcome,
      ...blank,
      ...details,
    };
    this.counts.add(classified);
    this.context.emit(classified);
  }
}

function mayBeNoop({ version, citedVersion }: PendingRequest): boolean {
  return version !== null && (citedVersion === null || citedVersion === version.resourceVersion);
}

/** Null after a gap, where one update merges several writes, and for a deletion that repeats the last write's version. */
function versionMade(pending: PendingRequest, seen: WatchedVersion | undefined): VersionId | null {
  if (!seen) return pending.version;
  const { uid, resourceVersion, previous, afterGap } = seen;
  return afterGap || resourceVersion === previous ? null : { uid, resourceVersion };
}

function maxWaitFor({ citedVersion, inOrder }: PendingRequest): number {
  if (citedVersion) return MAX_WAIT_FOR_NEXT;
  return inOrder ? MAX_WAIT_IN_ORDER : MAX_WAIT;
}

function timeOf({ endedAt, arrivedAt }: PendingRequest): Millis {
  return Math.min(endedAt, arrivedAt);
}

function timingOf({ startedAt, endedAt, stamp, writer }: PendingRequest): RequestTiming {
  return { startedAt, endedAt, stamp, writer };
}
