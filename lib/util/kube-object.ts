import type { KubeObject, OwnerReference } from "@/lib/model/kube-object";

/** "apps" for "apps/v1", and "" for the core group. */
export function groupOf(apiVersion: string): string {
  const slash = apiVersion.indexOf("/");
  return slash < 0 ? "" : apiVersion.slice(0, slash);
}

/** The controlling owner, or else the first one. */
export function ownerOf(object: KubeObject): OwnerReference | undefined {
  const owners = object.metadata.ownerReferences;
  return owners?.find((owner) => owner.controller) ?? owners?.[0];
}

export function ownerRefOf({ apiVersion, kind, name, uid }: OwnerReference) {
  return { group: groupOf(apiVersion), kind, name, uid };
}

/** Orders two versions of one object. Where they are not numbers, as an aggregated API may have it, neither is older. */
export function isOlderVersion(version: string, other: string): boolean {
  const isLess = version.length === other.length ? version < other : version.length < other.length;
  return isLess && /^\d+$/.test(version) && /^\d+$/.test(other);
}

/** For sorting resourceVersions, oldest first. */
export function compareVersions(a: string, b: string): number {
  return isOlderVersion(a, b) ? -1 : isOlderVersion(b, a) ? 1 : 0;
}
