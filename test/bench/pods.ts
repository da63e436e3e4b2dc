// Pods of the benchmarks' ReplicaSets. Little of a pod is kept, so its managedFields are left out.
import type { KubeObject } from "@/lib/model/kube-object";

export function podsOf({ metadata, spec }): KubeObject[] {
  const { name, namespace, uid, creationTimestamp: time } = metadata;
  const owner = { apiVersion: "apps/v1", kind: "ReplicaSet", name, uid, controller: true };
  const conditions = ["Initialized", "Ready", "ContainersReady", "PodScheduled"].map((type) => ({
    type,
    status: "True",
    lastTransitionTime: time,
  }));
  const container = { name: "app", ready: true, restartCount: 0, state: { running: { startedAt: time } } };
  return Array.from({ length: spec.replicas }, (_, index) => {
    const suffix = index.toString(16).padStart(4, "0");
    return {
      kind: "Pod",
      apiVersion: "v1",
      metadata: {
        name: `${name}-p${suffix}`,
        namespace,
        uid: uid.replace("84fb", suffix),
        resourceVersion: "1",
        creationTimestamp: time,
        labels: spec.template.metadata.labels,
        ownerReferences: [owner],
      },
      spec: spec.template.spec,
      status: { phase: "Running", startTime: time, conditions, containerStatuses: [container] },
    };
  });
}
