import type { Json, JsonObject } from "@/lib/model/json";
import { isKubeObject, type KubeObject } from "@/lib/model/kube-object";
import { KubechurnError } from "@/lib/util/errors";
import { filesInFolder } from "@/lib/util/files/folders";
import { nameOfFile } from "@/lib/util/files/open-text";
import { readDocuments } from "@/lib/util/files/read-documents";
import { parseYaml } from "@/lib/util/files/yaml-splitter";
import { isJsonObject, objectAt, stringAt } from "@/lib/util/json";
import { listed } from "@/lib/util/words";

/** As with kubectl, these are the files of a folder that are read. */
const MANIFEST = /\.(json|jsonl|ya?ml)(\.gz)?$/i;

/** The objects of each -f, in order. Standard input can be read only once, however often it is named. */
export async function readManifests(paths: string[]): Promise<KubeObject[]> {
  return (await Promise.all([...new Set(paths)].map((path) => readObjects(path)))).flat();
}

/** Every object in a YAML or JSON file, or in a folder of them. */
export async function readObjects(path: string): Promise<KubeObject[]> {
  const files = (await filesInFolder(path))?.filter((file) => MANIFEST.test(file)) ?? [path];
  if (files.length === 0)
    throw new KubechurnError("bad-input", `The folder ${path} holds no YAML or JSON file`);
  const read: (KubeObject[] | undefined)[] = [];
  for (const file of files) read.push(await readFile(file));
  // A template that is switched off leaves an empty file among the others.
  if (read.every((objects) => !objects))
    throw new KubechurnError("bad-input", `${nameOfFile(path)} holds no Kubernetes object`);
  return read.flatMap((objects) => objects ?? []);
}

/** Unpacks Lists. Throws for anything but objects. An empty file is undefined, and an empty List no objects. */
async function readFile(file: string): Promise<KubeObject[] | undefined> {
  const objects: KubeObject[] = [];
  let hasList = false;
  for await (const read of readDocuments(file, { isKeeping: () => true })) {
    // YAML's flow style starts like JSON, and so does JSON with a trailing comma.
    const retried = "error" in read && read.text.startsWith("{") ? parseYaml(read.text, read.line) : read;
    const document = "value" in retried ? retried : read;
    const place = `${nameOfFile(file)}, line ${document.line}`;
    if ("error" in document) throw new KubechurnError("bad-input", `${place}: ${document.error}`);
    hasList ||= isList(document.value);
    for (const value of unpack(document.value)) {
      const item = withHookName(value);
      if (!isKubeObject(item)) throw new KubechurnError("bad-input", `${place}: ${whyNotKubeObject(item)}`);
      objects.push(item);
    }
  }
  return objects.length > 0 || hasList ? objects : undefined;
}

/** Argo CD, unlike kubectl apply, takes a hook that has only a `generateName`. */
function withHookName(item: Json): Json {
  const metadata = objectAt(item, "metadata");
  const prefix = stringAt(metadata, "generateName");
  const isHook = stringAt(metadata, "annotations", "argocd.argoproj.io/hook") !== undefined;
  return isJsonObject(item) && isHook && prefix
    ? { ...item, metadata: { name: `${prefix.slice(0, 58)}xxxxx`, ...metadata } }
    : item;
}

/** The items of a List or an array, or else the value alone. One by one, so that a reader can refuse millions early. */
export function* unpack(value: Json, depth = 0): Generator<Json> {
  const items = isList(value) ? itemsOf(value) : Array.isArray(value) ? value : undefined;
  if (items && depth < 5) for (const item of items) yield* unpack(item, depth + 1);
  else if (value !== null) yield value;
}

/** A custom kind may end in "List" too, but then it has a name. */
export function isList(value: Json): value is JsonObject {
  return (
    isJsonObject(value) &&
    /List$/.test(stringAt(value, "kind") ?? "") &&
    "items" in value &&
    !stringAt(value, "metadata", "name")
  );
}

/** The API server leaves `kind` and `apiVersion` off the items of a typed list. */
function* itemsOf(list: JsonObject): Generator<Json> {
  const kind = stringAt(list, "kind")?.slice(0, -"List".length);
  const items = Array.isArray(list.items) ? list.items : [];
  for (const item of items)
    yield kind && isJsonObject(item) ? { apiVersion: list.apiVersion, kind, ...item } : item;
}

export function whyNotKubeObject(value: Json): string {
  if (!isJsonObject(value)) return "expected a Kubernetes object, with apiVersion, kind and metadata.name";
  if (stringAt(value, "apiVersion")?.startsWith("kustomize.config.k8s.io/"))
    return "a kustomization has to be built first, as in: kubectl kustomize FOLDER | kubechurn COMMAND -f -";
  const missing = ["apiVersion", "kind", "metadata.name"].filter(
    (path) => stringAt(value, ...path.split(".")) === undefined,
  );
  if (missing.length > 0) return `not a Kubernetes object: ${listed(missing)} must be given, as text`;
  return "a field of metadata has the wrong type (resourceVersion, uid and namespace are text; an owner needs apiVersion, kind, name and uid)";
}
