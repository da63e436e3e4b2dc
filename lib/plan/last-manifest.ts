import { gunzipSync } from "node:zlib";
import { nodeBelow } from "@/lib/attribution/owners";
import { entriesOf } from "@/lib/diff/managed-fields";
import { childAt, type Segment } from "@/lib/diff/path";
import type { Maybe } from "@/lib/diff/values";
import { unpack } from "@/lib/kube/read-objects";
import type { Json } from "@/lib/model/json";
import type { KubeObject } from "@/lib/model/kube-object";
import { YamlSplitter } from "@/lib/util/files/yaml-splitter";
import { isJsonObject, stringAt, tryParseJson } from "@/lib/util/json";
import { groupOf } from "@/lib/util/kube-object";
import { type Applier, clientSideEntries, LAST_APPLIED } from "./applier";
import type { PlannedCluster } from "./cluster";

/** What the applier sent the last time. `fromOwnership`: it is pieced together from managedFields. */
export type LastManifest = { manifest: Maybe; fromOwnership: boolean };

const SECRET = { group: "", kind: "Secret" };
const MAX_RELEASE_BYTES = 64 * 2 ** 20;

export async function lastManifestOf(
  live: KubeObject,
  { manager, way }: Applier,
  cluster: PlannedCluster,
): Promise<LastManifest> {
  if (way === "client-side") {
    const manifest = tryParseJson(stringAt(live, "metadata", "annotations", LAST_APPLIED) ?? "");
    return { manifest, fromOwnership: false };
  }
  const released = way === "release" ? await fromRelease(live, cluster) : undefined;
  if (released) return { manifest: released, fromOwnership: false };

  const inherited = way === "migrating" ? clientSideEntries(live) : [];
  const entries = entriesOf(live);
  const own = entries.filter((entry) => entry.manager === manager || inherited.includes(entry));
  const others = way === "migrating" ? entries.filter((entry) => !own.includes(entry)) : [];
  const fieldsOf = (some: typeof own) => some.map((entry) => entry.fieldsV1);
  return { manifest: ownedPart(live, fieldsOf(own), fieldsOf(others)), fromOwnership: true };
}

/** The part of a value that the `own` field sets hold, less the fields that `others` hold too. */
function ownedPart(value: Json, own: Maybe[], others: Maybe[]): Maybe {
  if (own.length === 0) return undefined;
  const isLeaf = own.every((node) => Object.keys(node ?? {}).every((key) => key === "."));
  if (isLeaf || typeof value !== "object" || value === null) return others.length > 0 ? undefined : value;
  const partAt = (segment: Segment) => {
    const child = childAt(value, segment) ?? null;
    const below = (nodes: Maybe[]) => nodes.flatMap((node) => nodeBelow(node, segment, child) ?? []);
    return ownedPart(child, below(own), below(others));
  };
  if (Array.isArray(value))
    return value.map((_, index) => partAt(index)).filter((part) => part !== undefined);
  const parts = Object.keys(value).map((key) => [key, partAt(key)] as const);
  return Object.fromEntries(parts.filter(([, part]) => part !== undefined));
}

/** The object as Helm's deployed release has it. Undefined where that cannot be read. */
async function fromRelease(live: KubeObject, cluster: PlannedCluster): Promise<Maybe> {
  const name = stringAt(live, "metadata", "annotations", "meta.helm.sh/release-name");
  const namespace = stringAt(live, "metadata", "annotations", "meta.helm.sh/release-namespace");
  if (!name || !namespace || !/^[a-z0-9]([a-z0-9.-]{0,61}[a-z0-9])?$/.test(name)) return undefined;
  const labelSelector = `owner=helm,status=deployed,name=${name}`;
  const versionOf = (secret: KubeObject) => Number(stringAt(secret, "metadata", "labels", "version"));
  const secrets = (await cluster.list({ kind: SECRET, namespace, labelSelector })) ?? [];
  const latest = secrets.toSorted((a, b) => versionOf(a) - versionOf(b)).at(-1);
  return (latest ? manifestsIn(latest) : []).find(
    (manifest) =>
      stringAt(manifest, "kind") === live.kind &&
      groupOf(stringAt(manifest, "apiVersion") ?? "") === groupOf(live.apiVersion) &&
      stringAt(manifest, "metadata", "name") === live.metadata.name &&
      (!live.metadata.namespace ||
        (stringAt(manifest, "metadata", "namespace") || namespace) === live.metadata.namespace),
  );
}

const releases = new WeakMap<KubeObject, Json[]>();

function manifestsIn(secret: KubeObject): Json[] {
  const manifests = releases.get(secret) ?? decodeRelease(stringAt(secret, "data", "release") ?? "");
  releases.set(secret, manifests);
  return manifests;
}

/** Helm gzips its release and encodes it in base64, and the Secret encodes that again. */
function decodeRelease(data: string): Json[] {
  try {
    const packed = Buffer.from(Buffer.from(data, "base64").toString(), "base64");
    const release = tryParseJson(gunzipSync(packed, { maxOutputLength: MAX_RELEASE_BYTES }).toString());
    const splitter = new YamlSplitter("the Helm release");
    const documents = [...splitter.push(stringAt(release, "manifest") ?? ""), ...splitter.end()];
    return documents
      .flatMap((document) => ("value" in document ? [...unpack(document.value)] : []))
      .filter(isJsonObject);
  } catch {
    return [];
  }
}
