import { join } from "node:path";
import Sqlite from "better-sqlite3";
import { expect, it, onTestFinished } from "vitest";
import { sharedCluster } from "@/test/support/cluster";
import { startKubechurn } from "@/test/support/kubechurn";
import { emptyFolder } from "@/test/support/store";

const cluster = sharedCluster();

it("answers other calls while one is held up", async () => {
  const dataDir = emptyFolder();
  const args = ["--namespace", await cluster.namespace()];
  const kubechurn = await startKubechurn({ kubeconfig: cluster.kubeconfig, dataDir, args });
  onTestFinished(() => kubechurn.stop());
  const database = new Sqlite(join(dataDir, "kubechurn.db")).exec("begin immediate");

  const muting = kubechurn.api("/mutes", {
    method: "POST",
    body: JSON.stringify({ type: "fight", reason: "known" }),
  });
  // The first of these may overtake the write; the others then come after it.
  for (let call = 0; call < 3; call++) expect((await kubechurn.api("/mutes")).items).toEqual([]);
  database.close();
  await muting;
  expect((await kubechurn.api("/mutes")).items).toHaveLength(1);
});

it("answers HEAD, a trailing slash and an unknown method as an API does", async () => {
  const kubechurn = await startKubechurn({ command: "demo" });
  onTestFinished(() => kubechurn.stop());
  const head = await fetch(`${kubechurn.url}/api/v1/status`, { method: "HEAD" });
  expect([head.status, head.headers.get("cache-control"), await head.text()]).toEqual([
    200,
    "private, no-cache",
    "",
  ]);
  expect(await kubechurn.api("/status/")).toMatchObject({ sample: true });
  await expect(kubechurn.api("/status", { method: "OPTIONS" })).rejects.toThrow(/405.*"error"/);
});

it("keeps an idle connection for longer than the minute that proxies commonly do", async () => {
  const kubechurn = await startKubechurn({ command: "demo" });
  onTestFinished(() => kubechurn.stop());
  const { headers } = await fetch(`${kubechurn.url}/api/v1/revision`);
  expect(headers.get("keep-alive")).toBe("timeout=75");
});
