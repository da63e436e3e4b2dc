import { readStatus } from "@/lib/kube/documents";
import { unpack, whyNotKubeObject } from "@/lib/kube/read-objects";
import type { Json } from "@/lib/model/json";
import { isKubeObject, type KubeObject } from "@/lib/model/kube-object";
import type { Millis } from "@/lib/model/time";
import type { FileDocument } from "@/lib/util/files/read-documents";
import { isJsonObject, stringAt } from "@/lib/util/json";

/** A watch event, or a bare object taken as one. A bookmark has no object, but its time shows that the watch was up. */
export type CaptureEvent = { type: string; object?: KubeObject; time?: Millis };
type Entry = CaptureEvent | { problem: string };

const RFC_3339 = /^\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:?\d\d)$/i;

/** Reads what kubectl prints: a watch, with or without its events, or a list of objects. */
export function* captureEntries(document: FileDocument): Generator<Entry> {
  if ("error" in document) yield { problem: document.error };
  else for (const value of unpack(document.value)) yield* entryOf(value);
}

function entryOf(value: Json): Entry[] {
  if (isKubeObject(value)) return [{ type: "MODIFIED", object: value }];
  const type = stringAt(value, "type");
  const { object: body, time: stamp = null } = isJsonObject(value) ? value : {};
  if (type === undefined || body === undefined) return [{ problem: whyNotKubeObject(value) }];
  const time = stamp === null ? undefined : parseTime(stamp);
  if (Number.isNaN(time)) return [{ problem: 'its "time" must be like 2026-01-31T12:00:00Z, with a zone' }];
  if (type === "BOOKMARK") return [{ type, time }];
  if (type === "ERROR")
    return [{ problem: `the watch ended with an error: ${readStatus(body).message ?? "no reason given"}` }];
  return Array.from(unpack(body), (object) =>
    isKubeObject(object) ? { type, object, time } : { problem: whyNotKubeObject(object) },
  );
}

function parseTime(stamp: Json): Millis {
  return typeof stamp === "string" && RFC_3339.test(stamp) ? Date.parse(stamp) : Number.NaN;
}
