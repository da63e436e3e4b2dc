import { writeCertificate } from "../support/certificate";
import { writeKubeconfig } from "../support/cluster/kubeconfig";
import { CLUSTER } from "./filled-store";
import { nextMessage, scratchFolder, startScript } from "./processes";
import type { Play } from "./replay-server";

/** Starts the replaying API server, with TLS as a real one has. */
export async function startReplay(objects: number, firstVersion?: number, pods = false) {
  const dir = scratchFolder();
  const { cert, key } = writeCertificate(dir, "replay");
  const settings = { objects, firstVersion, pods, uid: CLUSTER.uid, cert, key };
  const child = startScript("replay-server.ts", JSON.stringify(settings));
  const server = `https://127.0.0.1:${await nextMessage(child)}`;
  return {
    kubeconfig: writeKubeconfig({ server, ca: cert, token: "bench", dir }, { context: CLUSTER.name }),
    /** Resolves once the updates are sent, or `halt` is called. */
    play(order: Play): Promise<{ updates: number; bytes: number }> {
      child.send(order);
      return nextMessage(child);
    },
    halt: () => child.send("halt"),
    stop: () => child.kill(),
  };
}

export type Replay = Awaited<ReturnType<typeof startReplay>>;
