import type { Generated } from "kysely";
import type { ExitCause, PodExit } from "@/lib/model/pod-exit";
import type { Millis } from "@/lib/model/time";

/** Unique by (cluster_id, key), so that what is written again replaces itself. Indexed by time, and by object and time. */
type LogRow = {
  id: Generated<number>;
  cluster_id: number;
  key: string;
  time: Millis;
  /** The workload. Null for a pod that has none. */
  object_id: number | null;
  namespace: string;
  pod: string | null;
  body: string;
};

export type PodTables = {
  /** `body` is a RecordedExit, and `amount` its count. */
  pod_exits: LogRow & {
    type: PodExit["type"];
    cause: ExitCause;
    amount: number;
    writer_name: string | null;
    writer_user: string | null;
  };
  /** `body` is a SlimEvent, less what `event-body.ts` leaves out, and `time` its latest repeat. */
  events: LogRow & { first_time: Millis; warning: 0 | 1 };
};
