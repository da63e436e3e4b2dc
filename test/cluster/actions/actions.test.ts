import { execFile } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { describe, expect, test } from "vitest";
import { helm } from "@/test/support/chart";
import { deployment, service, sharedCluster, statefulSet } from "@/test/support/cluster";
import { eventually } from "@/test/support/eventually";
import { startKubechurn } from "@/test/support/kubechurn";
import { emptyFolder } from "@/test/support/store/engines";

const cluster = sharedCluster();
const { api, kubeconfig } = cluster;

const readsSettings = { envFrom: [{ configMapRef: { name: "settings" } }] };
const settings = (namespace: string, level: string) => ({
  apiVersion: "v1",
  kind: "ConfigMap",
  metadata: { namespace, name: "settings" },
  data: { level },
});

/** Runs Helm on a chart of a Deployment, a Service and a ConfigMap. */
function chartIn(namespace: string) {
  const folder = emptyFolder();
  mkdirSync(join(folder, "templates"));
  writeFileSync(join(folder, "Chart.yaml"), "apiVersion: v2\nname: shop\nversion: 1.0.0\n");
  const objects = [
    deployment(namespace, "web", { image: "example.test/app:{{ .Values.tag }}", container: readsSettings }),
    service(namespace, "front", { metadata: { annotations: { tier: "{{ .Values.level }}" } } }),
    settings(namespace, "{{ .Values.level }}"),
  ];
  for (const object of objects)
    writeFileSync(join(folder, "templates", `${object.kind}.yaml`), JSON.stringify(object, null, 1));
  const env = { ...process.env, KUBECONFIG: kubeconfig, HOME: emptyFolder() };
  const run = (...args: string[]) =>
    promisify(execFile)(helm.paths.helm, [...args, "--namespace", namespace], { env });
  return {
    run,
    upgrade: (tag: number, level: string) =>
      run("upgrade", "--install", "shop", folder, "--set", `tag=${tag},level=${level}`),
  };
}

const rolledOut = (namespace: string, name: string) =>
  cluster.kubectl("rollout", "status", name, "-n", namespace);

async function actionsOnce(kubechurn, amount: number, filter = "") {
  const read = async () => (await kubechurn.all(`/actions?${filter}`)).reverse();
  return eventually(async () => {
    const actions = await read();
    expect(actions.map(({ summary }) => summary)).toHaveLength(amount);
    return actions;
  });
}

describe.concurrent("actions", () => {
  test.skipIf(helm.missing)(
    "tell Helm's releases from before the recording, and then one row an upgrade",
    async (t) => {
      const namespace = await cluster.namespace();
      const chart = chartIn(namespace);
      for (const tag of [1, 2]) {
        await chart.upgrade(tag, "info");
        await rolledOut(namespace, "deploy/web");
      }
      const other = await api.create(service(namespace, "other"));
      const options = { kubeconfig, dataDir: emptyFolder(), args: ["--namespace", namespace] };
      const first = await startKubechurn(options);
      t.onTestFinished(first.stop);
      const earlier = await actionsOnce(first, 2);
      expect(earlier).toMatchObject([
        { type: "create", reconstructed: true },
        {
          type: "release",
          reconstructed: true,
          writer: { name: null },
          changes: [{ before: "example.test/app:1", after: "example.test/app:2" }],
        },
      ]);

      await Promise.all([
        chart.upgrade(3, "debug"),
        api.patch(other, { metadata: { labels: { team: "x" } } }),
      ]);
      await rolledOut(namespace, "deploy/web");
      // The row appears with the first write. The others, and the reactions, come through watches of their own.
      const upgrade = await eventually(async () => {
        const [, , action] = await actionsOnce(first, 3, "name=web");
        expect(action).toMatchObject({
          type: "release",
          writes: 3,
          summary:
            "Released Deployment web and 2 more objects: image app:2 → app:3, level info → debug, and 1 more change",
          objects: [{ name: "web" }, { name: "settings" }, { name: "front" }],
          origin: { tool: "helm", name: "shop", revision: null },
          reconstructed: false,
        });
        expect(action.reactions).toContainEqual(expect.objectContaining({ kind: "ReplicaSet", created: 1 }));
        return action;
      });

      await first.kill();
      const second = await startKubechurn(options);
      t.onTestFinished(second.stop);
      await chart.run("rollback", "shop");
      const all = await actionsOnce(second, 4, "name=web");
      expect(all.slice(0, 3).map(({ id }) => id)).toEqual([...earlier, upgrade].map(({ id }) => id));
      expect(all[3]).toMatchObject({ type: "rollback", writes: 3 });
      const runs = (await second.all("/rollout-runs?name=web")).reverse();
      expect(runs.map(({ id, reconstructed }) => [id, reconstructed])).toEqual(
        all.map(({ runs, reconstructed }) => [runs[0], reconstructed]),
      );

      await chart.run("uninstall", "shop");
      const deleted = async () =>
        (await second.all("/actions?type=delete")).map((action) => action.deleted.length);
      await eventually(async () => {
        expect(await deleted()).toEqual([3]);
        return true;
      });
    },
    240_000,
  );

  test.skipIf(helm.missing)(
    "give Helm's revision where Secrets are recorded",
    async (t) => {
      const namespace = await cluster.namespace();
      const chart = chartIn(namespace);
      await chart.upgrade(1, "info");
      const kubechurn = await startKubechurn({
        kubeconfig,
        args: ["--namespace", namespace, "--watch", "secrets"],
      });
      t.onTestFinished(kubechurn.stop);
      await chart.upgrade(2, "info");
      const [upgrade] = await actionsOnce(kubechurn, 1, "type=release");
      // Null where the Secret's watch was behind the Deployment's.
      expect(["2", null]).toContain(upgrade.origin.revision);
      expect(await kubechurn.all("/actions?kind=Secret")).toEqual([]);
    },
    240_000,
  );

  test("link an edit of a ConfigMap, a reloader's stamp and the rollout, after kubectl's earlier undo", async (t) => {
    const namespace = await cluster.namespace();
    const kubectl = (...args: string[]) => cluster.kubectl(...args, "-n", namespace);
    await api.create(settings(namespace, "info"));
    const db = await api.create(statefulSet(namespace, "db", { container: readsSettings }));
    await rolledOut(namespace, "sts/db");
    // Revisions are dated to the second.
    await eventually(() => Date.now() > Date.parse(db.metadata.creationTimestamp) + 3000);
    for (const command of [
      ["set", "image", "sts/db", "app=example.test/app:2"],
      ["rollout", "undo", "sts/db"],
    ]) {
      await kubectl(...command);
      await rolledOut(namespace, "sts/db");
    }
    const kubechurn = await startKubechurn({ kubeconfig, args: ["--namespace", namespace] });
    t.onTestFinished(kubechurn.stop);
    expect((await actionsOnce(kubechurn, 3)).map(({ type }) => type)).toEqual([
      "create",
      "release",
      "rollback",
    ]);

    await kubectl("patch", "configmap", "settings", "-p", '{"data":{"level":"debug"}}');
    const env = [{ name: "STAKATER_SETTINGS_CONFIGMAP", value: "9f86d081884c7d659a2feaa0c55ad015a3bf4f1b" }];
    await kubectl(
      "patch",
      "sts/db",
      "--field-manager=Reloader",
      "-p",
      JSON.stringify({ spec: { template: { spec: { containers: [{ name: "app", env }] } } } }),
    );
    const [edit, stamp] = (await actionsOnce(kubechurn, 5)).slice(3);
    expect(stamp).toMatchObject({
      type: "restart",
      causedBy: edit.id,
      causeBasis: expect.stringContaining("names ConfigMap settings"),
    });
    expect(await kubechurn.api(`/actions/${edit.id}`)).toMatchObject({
      type: "config",
      effects: [{ id: stamp.id }],
    });
    expect((await kubechurn.all("/rollout-runs?name=db"))[0].id).toBe(stamp.runs[0]);
  }, 240_000);
});
