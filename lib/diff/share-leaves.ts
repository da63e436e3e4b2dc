import type { Json, JsonObject } from "@/lib/model/json";
import { MAX_DEPTH, put } from "./values";

const EMPTY: JsonObject = Object.freeze({});
/** Maps that hold only empty ones, by their keys. */
const twigs = new Map<string, JsonObject>();
const MAX_TWIGS = 2000;
const LONGEST_NAME = 500;

/**
 * Has a newly parsed value share its empty maps, and its maps of nothing but those, with every other. The field sets of
 * managedFields consist of little else, and would otherwise be more than half of what an object takes in memory.
 */
export function shareLeaves<Value extends Json>(value: Value, depth = 0): Value {
  if (typeof value !== "object" || value === null || depth > MAX_DEPTH) return value;
  if (Array.isArray(value)) {
    for (const item of value) shareLeaves(item, depth + 1);
    return value;
  }
  let name: string | undefined = "";
  for (const key in value) {
    const member = value[key] as Json;
    const shared = shareLeaves(member, depth + 1);
    if (shared !== member) put(value, key, shared);
    name = shared === EMPTY && name !== undefined ? `${name}${key.length}:${key}` : undefined;
  }
  if (name === "") return EMPTY as Value;
  return name === undefined || name.length > LONGEST_NAME ? value : (twigNamed(name, value) as Value);
}

function twigNamed(name: string, twig: JsonObject): JsonObject {
  const known = twigs.get(name);
  if (known) return known;
  if (twigs.size >= MAX_TWIGS) twigs.clear();
  twigs.set(name, twig);
  return twig;
}
