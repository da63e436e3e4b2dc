import type { Action } from "./action";
import type { Gap, SourceStatus, WatchStatus } from "./coverage";
import type { RecordedFinding } from "./finding";
import type { Json } from "./json";
import type { KubeObject } from "./kube-object";
import type { ObjectRef } from "./object-ref";
import type { RecordedExit } from "./pod-exit";
import type { RequestCount, WriteEstimate } from "./request";
import type { RolloutRun, RolloutStatus, ServiceBackends } from "./rollout";
import type { SlimEvent } from "./slim-event";
import type { Millis } from "./time";
import type { Expected, PastUpdate, RecordedUpdate } from "./update";
import type { Writer } from "./writer";

/** A piece of the recorder's state that must survive a restart. A null value deletes it. */
export type StateEntry = {
  space: string;
  key: string;
  value: Json;
  /** Its owner can do without it, so the store may drop it to make room. */
  expendable?: boolean;
};

/** Pods of one workload in one minute. Counts add up across batches. */
export type PodCount = { minute: Millis; workload: ObjectRef; created: number; deleted: number };

/** Who made a version, from audit. It may be stored before or after the update that it describes. */
export type Attribution = {
  time: Millis;
  object: ObjectRef;
  uid: string;
  resourceVersion: string;
  writer: Writer;
};

/** The label that a stored update should have had. */
export type LateLabel = {
  time: Millis;
  object: ObjectRef;
  resourceVersion: string;
  expected: Expected | null;
};

/** What one transaction stores. Findings, runs, rollouts and services replace those stored before. */
export type Batch = {
  /** The recorder's clock when the batch closed. */
  time: Millis;
  updates: RecordedUpdate[];
  attributions: Attribution[];
  labels: LateLabel[];
  state: StateEntry[];
  podCounts: PodCount[];
  /** Exits and Events replace those of the same id. */
  exits: RecordedExit[];
  events: SlimEvent[];
  gaps: Gap[];
  /** Null where they did not change. */
  watches: WatchStatus[] | null;
  sources: SourceStatus[];
  findings: RecordedFinding[];
  /** Ids of findings that turned out to be part of another. */
  withdrawnFindings: string[];
  /** A null value means that the object is gone. */
  rollouts: { object: ObjectRef; value: RolloutStatus | null }[];
  services: { object: ObjectRef; value: ServiceBackends | null }[];
  runs: RolloutRun[];
  /** Each replaces the one of the same id. */
  actions: Action[];
  /** Ids of actions that turned out to be turns of a loop. */
  withdrawnActions: string[];
  requests: RequestCount[];
  estimates: WriteEstimate[];
};

/** What an analyzer, or another part of the recorder, contributes to a batch. */
export type Conclusions = Partial<Omit<Batch, "time" | "updates" | "watches" | "sources" | "estimates">>;

/** An object that is not deleted, and whose latest version cannot be read. */
export type DamagedObject = Omit<ObjectRef, "cluster"> & { uid: string };

/** The right to write one cluster's record: the store, as the recorder sees it. */
export type Recording = {
  readonly cluster: string;
  /** Keys the fingerprints that replace credentials. */
  readonly redactionKey: Uint8Array;
  /** The latest version of every object that is not deleted. */
  liveObjects(onDamage?: (object: DamagedObject) => void): AsyncIterable<KubeObject>;
  /** The latest stored updates that somebody meant to make, oldest first. */
  pastUpdates?(): Promise<PastUpdate[]>;
  /** Damaged entries are left out. */
  state(space: string, onDamage?: () => void): Promise<Map<string, Json>>;
  /**
   * Stores all of the batch or none. After `store-unavailable` the same batch is offered again, and is stored
   * once even if the first try did commit. After `lease-lost` the recording is void.
   */
  write(batch: Batch): Promise<void>;
  /** The bytes that the store's volume allows one batch at present. It is asked for each observation. */
  batchRoom?(): number;
  /** Tells users of something that was left out of the record, and that no gap stands for. */
  noteLoss?(message: string): Promise<void>;
};
