import { LRUCache } from "lru-cache";
import { isEqual } from "@/lib/diff/values";
import type { SlimPod } from "@/lib/model/pod";
import type { Labels } from "@/lib/pods/labels";
import { MultiMap } from "@/lib/util/multi-map";
import { dictionaryOf, packText, unpackText } from "./packed-json";

const MAX_OPEN_PODS = 20_000;
/** A larger family is seldom quiet, and would take too long to inflate for the sake of one pod. */
const LARGEST_PACKED = 200;

/** The pods of one owner, or those of one namespace that have none. */
type Family = {
  readonly key: string;
  /** By UID, while it is in use. */
  open: Map<string, SlimPod> | null;
  /** Once it has gone quiet. Its pods' labels let a search pass it over without inflating it. */
  packed: { text: string; labels: Labels[] } | null;
};

export function familyKeyOf({ owner, namespace }: SlimPod): string {
  return owner?.uid ?? `/${namespace}`;
}

/** Every live pod in slim form. Those of quiet owners are deflated together, to a third of their size. */
export class PodCache {
  private readonly byKey = new Map<string, Family>();
  private readonly byPod = new Map<string, Family>();
  /** A cluster-scoped owner may have pods in several. */
  private readonly byNamespace = new MultiMap<Family>();
  private readonly opened: LRUCache<Family, Family>;
  private dictionary: Buffer | undefined;

  constructor(maxOpen = MAX_OPEN_PODS) {
    this.opened = new LRUCache({
      maxSize: maxOpen,
      dispose: (family, _, reason) => reason === "evict" && this.pack(family),
    });
  }

  get(uid: string): SlimPod | undefined {
    const family = this.byPod.get(uid);
    return family && this.read(family).get(uid);
  }

  ownedBy(uid: string): SlimPod[] {
    const family = this.byKey.get(uid);
    return family ? [...this.read(family).values()] : [];
  }

  within(namespace: string, isWanted: (labels: Labels) => boolean = () => true): SlimPod[] {
    const found: SlimPod[] = [];
    for (const family of this.byNamespace.get(namespace)) {
      if (family.packed?.labels.some(isWanted) === false) continue;
      for (const pod of this.read(family).values())
        if (pod.namespace === namespace && isWanted(pod.labels)) found.push(pod);
    }
    return found;
  }

  uids(): string[] {
    return [...this.byPod.keys()];
  }

  set(pod: SlimPod): void {
    const key = familyKeyOf(pod);
    if (this.byPod.get(pod.uid)?.key !== key) this.delete(pod.uid);
    const family = this.byKey.get(key) ?? { key, open: new Map(), packed: null };
    const pods = this.read(family);
    const isNew = !pods.has(pod.uid);
    addTo(pods, pod);
    family.packed = null;
    if (!isNew) return;
    this.byKey.set(key, family);
    this.byPod.set(pod.uid, family);
    this.byNamespace.add(pod.namespace, family);
    this.weigh(family, pods.size);
  }

  delete(uid: string): void {
    const [family, pod] = [this.byPod.get(uid), this.get(uid)];
    if (!family || !pod) return;
    const pods = this.read(family);
    pods.delete(uid);
    family.packed = null;
    this.byPod.delete(uid);
    this.weigh(family, pods.size);
    if (pods.size === 0) this.byKey.delete(family.key);
    for (const { namespace } of pods.values()) if (namespace === pod.namespace) return;
    this.byNamespace.delete(pod.namespace, family);
  }

  private read(family: Family): Map<string, SlimPod> {
    if (family.open) {
      this.opened.get(family);
      return family.open;
    }
    const pods = new Map<string, SlimPod>();
    if (family.packed && this.dictionary)
      for (const pod of JSON.parse(unpackText(family.packed.text, this.dictionary))) addTo(pods, pod);
    family.open = pods;
    this.weigh(family, pods.size);
    return pods;
  }

  private weigh(family: Family, size: number): void {
    this.opened.delete(family);
    if (size > 0 && size <= LARGEST_PACKED) this.opened.set(family, family, { size });
  }

  private pack(family: Family): void {
    if (!family.packed) {
      const pods = [...(family.open?.values() ?? [])];
      const json = JSON.stringify(pods);
      this.dictionary ??= dictionaryOf(json);
      const labels = [...new Set(pods.map((pod) => pod.labels))];
      family.packed = { text: packText(json, this.dictionary), labels };
    }
    family.open = null;
  }
}

/** One copy of the owner and the labels for a whole family saves 42% of each pod. */
function addTo(pods: Map<string, SlimPod>, pod: SlimPod): void {
  const [sibling] = pods.values();
  if (sibling && isEqual(sibling.owner, pod.owner)) pod.owner = sibling.owner;
  if (sibling && isEqual(sibling.labels, pod.labels)) pod.labels = sibling.labels;
  if (sibling && isEqual(sibling.ports, pod.ports)) pod.ports = sibling.ports;
  pods.set(pod.uid, pod);
}
