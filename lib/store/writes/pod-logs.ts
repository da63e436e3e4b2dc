import type { Batch } from "@/lib/model/batch";
import { encodeEvent } from "@/lib/store/event-body";
import { indexable, storable } from "@/lib/store/text";
import { keyOf } from "@/lib/util/object-ref";
import type { PendingWrite, WriteContext } from "./context";
import { insertInto, lastOfEach } from "./rows";

const PLACE = ["time", "object_id", "namespace", "pod"] as const;
const EXIT = [...PLACE, "type", "cause", "amount", "writer_name", "writer_user", "body"] as const;
const EVENT = [...PLACE, "first_time", "warning", "body"] as const;

const upsertExits = insertInto("pod_exits", ["cluster_id", "key", ...EXIT], {
  key: ["cluster_id", "key"],
  replace: [...EXIT],
});
const upsertEvents = insertInto("events", ["cluster_id", "key", ...EVENT], {
  key: ["cluster_id", "key"],
  replace: [...EVENT],
});

export function writeExits(context: WriteContext, { exits }: Batch): PendingWrite {
  const asked = lastOfEach(exits, ({ id }) => id).map((exit) => ({
    exit,
    workload: exit.workload && context.object(exit.workload),
  }));
  return () =>
    upsertExits(
      context.transaction,
      asked.map(({ exit, workload }) => [
        context.clusterId,
        indexable(exit.id),
        Math.floor(exit.time),
        workload?.id ?? null,
        indexable(exit.namespace),
        indexable(exit.pod),
        exit.type,
        exit.cause,
        exit.count,
        exit.by?.name ? storable(exit.by.name) : null,
        exit.by?.user ? storable(exit.by.user) : null,
        JSON.stringify(exit),
      ]),
    );
}

export function writeEvents(context: WriteContext, { events }: Batch): PendingWrite {
  const asked = lastOfEach(events, ({ id }) => id).map((event) => ({
    event,
    // A pod with no workload gets no row among the objects, where it would show as one with no history.
    workload: event.workload && event.workload.kind !== "Pod" ? context.object(event.workload) : null,
  }));
  return () =>
    upsertEvents(
      context.transaction,
      asked.map(({ event, workload }) => {
        const columns = {
          key: indexable(event.id),
          time: Math.floor(event.lastAt),
          first_time: Math.floor(event.firstAt),
          warning: event.warning ? 1 : 0,
          cluster: workload?.ref.cluster ?? "",
          workload: workload && indexable(keyOf(workload.ref)),
        };
        return [
          context.clusterId,
          columns.key,
          columns.time,
          workload?.id ?? null,
          indexable(event.object.namespace ?? ""),
          event.object.kind === "Pod" ? indexable(event.object.name) : null,
          columns.first_time,
          columns.warning,
          encodeEvent(event, columns),
        ];
      }),
    );
}
