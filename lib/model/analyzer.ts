import type { Conclusions } from "./batch";
import type { Json } from "./json";
import type { KubeObject } from "./kube-object";
import type { ListSchema } from "./list-schema";
import type { ObjectRef } from "./object-ref";
import type { SlimPod } from "./pod";
import type { ExitNews } from "./pod-exit";
import type { ClassifiedRequest, WriteEstimate } from "./request";
import type { Resource } from "./resource";
import type { SlimEvent } from "./slim-event";
import type { SlimNode } from "./slim-node";
import type { Millis } from "./time";
import type { Loss } from "./unanalyzed";
import type { PastUpdate, RecordedUpdate, UpdateLabel } from "./update";
import type { MutatingWebhook } from "./webhook";

/** Why cached objects are not being kept current: RBAC refuses their watch, or this run has no watch for them. */
export type Unwatched = "forbidden" | "dropped";

/**
 * The redacted objects that the recorder holds now. Each kind has its own watch, so a child may arrive before
 * its owner. Reading an object that has not changed lately costs an inflate and a parse.
 */
export type ClusterView = {
  readonly cluster: string;
  get(ref: Omit<ObjectRef, "cluster">): KubeObject | undefined;
  byUid(uid: string): KubeObject | undefined;
  /** With `latest`, only that many of those written last. */
  childrenOf(ownerUid: string, latest?: number): KubeObject[];
  /** Every object of a kind, in one namespace or, without one, in all. */
  refs(group: string, kind: string, namespace?: string | null): ObjectRef[];
  /** The HorizontalPodAutoscalers and ScaledObjects that target a workload. */
  scalersOf(ref: ObjectRef): KubeObject[];
  podsOf(ownerUid: string): SlimPod[];
  /** Choosing by labels spares inflating the others. */
  podsIn(namespace: string, isWanted?: (labels: SlimPod["labels"]) => boolean): SlimPod[];
  /** The recent Events about one pod, workload or other object, the latest last. */
  eventsOf(uid: string): readonly SlimEvent[];
  node(name: string): SlimNode | undefined;
  schemaOf(group: string, kind: string): ListSchema | undefined;
  /** The watched resource with this plural name. */
  resourceOf(group: string, plural: string): Resource | undefined;
  /** Whether the kind has been listed there, and is still watched. If not, an absence means "not observed". */
  observes(group: string, kind: string, namespace: string | null): boolean;
  /** Null while what is cached of the kind there is kept current. */
  unwatched(group: string, kind: string, namespace: string | null): Unwatched | null;
  /** Since when the kind's watch has been down or behind. Until it is null again, silence proves nothing. */
  downSince(group: string, kind: string, namespace: string | null): Millis | null;
  /** No update of the kind has been missed since this time. 0 in a record made from files. */
  gapFreeSince(group: string, kind: string, namespace: string | null): Millis;
};

export type PodEvent = {
  /** When the write was made, as far as is known. */
  time: Millis;
  /** `updated` only where the slim form changed. */
  type: "listed" | "created" | "updated" | "deleted";
  pod: SlimPod;
  before: SlimPod | null;
  /** The pod's Deployment, StatefulSet, LeaderWorkerSet or the like; never the operator's resource above that. */
  workload: ObjectRef | null;
};

/** Draws conclusions from the record as it is made. It reads no clock and does no I/O, so a replay concludes the same. */
export type Analyzer = {
  /** The view already shows the update. Returns its label if the analyzer can tell; `label` is an earlier one's. */
  update?(update: RecordedUpdate, label?: UpdateLabel): UpdateLabel | undefined;
  pod?(event: Readonly<PodEvent>): void;
  /**
   * A pod ended, or a container was started again. Where the cause is in doubt the call comes a few seconds late, and
   * it comes again, with the same id, whenever more is learnt: the later call replaces the earlier.
   */
  exit?(exit: ExitNews): void;
  /** An Event about a known object arrived or was repeated, or its object became known. The view already shows it. */
  event?(event: Readonly<SlimEvent>): void;
  request?(request: Readonly<ClassifiedRequest>): void;
  /** The writes between two scrapes of the API server's metrics. A resource that had none is left out. */
  estimates?(estimates: WriteEstimate[], webhooks: MutatingWebhook[] | undefined): void;
  /** `view.unwatched` and `view.downSince` may answer differently from now on. */
  coverageChanged?(): void;
  /** A list has ended, so `view.observes` may answer differently from now on. */
  listed?(): void;
  /** About once a second when live; a replay may jump. */
  tick?(now: Millis): void;
  /** The input has ended: conclude whatever was waiting for more. */
  finish?(now: Millis): void;
  /** What changed since the last call, its own state included. Nothing returned is mutated later. */
  conclusions(now: Millis): Iterable<Conclusions>;
};

export type AnalyzerContext = {
  view: ClusterView;
  /** What the analyzer stored under its space before a restart. */
  state: Map<string, Json>;
  /** The same for each of its `otherSpaces`. */
  otherState?: Map<string, Map<string, Json>>;
  /** For an analyzer that `readsPast` and has no state yet, what was recorded without it. */
  past?: PastUpdate[];
  /** False for a capture, whose observations are in order but carry no real times. */
  timed: boolean;
  /** The limit on the size of the store, where there is one. */
  storeBytes?: number;
  /** To be called whenever a budget makes it forget evidence that could still have mattered. */
  overBudget(loss: Loss): void;
};

export type AnalyzerDefinition = {
  space: string;
  otherSpaces?: string[];
  readsPast?: boolean;
  create(context: AnalyzerContext): Analyzer;
};
