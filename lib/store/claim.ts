import type { Recording } from "@/lib/model/batch";
import { type ClusterRequest, registerCluster } from "./clusters";
import type { Store } from "./database";
import { acquireLease, type HeldLease, type LeaseOptions } from "./lease";
import { STORE_WIDE, setNotice } from "./notices";
import { forgetTargetStatuses } from "./notifications";
import { readPastUpdates } from "./past-updates";
import { readState } from "./recorder-state";
import { liveObjects } from "./versions";
import { ClusterWriter } from "./writes/cluster-writer";

/** Registers a cluster and acquires its lease, waiting on standby while another recorder holds it. */
export async function claimRecording(
  store: Store,
  options: ClusterRequest & LeaseOptions,
): Promise<Recording & { lease: HeldLease; release(): Promise<void> }> {
  const { id, name, redaction_key } = await registerCluster(store, options);
  const lease = await acquireLease(store, id, options);
  await forgetTargetStatuses(store, id);
  const writer = new ClusterWriter(store, { id, name, lease: lease.token });
  return {
    cluster: name,
    redactionKey: redaction_key,
    liveObjects: (onDamage) => liveObjects(store, id, onDamage),
    pastUpdates: () => readPastUpdates(store, id),
    state: (space, onDamage) => readState(store, id, space, onDamage),
    write: (batch) => writer.write(batch),
    noteLoss: (message) => setNotice(store, STORE_WIDE, `Cluster ${name}: ${message}`, "unstored"),
    lease: { cluster: name, token: lease.token },
    release: lease.release,
  };
}
