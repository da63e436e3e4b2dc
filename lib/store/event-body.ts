import { isEqual } from "@/lib/diff/values";
import type { SlimEvent } from "@/lib/model/slim-event";
import type { Millis } from "@/lib/model/time";
import { refOfKey } from "@/lib/util/object-ref";

// A busy cluster stores many Events, and half of each body would repeat its columns or hold a default.

/** `workload` is the key of its row's object. */
export type EventColumns = {
  key: string;
  time: Millis;
  first_time: Millis;
  warning: number;
  cluster: string;
  workload: string | null;
};

export type EventBody = Pick<SlimEvent, "object" | "reason" | "message" | "source"> & Partial<SlimEvent>;

function impliedBy({ key, time, first_time, warning, cluster, workload }: EventColumns) {
  return {
    id: key,
    workload: workload === null ? null : refOfKey(cluster, workload),
    container: null,
    warning: warning === 1,
    related: null,
    count: 1,
    firstAt: first_time,
    lastAt: time,
  } satisfies Partial<SlimEvent>;
}

export function encodeEvent(event: SlimEvent, columns: EventColumns): string {
  const implied: Partial<SlimEvent> = impliedBy(columns);
  const fields = Object.keys(event) as (keyof SlimEvent)[];
  const own = fields.filter((field) => !isEqual(event[field], implied[field]));
  return JSON.stringify(Object.fromEntries(own.map((field) => [field, event[field]])));
}

export function decodeEvent(body: EventBody, columns: EventColumns): SlimEvent {
  return { ...impliedBy(columns), ...body };
}
