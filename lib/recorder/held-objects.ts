import { groupOf, type KubeObject, ownerOf } from "@/lib/model/kube-object";
import { keyOf, type ObjectRef, withKey } from "@/lib/model/object-ref";
import type { SlimPod } from "@/lib/model/pod";
import { isScalerKind, targetOf } from "@/lib/readiness/scalers";
import { compactHeapSooner } from "@/lib/sources/heap";
import { type Body, BodyCache } from "./body-cache";
import { MultiMap } from "./multi-map";

export type Owner = NonNullable<SlimPod["owner"]>;

/** What is known of a live object without reading its body. */
export type Held = {
  readonly ref: ObjectRef;
  readonly uid: string;
  resourceVersion: string;
  owner: Owner | null;
  /** For an autoscaler, the key of what it scales. */
  target: string | null;
  readonly body: Body;
};

/** From this many objects on, memory matters more than speed. */
const LARGE_CLUSTER = 20_000;

function scaleKey({ kind, namespace, name }: Pick<ObjectRef, "kind" | "namespace" | "name">): string {
  return `${kind}/${namespace}/${name}`;
}

function kindKeys({ group, kind, namespace }: ObjectRef): string[] {
  return [`${group}/${kind}`, `${group}/${kind}/${namespace}`];
}

/** The latest version of every live object, with the indexes that the judges ask by. */
export class HeldObjects {
  readonly bodies = new BodyCache();
  private readonly byKey = new Map<string, Held>();
  private readonly uids = new Map<string, Held>();
  private readonly byKind = new MultiMap<Held>();
  private readonly byOwner = new MultiMap<Held>();
  private readonly byTarget = new MultiMap<Held>();

  get(ref: Omit<ObjectRef, "cluster">): Held | undefined {
    return this.byKey.get(keyOf(ref));
  }

  /** What is held under an object's name. Most often its UID leads there, which spares building a key. */
  under({ apiVersion, kind, metadata: { uid, namespace, name } }: KubeObject): Held | undefined {
    const group = groupOf(apiVersion);
    const held = this.uids.get(uid ?? "");
    const isSame = held?.ref.name === name && held.ref.kind === kind && held.ref.group === group;
    return isSame && held.ref.namespace === (namespace || null)
      ? held
      : this.get({ group, kind, namespace: namespace || null, name });
  }

  byUid(uid: string): Held | undefined {
    return this.uids.get(uid);
  }

  ofKind(group: string, kind: string, namespace?: string | null): ReadonlySet<Held> {
    return this.byKind.get(namespace ? `${group}/${kind}/${namespace}` : `${group}/${kind}`);
  }

  childrenOf(uid: string): KubeObject[] {
    return this.readAll(this.byOwner.get(uid));
  }

  scalersOf(ref: ObjectRef): KubeObject[] {
    return this.readAll(this.byTarget.get(scaleKey(ref)));
  }

  read(held: Held): KubeObject {
    return this.bodies.read(held.body);
  }

  add(ref: ObjectRef, object: KubeObject): Held {
    const uid = object.metadata.uid ?? "";
    const held: Held = {
      ref: withKey(ref),
      uid,
      resourceVersion: "",
      owner: null,
      target: null,
      body: this.bodies.hold(object),
    };
    this.byKey.set(keyOf(ref), held);
    if (this.byKey.size === LARGE_CLUSTER) compactHeapSooner();
    if (uid) this.uids.set(uid, held);
    for (const key of kindKeys(ref)) this.byKind.add(key, held);
    this.describe(held, object);
    return held;
  }

  replace(held: Held, object: KubeObject, seen: KubeObject): void {
    this.bodies.replace(held.body, object, seen);
    this.describe(held, object);
  }

  remove(held: Held): void {
    this.byKey.delete(keyOf(held.ref));
    this.uids.delete(held.uid);
    for (const key of kindKeys(held.ref)) this.byKind.delete(key, held);
    if (held.owner) this.byOwner.delete(held.owner.uid, held);
    if (held.target) this.byTarget.delete(held.target, held);
    this.bodies.release(held.body);
  }

  private readAll(all: ReadonlySet<Held>): KubeObject[] {
    return Array.from(all, (held) => this.read(held));
  }

  private describe(held: Held, object: KubeObject): void {
    held.resourceVersion = object.metadata.resourceVersion ?? "";

    const owner = ownerOf(object);
    if (owner?.uid !== held.owner?.uid) {
      if (held.owner) this.byOwner.delete(held.owner.uid, held);
      if (owner) this.byOwner.add(owner.uid, held);
      held.owner = owner
        ? { group: groupOf(owner.apiVersion), kind: owner.kind, name: owner.name, uid: owner.uid }
        : null;
    }

    const target = isScalerKind(held.ref.group, held.ref.kind) ? scaleKey(targetOf(object)) : null;
    if (target !== held.target) {
      if (held.target) this.byTarget.delete(held.target, held);
      if (target) this.byTarget.add(target, held);
      held.target = target;
    }
  }
}
