import { isTemplatePath } from "@/lib/diff/category";
import { isImagePath, isMetadataPath, REPLICAS } from "@/lib/findings/history/fields";
import { meansNothing } from "@/lib/findings/history/reasons";
import { RECENT_REVISIONS, revisionOf } from "@/lib/findings/history/revision";
import { definitionOf } from "@/lib/kinds/all-kinds";
import { childOf } from "@/lib/kinds/common/child";
import { fingerprint } from "@/lib/kinds/common/fingerprint";
import type { ActionType } from "@/lib/model/action";
import type { ClusterView } from "@/lib/model/analyzer";
import type { Change } from "@/lib/model/change";
import type { JsonObject } from "@/lib/model/json";
import type { KubeObject } from "@/lib/model/kube-object";
import type { ObjectRef } from "@/lib/model/object-ref";
import type { RecordedUpdate } from "@/lib/model/update";
import { valueAt } from "@/lib/util/json";
import { isConfiguration, isStamp } from "./changes";

/** What changes to one object amount to. */
export function effectOf(
  object: ObjectRef,
  changes: Change[],
  after: JsonObject,
): { effect: ActionType; spurious: boolean } {
  const real = changes.filter((change) => !meansNothing(change, after) && !isMetadataPath(change.path));
  const inTemplate = ({ path }: Change) => isTemplatePath(path);
  const as = (effect: ActionType, spurious = false) => ({ effect, spurious });
  if (isConfiguration(object)) return as(real.length > 0 ? "config" : "edit");
  if (real.some((change) => (inTemplate(change) ? !isStamp(change) : isImagePath(change.path))))
    return as("release");
  if (real.some(inTemplate)) return as("restart");
  if (changes.some(inTemplate)) return as("restart", true);
  return as(real.length > 0 && real.every(({ path }) => path === REPLICAS) ? "scale" : "edit");
}

/** Whether a workload went back to the template of a revision that is older than the one that it had. */
export function goesBack({ uid, before, after }: RecordedUpdate, view: ClusterView): boolean {
  const { templatePath, revisionKind } = definitionOf(after);
  if (!before || !revisionKind) return false;
  const children = view.childrenOf(uid, RECENT_REVISIONS).filter(({ kind }) => kind === revisionKind.kind);
  const templates = children.map((child) => childOf(child).template);
  const holderOf = (version: KubeObject) => {
    const child = children[templates.indexOf(fingerprint(valueAt(version, ...templatePath)))];
    return child && revisionOf(child);
  };
  const [from, to] = [holderOf(before), holderOf(after)];
  // A revision that is used again gets a new number, but keeps its age.
  return (
    from !== undefined && to !== undefined && (to.createdAt - from.createdAt || to.number - from.number) < 0
  );
}
