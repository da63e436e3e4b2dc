import { ownersOf } from "@/lib/attribution/owners";
import { inputsOf } from "@/lib/findings/history/inputs";
import { isHandTool } from "@/lib/findings/history/writers";
import type { ClusterView } from "@/lib/model/analyzer";
import type { Change } from "@/lib/model/change";
import type { KubeObject } from "@/lib/model/kube-object";
import type { Origin } from "@/lib/model/origin";
import type { RecordedUpdate } from "@/lib/model/update";
import type { Writer } from "@/lib/model/writer";
import { listAt, stringAt } from "@/lib/util/json";
import { ownerOf, ownerRefOf } from "@/lib/util/kube-object";
import { keyOf } from "@/lib/util/object-ref";
import { MINUTE, SECOND } from "@/lib/util/time";
import { isStamp } from "./changes";
import { originOf, sourceOf } from "./origin";
import type { ActionWrite, PossibleCause } from "./write";

const MANAGERS: Record<Origin["kind"], RegExp> = {
  Release: /helm/i,
  Application: /^argo-?cd(?!-server|.*image-updater)/,
  Kustomization: /^kustomize-controller$/,
  HelmRelease: /^helm-controller$/,
};
const RELEASE_NAME = 'metadata.annotations["meta.helm.sh/release-name"]';
const APP_LABELS = ["app.kubernetes.io/instance", "app.kubernetes.io/name", "app", "k8s-app"];

/** The object's origin, unless somebody other than its tool is known to have made the write. */
export function originOfWrite(object: KubeObject, { name }: Writer): Origin | null {
  const origin = originOf(object);
  if (!origin || name === null || MANAGERS[origin.kind].test(name)) return origin;
  // A program that embeds Helm writes under its own name.
  return origin.tool === "helm" &&
    !name.startsWith("kubectl") &&
    ownersOf(object, RELEASE_NAME).some(({ manager }) => manager === name)
    ? origin
    : null;
}

export function ownerKeyOf({ object, after }: RecordedUpdate): string | null {
  const owner = ownerOf(after);
  return owner ? keyOf({ ...ownerRefOf(owner), namespace: object.namespace }) : null;
}

/** What ties a write to others by the same writer: its release, or else its name, its app, its owner or its configuration. */
export function tagsOf(
  update: RecordedUpdate,
  origin: Origin | null,
  view: ClusterView,
): Pick<ActionWrite, "offers" | "seeks"> {
  const { object, after } = update;
  const label = (key: string) => stringAt(after, "metadata", "labels", key);
  const hooksOf = (name: string) => `hook of ${object.namespace}/${name}`;
  const releaseOf = (name: string) => `release ${object.namespace}/${name}`;
  if (origin) {
    const release = `${origin.kind} ${origin.namespace}/${origin.name}`;
    return { offers: [release, releaseOf(origin.name)], seeks: [release, hooksOf(origin.name)] };
  }
  const own = keyOf(object);
  if (hookOf(update)) {
    // Helm does not mark a hook as part of its release, but charts label or name it after that.
    const instance = label("app.kubernetes.io/instance");
    const names = instance
      ? [instance]
      : [...object.name.matchAll(/-/g)].map(({ index }) => object.name.slice(0, index));
    const kin = [`is ${own}`, ...names.slice(instance ? 0 : -1).map(hooksOf)];
    return { offers: [`is ${own}`, ...names.map(hooksOf)], seeks: [...kin, ...names.map(releaseOf)] };
  }
  const app = APP_LABELS.map((key) => label(key) ?? stringAt(after, "spec", "selector", key)).find(Boolean);
  const owner = ownerKeyOf(update);
  const names = [...new Set([object.name, app, stringAt(after, "spec", "scaleTargetRef", "name")])].filter(
    Boolean,
  );
  const shared = owner ? [`sibling ${owner}`] : names.map((name) => `app ${object.namespace}/${name}`);
  const needs = [...(owner ? [owner] : []), ...inputKeysOf(update, view).map(({ key }) => key)];
  const offers = [...shared, `is ${own}`, ...needs.map((key) => `needs ${key}`)];
  const seeks = [...shared, `needs ${own}`, ...needs.map((key) => `is ${key}`)];
  return { offers, seeks };
}

export function hookOf({ type, after }: RecordedUpdate): ActionWrite["hook"] {
  const annotation = (key: string) => stringAt(after, "metadata", "annotations", key);
  const events = annotation("helm.sh/hook");
  if (!events) return null;
  const isCleared = /hook-(?:succeeded|failed)/.test(annotation("helm.sh/hook-delete-policy") ?? "");
  if (isCleared && (type === "deleted" || after.metadata.deletionTimestamp)) return "done";
  return events.includes("pre-") ? "pre" : "post";
}

/** The objects whose changes a program may be passing on with this write, the best evidence first. */
export function possibleCausesOf(
  update: RecordedUpdate,
  changes: Change[],
  origin: Origin | null,
  view: ClusterView,
): PossibleCause[] {
  const { object, after, writer } = update;
  // A person may well act because of something, but nothing in the cluster shows it.
  if (isHandTool(writer) || writer.subresource === "scale") return [];
  if (origin) {
    const source = writer.name === null ? undefined : sourceOf(origin, view);
    return source
      ? [{ key: keyOf(source), within: 2 * MINUTE, basis: `It applies ${source.kind} ${source.name}` }]
      : [];
  }
  const causes =
    changes.length > 0 && changes.every(isStamp) ? causesOfRestartMarker(update, changes, view) : [];
  const [owner, key] = [ownerOf(after), ownerKeyOf(update)];
  if (owner && key && isOperator(after, writer))
    causes.push({
      key,
      within: 30 * SECOND,
      basis: `${object.kind} ${object.name} belongs to ${owner.kind} ${owner.name}`,
    });
  return causes;
}

function causesOfRestartMarker(
  update: RecordedUpdate,
  changes: Change[],
  view: ClusterView,
): PossibleCause[] {
  const letters = (text: string) => text.toLowerCase().replace(/[^a-z0-9]/g, "");
  const stamp = letters(JSON.stringify(changes.map(({ path, after }) => [path, after])));
  const inputs = inputKeysOf(update, view);
  // The two forms of Reloader's stamp: a variable's name, and an annotation's JSON.
  const named = inputs.filter(({ kind, name }) =>
    [`stakater${name}${kind}`, `type${kind}name${name}namespace`].some((form) =>
      stamp.includes(letters(form)),
    ),
  );
  const cause =
    (how: string, within: number) =>
    ({ key, kind, name }: (typeof inputs)[number]) => ({ key, within, basis: `${how} ${kind} ${name}` });
  if (named.length > 0) return named.map(cause("The stamp names", 5 * MINUTE));
  return stamp.includes("stakater") ? [] : inputs.map(cause("The restarted pods read", 30 * SECOND));
}

function inputKeysOf({ object }: RecordedUpdate, view: ClusterView) {
  const inputs = inputsOf(object, view).map(([kind, name]) => ({
    kind,
    name,
    key: keyOf({ group: "", kind, namespace: object.namespace, name }),
  }));
  return [...new Map(inputs.map((input) => [input.key, input])).values()];
}

/** The owner's operator is whoever set the owner reference. */
function isOperator(object: KubeObject, { name }: Writer): boolean {
  if (name === null || listAt(object, "metadata", "managedFields").length === 0) return true;
  return ownersOf(object, "metadata.ownerReferences").some(({ manager }) => manager === name);
}
