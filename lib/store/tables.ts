import type { Generated } from "kysely";
import type { RecordingMode } from "@/lib/model/coverage";
import type { RequestCount } from "@/lib/model/request";
import type { Millis } from "@/lib/model/time";
import type { Writer } from "@/lib/model/writer";
import { DAY, HOUR, MINUTE } from "@/lib/util/time";
import type { ConclusionTables } from "./conclusion-tables";
import type { ObjectList } from "./object-list";
import type { PodTables } from "./pod-tables";

// Every integer is a JavaScript number on both engines, sums and counts included. No id is ever used twice.
// Text that came from a cluster has passed through text.ts. Columns noted as "code" are read with codes.ts.

type Flag = 0 | 1;
/** JSON in a text column: jsonb would reorder keys and refuse NUL. */
type JsonText = string;

/** The widths of the buckets in which counts are kept. Each count is in all three. */
export const SPANS = [MINUTE, HOUR, DAY] as const;

/**
 * The `span` of new counts that are not yet merged into the three SPANS. Their bucket is a minute. Several may share a
 * key, and they are negative for deleted or reattributed updates, so readers sum them and skip sums of zero.
 */
export const UNMERGED = 0;

/** `bucket` is the start of the span, a multiple of `span`. Both lead the key. */
type Bucketed = { span: number; bucket: Millis };

/** The columns by which updates are grouped for counting. `listed` updates are never counted. */
type Counted = {
  writer_id: number;
  /** Code. */
  category: number;
  /** Code; 0 where the update is not expected activity. */
  expected: number;
  /** The fields that each of these updates changed; 0 where it changed none. */
  field_set_id: number;
};

export type Tables = ConclusionTables &
  PodTables & {
    /** One row: how many migrations have run. */
    store_format: { version: number };

    /** One row. */
    store: {
      id: number;
      last_update_id: number;
      /** Incremented when retention deletes kinds, writers, fields or field sets, so that recorders drop cached ids. */
      dictionary_epoch: number;
      /** When any recorder last pruned by age. */
      pruned_at: Millis;
    };

    clusters: {
      id: Generated<number>;
      name: string;
      uid: string | null;
      endpoint: string;
      mode: RecordingMode;
      redaction_key: Uint8Array;
      /** Where the kept record begins. Null until the first batch; retention moves it forward. */
      recorded_since: Millis | null;
      /** From when the past states of findings and rollouts are known. Null until a batch of format 2 or later. */
      states_since: Millis | null;
      /** Exits from before this were never recorded, or were deleted for room. */
      exits_since: Generated<Millis | null>;
      /** The time of the last batch. */
      last_heard: Millis | null;
      /** WatchStatus[] */
      watches: JsonText;
      /** SourceStatus[] */
      sources: JsonText;
      /** The token of the recorder that holds the lease, and so may write. */
      lease: string | null;
      /** Incremented regularly by that recorder, to show that it is running. */
      heartbeat: number;
      /** The id of the last batch with news. It tells a retry that it is already stored, and a page to look again. */
      last_batch: string | null;
      /** When a recorder last registered this cluster, by the wall clock. */
      claimed_at: Millis;
      /** The size of this cluster's updates and full versions. */
      history_bytes: number;
    };

    /** `cluster` is a name, which may have no row yet. It is empty for a notice about the store itself. */
    notices: {
      cluster: string;
      topic:
        | "state"
        | "size"
        | "oversize"
        | "volume"
        | "unstored"
        | `damaged-${"objects" | "state" | "rows"}`;
      message: string;
      time: Millis;
    };

    /** `rule` is a MuteRule. */
    mutes: { id: string; rule: JsonText; created_at: Millis };

    kinds: { id: Generated<number>; key: string; api_group: string; kind: string };

    /** Unique by (cluster_id, key); also indexed by (name, namespace), by (namespace, kind_id) and by workload_id. */
    objects: {
      id: Generated<number>;
      cluster_id: number;
      /** `indexable(keyOf(ref))` */
      key: string;
      kind_id: number;
      api_group: string;
      kind: string;
      /** Empty for a cluster-scoped object. */
      namespace: string;
      name: string;
      /** Its latest UID. Null for an object with no updates, known only from requests or as another's workload. */
      uid: string | null;
      /** 1 where its latest update is not a deletion. */
      live: Flag;
      /** The workload that owns it. */
      workload_id: number | null;
    };

    /** One for each UID that an object has had. Indexed by (object_id, id). */
    lives: {
      /** The id of its first update, which retention may have deleted. */
      id: number;
      object_id: number;
      uid: string;
      from_time: Millis;
      /** When it was deleted. */
      to_time: Millis | null;
      /** 1 where its creation was seen. */
      created: Flag;
    };

    /** One row for each distinct Writer, so one field manager may have several. Read a row with `decodeWriter`. */
    writers: {
      id: Generated<number>;
      key: string;
      name: string | null;
      user_name: string | null;
      as_user: string | null;
      confidence: Writer["confidence"];
      subresource: string | null;
      basis: string | null;
    };

    /** One for each kind and path, across clusters. */
    fields: { id: Generated<number>; key: string; kind_id: number; path: string };

    /** Updates tend to change the same few fields together, so counting sets costs one row instead of one a field. */
    field_sets: { id: Generated<number>; key: string };

    /** Keyed by (field_set_id, field_id, writer_id); also indexed by field_id. Each row is one change. */
    field_set_members: {
      field_set_id: number;
      field_id: number;
      /** The change's own writer; 0 where that is the update's. */
      writer_id: number;
    };

    /**
     * Indexed by (time, id), and by (object_id, time, id) with `type` and the columns of Counted. Within one object, time
     * never falls as id rises; across objects it may, by as long as a stop lasted. `listed` ones have a further index.
     */
    updates: Counted & {
      id: number;
      time: Millis;
      /** When it arrived; null where that is `time`. */
      seen_at: Millis | null;
      /** The span in which it was written, where no more is known; otherwise both are null. */
      earliest: Millis | null;
      latest: Millis | null;
      object_id: number;
      /** The row of `lives` that holds the object's UID. */
      life_id: number;
      resource_version: string;
      /** Code. */
      type: number;
      after_gap: Flag;
      /** Read it with `decodeDelta`. Null for `listed` and `created`. */
      delta: Uint8Array | null;
    };

    /** The whole object after some updates, always including an object's oldest. Indexed by (object_id, update_id). */
    versions: { update_id: number; object_id: number; time: Millis; body: Uint8Array };

    /**
     * Counts of exactly the updates that are stored. An update is either in a row of each of the SPANS, or in an UNMERGED
     * row. Indexed by all columns from `span` to `updates`, so that totals are read without the lists.
     */
    update_counts: Bucketed &
      Counted & {
        id: Generated<number>;
        cluster_id: number;
        kind_id: number;
        /** The sum of the counts in `objects`. */
        updates: number;
        objects: ObjectList;
      };

    /** Keyed by (span, bucket, object_id). The object is the workload. */
    pod_counts: Bucketed & { object_id: number; created: number; deleted: number };

    /** Keyed by (span, bucket, object_id, writer_id, outcome). */
    request_counts: Bucketed & {
      object_id: number;
      writer_id: number;
      outcome: RequestCount["outcome"];
      requests: number;
    };

    /** Up to three for each object, writer and outcome, which lead the key. `body` is a RequestCount's sample. */
    request_samples: {
      object_id: number;
      writer_id: number;
      outcome: RequestCount["outcome"];
      slot: number;
      minute: Millis;
      body: JsonText;
    };

    /** Keyed by (to_time, …). */
    estimates: {
      to_time: Millis;
      cluster_id: number;
      api_group: string;
      resource: string;
      from_time: Millis;
      writes: number;
      noops: number;
      conflicts: number;
    };

    /** Writers named by audit for updates that have not arrived yet. Only the recorder reads this table. */
    attributions: {
      cluster_id: number;
      resource_version: string;
      uid: string;
      writer_id: number;
      time: Millis;
    };

    /** Indexed by to_time. */
    gaps: {
      id: Generated<number>;
      cluster_id: number;
      resource: string;
      namespace: string | null;
      from_time: Millis;
      to_time: Millis;
      reason: string;
      /** 0 where the watch caught up on every version afterwards. */
      missed: Flag;
    };

    /** The recorder's saved state. `entry` is [original key, value]; the first is null if `key` is the original. */
    recorder_state: {
      cluster_id: number;
      space: string;
      key: string;
      entry: JsonText;
      /** By the wall clock. Null for an entry that must not be dropped to make room. */
      saved_at: Millis | null;
    };
  };
