import { z } from "zod";
import { CONFIG_MAP, isExplanatory, isSlimKind, SLIM_KINDS } from "@/lib/kinds/common/resources";
import type { Analyzer } from "@/lib/model/analyzer";
import type { Batch, Recording } from "@/lib/model/batch";
import type { Json } from "@/lib/model/json";
import type { ObjectRef } from "@/lib/model/object-ref";
import type { Observation } from "@/lib/model/observation";
import type { WatchScope } from "@/lib/model/resource";
import type { Millis } from "@/lib/model/time";
import type { RecordedUpdate, UpdateLabel } from "@/lib/model/update";
import { EXITS_SPACE } from "@/lib/pods/exit-tracker";
import { createRedactor } from "@/lib/redaction/redactor";
import { RequestCorrelator } from "@/lib/requests/correlator";
import { REQUESTS_SPACE } from "@/lib/requests/request-log";
import { addToBatch, emptyBatch } from "@/lib/util/batch";
import { createAnalyzers } from "./analyzers";
import { loadSaved, restoreCache, viewOf } from "./cache/cluster-cache";
import { parseLine } from "./cache/parse-line";
import { CatchUp } from "./catch-up";
import { ConfigGate } from "./config-gate";
import { DamageRepair } from "./damage-repair";
import { createFaultGuard } from "./fault-guard";
import { type ObjectObservation, objectEventOf } from "./object-event";
import { ObjectRecorder } from "./object-recorder";
import { SlimRecorder } from "./slim-recorder";
import { onArrival, timesOf, type WriteTime } from "./write-times";

export type PipelineOptions = {
  recording: Recording;
  /** False for a capture, whose observations carry no real times. */
  timed?: boolean;
  strictRedaction?: boolean;
  /** Aborts the loading of saved state. */
  signal?: AbortSignal;
  /** Those of "pods", "events" and "nodes" whose updates are recorded, besides their slim form. */
  historyOf?: string[];
  /** If set, only ConfigMaps that are referred to are recorded, and this many characters of the others are held. */
  configGate?: number;
  /** False where no audit or admission source is on. */
  hearsRequests?: boolean;
  /** The limit on the size of the store, which bounds the number of findings, and the late events that are held. */
  storeBytes?: number;
  /** Leaves out rollouts and actions, for a caller that would not read them. */
  findingsOnly?: boolean;
  /** Called with an internal fault, after which recording goes on. Without it the fault is thrown. */
  onFault?: (error: unknown) => void;
};

/** Observations in, batches out. It reads no clock and does no I/O once restored. */
export type Pipeline = {
  observe(observation: Observation): void;
  parse(line: Buffer): Json;
  missingConfigMaps(): ObjectRef[];
  finish(): void;
  closeBatch(): Batch;
  resumeVersion(scope: WatchScope): string | undefined;
  position(key: string): Json | undefined;
};

/** Cached objects looked at on each tick, to deflate those that have gone quiet. */
const SWEEP_PER_TICK = 50;

const GATED = "config-maps-gated";

export async function createPipeline(options: PipelineOptions): Promise<Pipeline> {
  const { timed = true, historyOf = [] } = options;
  const repair = new DamageRepair();
  const recording = repair.watching(options.recording);
  const guard = await createFaultGuard(recording, options.onFault);
  const { losses, onFault, overBudget, guarded, restore } = guard;
  const onLoss = () => overBudget("pods");
  const redactor = createRedactor({ key: recording.redactionKey, strict: options.strictRedaction });
  const cache = await restoreCache(recording, options.signal, onLoss);
  const { scopes, schemas } = cache;
  const view = viewOf(cache);
  const positions = await loadSaved(
    recording,
    "positions",
    z.custom<NonNullable<Json>>((value) => value !== null),
  );
  for (const { kind, plural } of SLIM_KINDS) {
    const [key, isKept] = [`${kind.toLowerCase()}-history`, historyOf.includes(plural)];
    if (isKept === (positions.get(key) ?? false)) continue;
    // A resumed watch would show neither the objects that are there, nor those that went while no history was kept.
    if (isKept) scopes.startAfresh(plural);
    positions.set(key, isKept);
  }
  const isGated = options.configGate !== undefined;
  if (isGated !== (positions.get(GATED) ?? false)) {
    if (!isGated) scopes.startAfresh(CONFIG_MAP.plural);
    positions.set(GATED, isGated);
  }

  function hasHistory(scope: WatchScope): boolean {
    const { kind, plural } = scope.resource;
    if (!isSlimKind(scope.resource) || historyOf.includes(plural)) return true;
    // Nodes in an audit log or a dump are there for their own sake, and not to explain pods.
    return kind === "Node" && (!timed || !(scopes.listing(scope) || view.observes("", kind, null)));
  }

  const analyzers = await createAnalyzers(
    recording,
    { view, timed, storeBytes: options.storeBytes },
    guard,
    options.findingsOnly,
  );

  let now: Millis = 0;
  let batch = emptyBatch(now);

  function dispatch(call: (analyzer: Analyzer) => void): void {
    for (const analyzer of analyzers) guarded(() => call(analyzer));
  }

  const correlator = await restore(
    REQUESTS_SPACE,
    (state) =>
      new RequestCorrelator({
        view,
        redactor,
        overBudget,
        hearsRequests: options.hearsRequests ?? true,
        state,
        emit: (request) => dispatch((analyzer) => analyzer.request?.(request)),
      }),
  );
  const slim = await restore(
    EXITS_SPACE,
    (state) => new SlimRecorder({ cache, view, state, redact: redactor.text, onLoss, dispatch }),
  );
  repair.listAgain(scopes);
  const objects = new ObjectRecorder(cache, redactor, analyze);

  const catchUp = new CatchUp(cache, seeObject, options);

  const gate = options.configGate
    ? new ConfigGate(cache, options.configGate, (event) => objects.see(event))
    : null;

  function analyze(recorded: RecordedUpdate): void {
    // The configuration comes first, so that analyzers find it when they hear of its reader.
    if (gate && recorded.category !== "status")
      for (const key of cache.objects.get(recorded.object)?.configMaps ?? []) gate.admit(key, recorded.time);
    const writer = guarded(() => correlator.update(recorded));
    const update = writer ? { ...recorded, writer } : recorded;
    let label: UpdateLabel | undefined;
    dispatch((analyzer) => {
      label = analyzer.update?.(update, label) ?? label;
    });
    batch.updates.push(label && label !== "fault" ? { ...update, expected: label } : update);
    guarded(() => slim.update(update));
  }

  function seeObject(observation: ObjectObservation, written?: WriteTime): void {
    const { scope, event, object } = observation;
    const listing = event === "listed" ? scopes.listing(scope) : undefined;
    listing?.uids.add(object.metadata.uid ?? "");
    const when = written ?? (listing?.again ? catchUp.timeOfListed(observation) : undefined);
    const objectEvent = objectEventOf(observation, when ?? onArrival(observation.time), listing);
    const { time } = objectEvent.when;
    try {
      if (isSlimKind(scope.resource)) slim.see(scope, objectEvent);
      if (gate?.guards(scope)) gate.see(scope, objectEvent);
      else if (hasHistory(scope)) objects.see(objectEvent);
    } catch (error) {
      onFault(error);
      scopes.addGap(scope, time, time, `a version of ${object.metadata.name} could not be recorded`);
    }
    if (event !== "listed") scopes.advance(scope, object.metadata.resourceVersion ?? "", time);
  }

  function endList(scope: WatchScope, resourceVersion: string, time: Millis): void {
    const listed = scopes.listing(scope)?.uids;
    const [when = onArrival(time)] = timesOf([
      { notBefore: scopes.gapFreeUntil(scope) ?? time, seenAt: time, stamp: undefined },
    ]);
    guarded(() => {
      if (listed && isSlimKind(scope.resource)) slim.removeUnlisted(scope, listed, when);
      if (listed && gate?.guards(scope)) gate.removeUnlisted(scope, listed);
      if (listed) repair.restoreUnlisted(scope, cache);
      if (listed && hasHistory(scope)) objects.removeUnlisted(scope, listed, when);
    });
    scopes.endList(scope, resourceVersion, time);
    dispatch((analyzer) => analyzer.listed?.());
  }

  function observe(observation: Observation): void {
    const { time } = observation;
    now = Math.max(now, time);
    switch (observation.type) {
      case "object":
        if (!catchUp.hold(observation)) seeObject(observation);
        break;
      case "fetched":
        gate?.fetched(observation.ref, observation.object, time);
        break;
      case "list-start":
        if (catchUp.holds(observation.scope)) catchUp.release(true);
        scopes.startList(observation.scope, observation.reason);
        break;
      case "list-end":
        endList(observation.scope, observation.resourceVersion, time);
        break;
      case "captured":
        scopes.markListed(observation.scope);
        dispatch((analyzer) => analyzer.listed?.());
        break;
      case "bookmark":
        // It would move the position past events that are not yet recorded.
        if (catchUp.holds(observation.scope)) break;
        scopes.advance(observation.scope, observation.resourceVersion, time);
        correlator.heard(observation.scope, time);
        break;
      case "gap":
        scopes.addGap(observation.scope, observation.from, time, observation.reason);
        break;
      case "schema":
        schemas.set(`${observation.group}/${observation.kind}`, observation.schema);
        break;
      case "watches":
        batch.watches = scopes.setWatches(observation.watches, observation.resolved ?? false, now);
        dispatch((analyzer) => analyzer.coverageChanged?.());
        break;
      case "source":
        batch.sources = [
          ...batch.sources.filter(({ name }) => name !== observation.source.name),
          observation.source,
        ];
        break;
      case "request":
        if (!scopes.coverage.isWhole) catchUp.noteRequest(observation.request);
        slim.exits.request(observation.request);
        // An eviction is no write of the pod, and one that a budget refuses is routine.
        if (observation.request.subresource !== "eviction") correlator.observe(observation.request, time);
        break;
      case "estimates":
        batch.estimates.push(...observation.estimates);
        dispatch((analyzer) => analyzer.estimates?.(observation.estimates, observation.webhooks));
        break;
      case "position":
        if (observation.value === null) positions.delete(observation.key);
        else positions.set(observation.key, observation.value);
        break;
      case "tick":
        scopes.coverage.tick(now);
        if (catchUp.tick(now)) dispatch((analyzer) => analyzer.coverageChanged?.());
        guarded(() => correlator.tick(now));
        guarded(() => slim.exits.tick(now));
        dispatch((analyzer) => analyzer.tick?.(now));
        cache.objects.bodies.sweep(SWEEP_PER_TICK);
        break;
    }
  }

  function closeBatch(): Batch {
    const closed = batch;
    closed.time = now;
    const collect = (part: Pick<Analyzer, "conclusions">) => {
      for (const conclusions of part.conclusions(now)) addToBatch(closed, conclusions);
    };
    addToBatch(closed, { state: [...schemas.takeChanges(), ...positions.takeChanges()] });
    for (const part of [scopes, slim, correlator, ...analyzers]) guarded(() => collect(part));
    addToBatch(closed, { state: losses.takeChanges(now) });
    // A new list of Events or Nodes loses no update, since none is recorded.
    closed.gaps = closed.gaps.filter(
      ({ resource }) => !isExplanatory(resource) || historyOf.includes(resource),
    );
    batch = emptyBatch(now);
    return closed;
  }

  return {
    observe: (observation) => guarded(() => observe(observation)),
    parse: (line) => parseLine(line, cache.objects),
    missingConfigMaps: () => gate?.takeMissing() ?? [],
    closeBatch,
    finish() {
      catchUp.release(true);
      correlator.finish(now);
      slim.exits.finish();
      dispatch((analyzer) => analyzer.finish?.(now));
    },
    resumeVersion(scope) {
      if (catchUp.holds(scope)) catchUp.release(true);
      return scopes.resumeVersion(scope);
    },
    position: (key) => positions.get(key),
  };
}
