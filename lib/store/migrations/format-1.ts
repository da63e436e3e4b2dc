import type { Dialect } from "./dialect";

/** The first format. tables.ts says what the columns mean. */
export function format1({ serial, id, bytes, clustered, thenId }: Dialect): string[] {
  const bucketed = "span integer not null, bucket bigint not null";
  const counted = `writer_id bigint not null, category smallint not null, expected smallint not null,
    field_set_id bigint not null`;
  const countedKey = "writer_id, category, expected, field_set_id";

  return [
    `create table store (id ${id}, last_update_id bigint not null, dictionary_epoch bigint not null,
      pruned_at bigint not null)`,
    "insert into store values (1, 0, 0, 0)",

    `create table clusters (id ${serial}, name text not null unique, uid text, endpoint text not null,
      mode text not null, redaction_key ${bytes} not null, recorded_since bigint, last_heard bigint,
      watches text not null, sources text not null, lease text, heartbeat bigint not null, last_batch text,
      claimed_at bigint not null, history_bytes bigint not null)`,
    `create table notices (cluster text not null, topic text not null, message text not null,
      time bigint not null, primary key (cluster, topic))`,
    "create table mutes (id text primary key, rule text not null, created_at bigint not null)",

    `create table kinds (id ${serial}, key text not null unique, api_group text not null, kind text not null)`,
    `create table objects (id ${serial}, cluster_id bigint not null, key text not null, kind_id bigint not null,
      api_group text not null, kind text not null, namespace text not null, name text not null, uid text,
      live smallint not null, workload_id bigint, unique (cluster_id, key))`,
    "create index objects_by_name on objects (name, namespace)",
    "create index objects_by_namespace on objects (namespace, kind_id)",
    "create index objects_by_workload on objects (workload_id) where workload_id is not null",
    `create table lives (id ${id}, object_id bigint not null, uid text not null, from_time bigint not null,
      to_time bigint, created smallint not null)`,
    `create index lives_by_object on lives (object_id${thenId})`,

    `create table writers (id ${serial}, key text not null unique, name text, user_name text, as_user text,
      confidence text not null, subresource text, basis text)`,
    `create table fields (id ${serial}, key text not null unique, kind_id bigint not null, path text not null)`,
    `create table field_sets (id ${serial}, key text not null unique)`,
    `create table field_set_members (field_set_id bigint not null, field_id bigint not null,
      writer_id bigint not null, primary key (field_set_id, field_id, writer_id)) ${clustered}`,
    "create index field_set_members_by_field on field_set_members (field_id)",

    `create table updates (id ${id}, time bigint not null, object_id bigint not null, life_id bigint not null,
      ${counted}, type smallint not null, after_gap smallint not null, resource_version text not null,
      delta ${bytes})`,
    `create index updates_by_time on updates (time${thenId})`,
    `create index updates_by_object on updates (object_id, time, id, type, ${countedKey})`,
    "create index listed_updates on updates (time, id, writer_id, object_id) where type = 1",
    `create table versions (update_id ${id}, object_id bigint not null, time bigint not null,
      body ${bytes} not null)`,
    "create index versions_by_object on versions (object_id, update_id)",

    `create table update_counts (id ${serial}, ${bucketed}, cluster_id bigint not null, kind_id bigint not null,
      ${counted}, updates integer not null, objects ${bytes} not null)`,
    `create index update_counts_by_bucket on update_counts (span, bucket, cluster_id, kind_id, ${countedKey},
      updates)`,
    "create index loose_counts on update_counts (cluster_id) where span = 0",
    "create index used_field_sets on update_counts (field_set_id) where span = 86400000",
    `create table pod_counts (${bucketed}, object_id bigint not null, created integer not null,
      deleted integer not null, primary key (span, bucket, object_id)) ${clustered}`,
    `create table request_counts (${bucketed}, object_id bigint not null, writer_id bigint not null,
      outcome text not null, requests integer not null,
      primary key (span, bucket, object_id, writer_id, outcome)) ${clustered}`,
    // These are empty between transactions. They find the counts that a correction has brought to zero.
    "create index emptied_pod_counts on pod_counts (created) where created <= 0 and deleted <= 0",
    "create index emptied_request_counts on request_counts (requests) where requests <= 0",

    `create table request_samples (object_id bigint not null, writer_id bigint not null, outcome text not null,
      slot smallint not null, minute bigint not null, body text not null,
      primary key (object_id, writer_id, outcome, slot))`,
    "create index request_samples_by_time on request_samples (minute)",
    `create table estimates (to_time bigint not null, cluster_id bigint not null, api_group text not null,
      resource text not null, from_time bigint not null, writes double precision not null,
      noops double precision not null, conflicts double precision not null,
      primary key (to_time, cluster_id, api_group, resource)) ${clustered}`,
    `create table attributions (cluster_id bigint not null, resource_version text not null, uid text not null,
      writer_id bigint not null, time bigint not null,
      primary key (cluster_id, resource_version, uid)) ${clustered}`,
    "create index attributions_by_time on attributions (time)",

    `create table gaps (id ${serial}, cluster_id bigint not null, resource text not null, namespace text,
      from_time bigint not null, to_time bigint not null, reason text not null)`,
    "create index gaps_by_time on gaps (to_time)",
    `create table findings (id ${serial}, public_id text not null, cluster_id bigint not null,
      object_id bigint not null, type text not null, severity text not null, state text not null,
      harm double precision not null, first_seen bigint not null, last_seen bigint not null, incident_id text,
      body text not null, unique (public_id, cluster_id))`,
    `create index findings_by_state on findings (state, last_seen, first_seen, harm, type, severity, cluster_id,
      object_id)`,
    "create index findings_by_object on findings (object_id)",
    `create table rollouts (object_id ${id}, state text not null, body text not null)`,
    `create table services (object_id ${id}, body text not null)`,
    `create table runs (id ${serial}, public_id text not null, cluster_id bigint not null,
      object_id bigint not null, started_at bigint not null, ended_at bigint, body text not null,
      unique (public_id, cluster_id))`,
    "create index runs_by_object on runs (object_id, started_at)",
    "create index runs_by_time on runs (started_at)",

    `create table recorder_state (cluster_id bigint not null, space text not null, key text not null,
      entry text not null, primary key (cluster_id, space, key))`,
  ];
}
