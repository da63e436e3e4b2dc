import { configReferencesOf } from "@/lib/kinds/common/config-references";
import { isScalerKind, targetOf } from "@/lib/kinds/common/scalers";
import type { KubeObject } from "@/lib/model/kube-object";
import type { ObjectRef } from "@/lib/model/object-ref";
import type { SlimPod } from "@/lib/model/pod";
import { compareVersions, ownerOf, ownerRefOf } from "@/lib/util/kube-object";
import { MultiMap } from "@/lib/util/multi-map";
import { keyOf } from "@/lib/util/object-ref";
import { type Body, BodyCache } from "./body-cache";

export type OwnerRef = NonNullable<SlimPod["owner"]>;

/** What is known of a live object without reading its body. */
export type CachedObject = {
  readonly ref: ObjectRef;
  readonly uid: string;
  resourceVersion: string;
  owner: OwnerRef | null;
  /** For an autoscaler, the key of what it scales. */
  target: string | null;
  /** The keys of the ConfigMaps that it refers to, as of this generation. */
  configMaps: string[];
  generation: number | null;
  /** Its body is still the one from the store, which another release or other flags may have redacted. */
  isRestored: boolean;
  readonly body: Body;
};

const NONE: string[] = [];

function scaleKey({ kind, namespace, name }: Pick<ObjectRef, "kind" | "namespace" | "name">): string {
  return `${kind}/${namespace}/${name}`;
}

/** The latest version of every live object, with the indexes that analyzers look objects up by. */
export class ObjectCache {
  readonly bodies = new BodyCache();
  private readonly byKey = new Map<string, CachedObject>();
  private readonly uids = new Map<string, CachedObject>();
  /** By `group/kind`, and then by namespace. */
  private readonly byKind = new Map<string, MultiMap<CachedObject>>();
  private readonly byOwner = new MultiMap<CachedObject>();
  private readonly byTarget = new MultiMap<CachedObject>();
  private readonly byConfigMap = new MultiMap<CachedObject>();

  get(ref: Omit<ObjectRef, "cluster">): CachedObject | undefined {
    return this.byKey.get(keyOf(ref));
  }

  byUid(uid: string): CachedObject | undefined {
    return this.uids.get(uid);
  }

  ofKind(group: string, kind: string, namespace?: string | null): CachedObject[] {
    const all = this.byKind.get(`${group}/${kind}`);
    return (namespace ? all?.get(namespace) : all?.all()) ?? [];
  }

  childrenOf(uid: string, latest = Number.POSITIVE_INFINITY): KubeObject[] {
    const all = this.byOwner.get(uid);
    if (all.length > latest) all.sort((a, b) => compareVersions(a.resourceVersion, b.resourceVersion));
    return all.slice(-latest).map((cached) => this.read(cached));
  }

  scalersOf(ref: ObjectRef): KubeObject[] {
    return this.byTarget.get(scaleKey(ref)).map((cached) => this.read(cached));
  }

  isReferenced(configMapKey: string): boolean {
    return this.byConfigMap.has(configMapKey);
  }

  referencedConfigMaps(): string[] {
    return this.byConfigMap.keys();
  }

  read(cached: CachedObject): KubeObject {
    return this.bodies.read(cached.body);
  }

  add(ref: ObjectRef, object: KubeObject): CachedObject {
    const uid = object.metadata.uid ?? "";
    const cached: CachedObject = {
      ref,
      uid,
      resourceVersion: "",
      owner: null,
      target: null,
      configMaps: NONE,
      generation: null,
      isRestored: false,
      body: this.bodies.hold(object),
    };
    this.byKey.set(keyOf(ref), cached);
    if (uid) this.uids.set(uid, cached);
    this.namespacesOf(ref).add(ref.namespace ?? "", cached);
    this.index(cached, object);
    return cached;
  }

  replace(cached: CachedObject, object: KubeObject, seen: KubeObject): void {
    this.bodies.replace(cached.body, object, seen);
    cached.isRestored = false;
    this.index(cached, object);
  }

  remove(cached: CachedObject): void {
    this.byKey.delete(keyOf(cached.ref));
    this.uids.delete(cached.uid);
    this.namespacesOf(cached.ref).delete(cached.ref.namespace ?? "", cached);
    if (cached.owner) this.byOwner.delete(cached.owner.uid, cached);
    if (cached.target) this.byTarget.delete(cached.target, cached);
    for (const key of cached.configMaps) this.byConfigMap.delete(key, cached);
    this.bodies.release(cached.body);
  }

  private namespacesOf({ group, kind }: ObjectRef): MultiMap<CachedObject> {
    const namespaces = this.byKind.get(`${group}/${kind}`) ?? new MultiMap<CachedObject>();
    this.byKind.set(`${group}/${kind}`, namespaces);
    return namespaces;
  }

  private index(cached: CachedObject, object: KubeObject): void {
    cached.resourceVersion = object.metadata.resourceVersion ?? "";

    const owner = ownerOf(object);
    if (owner?.uid !== cached.owner?.uid) {
      if (cached.owner) this.byOwner.delete(cached.owner.uid, cached);
      cached.owner = owner ? ownerRefOf(owner) : null;
      if (cached.owner) this.byOwner.add(cached.owner.uid, cached);
    }

    const target = isScalerKind(cached.ref.group, cached.ref.kind) ? scaleKey(targetOf(object)) : null;
    if (target !== cached.target) {
      if (cached.target) this.byTarget.delete(cached.target, cached);
      if (target) this.byTarget.add(target, cached);
      cached.target = target;
    }

    const { generation = null } = object.metadata;
    if (generation === null || generation !== cached.generation) this.indexConfigMaps(cached, object);
    cached.generation = generation;
  }

  private indexConfigMaps(cached: CachedObject, object: KubeObject): void {
    const { namespace } = cached.ref;
    const keys = (namespace ? configReferencesOf(object) : [])
      .filter(({ kind, name }) => kind === "ConfigMap" && !name.includes("/"))
      .map(({ kind, name }) => keyOf({ group: "", kind, namespace, name }));
    for (const key of cached.configMaps) this.byConfigMap.delete(key, cached);
    for (const key of keys) this.byConfigMap.add(key, cached);
    cached.configMaps = keys.length > 0 ? keys : NONE;
  }
}
