import { z } from "zod";

export const Resource = z.object({
  group: z.string(),
  version: z.string(),
  kind: z.string(),
  plural: z.string(),
  namespaced: z.boolean(),
});
export type Resource = z.infer<typeof Resource>;

/** What one watch covers. A null namespace is the whole cluster. */
export const WatchScope = z.object({ resource: Resource, namespace: z.string().nullable() });
export type WatchScope = z.infer<typeof WatchScope>;

/** "deployments.apps", or "services" in the core group. */
export function resourceName(resource: Pick<Resource, "group" | "plural">): string {
  return resource.group ? `${resource.plural}.${resource.group}` : resource.plural;
}

/** The recorder asks with each event, and a key that is built anew must be hashed anew. */
const scopeKeys = new WeakMap<WatchScope, string>();

export function scopeKey(scope: WatchScope): string {
  const known = scopeKeys.get(scope);
  if (known) return known;
  const key = `${resourceName(scope.resource)}/${scope.namespace ?? ""}`;
  scopeKeys.set(scope, key);
  return key;
}
