import { hash } from "node:crypto";
import { keyOf, type ObjectRef } from "@/lib/model/object-ref";

/** Sixteen hex digits that stand for the parts, the same in every run. */
export function digest(...parts: string[]): string {
  return hash("sha256", JSON.stringify(parts)).slice(0, 16);
}

/**
 * A finding's id. The subject tells it from the object's other findings, and should name what a later
 * insight cannot change: a loop's field, but neither its writers nor its type.
 */
export function findingId(object: ObjectRef, ...subject: string[]): string {
  return digest(object.cluster, keyOf(object), ...subject);
}
