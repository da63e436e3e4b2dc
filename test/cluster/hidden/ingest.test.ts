import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { request } from "node:https";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { text } from "node:stream/consumers";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { parse } from "yaml";
import { actDefaulter, actWebhookLabel, CONTROLLER } from "@/test/scenarios/hidden/knative-cases";
import { writeCertificate, writeChain } from "@/test/support/certificate";
import {
  deployment,
  freePort,
  type PrivateCluster,
  service,
  startCluster,
  uniqueName,
} from "@/test/support/cluster";
import { eventually } from "@/test/support/eventually";
import { type Kubechurn, runCli, startKubechurn } from "@/test/support/kubechurn";

// An API server of its own, which runs the shipped audit policy and posts to kubechurn. The tests run in order.
const TOKEN = "token-of-the-api-server";
const EMPTY_BATCH = JSON.stringify({ apiVersion: "audit.k8s.io/v1", kind: "EventList", items: [] });
let dir: string;
let port: number;
let server: ReturnType<typeof writeCertificate>;
let client: ReturnType<typeof writeCertificate>;
let company: ReturnType<typeof writeChain>;
let cluster: PrivateCluster;
let kubechurn: Kubechurn;

function write(name: string, content: string) {
  writeFileSync(join(dir, name), content);
  return join(dir, name);
}

function auditWebhookFlags(policy: string) {
  const kubeconfig = {
    "current-context": "kubechurn",
    clusters: [
      {
        name: "kubechurn",
        cluster: { server: `https://127.0.0.1:${port}/audit`, "certificate-authority-data": server.caBundle },
      },
    ],
    users: [{ name: "api-server", user: { token: TOKEN } }],
    contexts: [{ name: "kubechurn", context: { cluster: "kubechurn", user: "api-server" } }],
  };
  return [
    `--audit-policy-file=${policy}`,
    `--audit-webhook-config-file=${write("webhook.json", JSON.stringify(kubeconfig))}`,
    "--audit-webhook-batch-max-wait=500ms",
    "--audit-webhook-initial-backoff=200ms",
  ];
}

beforeAll(async () => {
  dir = mkdtempSync(join(tmpdir(), "kubechurn-ingest-"));
  [port, server, client] = [
    await freePort(),
    writeCertificate(dir, "server"),
    writeCertificate(dir, "client"),
  ];
  company = writeChain(dir, "company");
  // The shipped policy, but with one namespace left out of audit and one logged without bodies.
  const policy = parse(readFileSync(resolve("deploy/audit-policy.yaml"), "utf8"));
  policy.rules.unshift(
    { level: "None", namespaces: ["unaudited"] },
    { level: "Metadata", namespaces: ["bodiless"] },
  );
  cluster = await startCluster({
    controllers: false,
    apiServerArgs: auditWebhookFlags(write("policy.json", JSON.stringify(policy))),
  });
  kubechurn = await startKubechurn({
    kubeconfig: cluster.kubeconfig,
    args: [
      ...[
        "--ingest-port",
        `${port}`,
        "--ingest-tls-cert",
        server.certFile,
        "--ingest-tls-key",
        server.keyFile,
      ],
      ...["--ingest-token-file", write("token", `${TOKEN}\n`), "--ops-port", "0"],
      ...["--ingest-client-ca", write("clients.crt", client.cert + company.intermediate.cert)],
    ],
  });
});

afterAll(async () => {
  await kubechurn?.stop();
  await cluster?.stop();
  rmSync(dir, { recursive: true, force: true });
});

function post(path: string, body: string, options = {}) {
  return new Promise((done, fail) => {
    request(
      { host: "127.0.0.1", port, path, method: "POST", ca: server.cert, agent: false, ...options },
      async (response) => done({ status: response.statusCode, body: JSON.parse(await text(response)) }),
    )
      .on("error", fail)
      .end(body);
  });
}

const bearer = (token: string) => ({ headers: { authorization: `Bearer ${token}` } });
const findingsIn = (namespace: string) => kubechurn.all(`/findings?namespace=${namespace}`);
const sourceNamed = async (name: string) =>
  (await kubechurn.api("/status")).sources.find((source) => source.name === name);

async function auditCatchesUp(namespace: string) {
  await cluster.api.as("marker", "marker").create(service(namespace, "marker"));
  await eventually(
    async () =>
      (await kubechurn.all(`/updates?namespace=${namespace}&name=marker`))[0]?.writer.user === "marker",
  );
}

test("the API server's audit webhook proves the fields, and its metrics estimate the same no-ops", async () => {
  await eventually(async () => (await sourceNamed("api-metrics")).enabled);
  const namespace = await cluster.namespace();
  const { noops } = await actDefaulter(cluster, namespace);

  const fields = expect.arrayContaining(["spec.ports[port=80,protocol=TCP].nodePort"]);
  await eventually(async () =>
    expect(await findingsIn(namespace)).toMatchObject([
      { writers: [CONTROLLER], cost: { writes: noops }, fields },
    ]),
  );
  await eventually(async () =>
    expect(await kubechurn.all("/estimates")).toContainEqual(
      expect.objectContaining({ resource: "services", noops }),
    ),
  );
  expect(await sourceNamed("audit-log")).toMatchObject({
    enabled: false,
    message: expect.stringContaining("--audit-log"),
  });
});

test("the shipped policy logs that a Secret was written, and never its body", async () => {
  const namespace = await cluster.namespace();
  const metadata = { namespace, name: "credentials" };
  const secret = await cluster.api.create({
    apiVersion: "v1",
    kind: "Secret",
    metadata,
    stringData: { key: "plantedvalue" },
  });
  for (let i = 0; i < 11; i++) await cluster.api.put(secret);

  // Without bodies, the last update of a version cannot be judged.
  await eventually(async () =>
    expect(await findingsIn(namespace)).toMatchObject([
      { object: { kind: "Secret" }, cost: { writes: 10 }, fields: [] },
    ]),
  );
  expect(readFileSync(cluster.auditLog, "utf8")).not.toMatch(
    new RegExp(`plantedvalue|${btoa("plantedvalue")}`),
  );
});

test("audit without bodies still names the users behind a watched object's updates", async () => {
  const namespace = await cluster.createNamespace("bodiless");
  const object = await cluster.api.as("maker", "maker-user").create(service(namespace, "web"));
  await cluster.api.as("labeller", "labeller-user").patch(object, { metadata: { labels: { team: "a" } } });
  await cluster.api.as("cleaner", "cleaner-user").delete(object);

  const users = async () =>
    (await kubechurn.all(`/updates?namespace=${namespace}`)).map(({ writer }) => writer.user);
  await eventually(async () =>
    expect(await users()).toEqual(["cleaner-user", "labeller-user", "maker-user"]),
  );
});

test("the observer alone names the user, and offers the fields that nobody owns as candidates", async () => {
  const observer = parse(readFileSync(resolve("deploy/admission-observer.yaml"), "utf8"));
  await cluster.api.request(
    "/apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations?dryRun=All&fieldValidation=Strict",
    { method: "POST", body: observer },
  );
  observer.webhooks[0].clientConfig = {
    url: `https://127.0.0.1:${port}/admission`,
    caBundle: server.caBundle,
  };
  expect(await sourceNamed("admission")).toMatchObject({ enabled: false });
  await cluster.api.create(observer);
  const namespace = await cluster.createNamespace("unaudited");
  const probe = await cluster.api.create(service("default", "probe"));
  await eventually(async () => (await cluster.api.put(probe)) && (await sourceNamed("admission")).enabled);

  await actWebhookLabel(cluster, namespace);
  const [finding] = await eventually(
    async () => (await findingsIn(namespace)).length > 0 && findingsIn(namespace),
  );
  expect(finding).toMatchObject({
    type: "noop-writes",
    fields: [],
    writers: [{ name: null, user: CONTROLLER.user }],
  });
  expect(finding.evidence.sentAgainstStored.candidates).toContainEqual({
    path: 'spec.template.metadata.labels["platform.example.com/team"]',
    stored: "checkout",
    cause: "unowned",
  });
});

test("the observer counts each no-op update of a status", async () => {
  const web = await cluster.api.create(deployment("unaudited", "same-status"));
  const path = `${await cluster.api.path(web)}/status`;
  for (let i = 0; i < 30; i++) await cluster.api.request(path, { method: "PUT", body: web });

  await eventually(async () => {
    const counts = await kubechurn.all("/requests?namespace=unaudited&name=same-status");
    expect(counts.reduce((sum, { count }) => sum + count, 0)).toBe(30);
  });
});

test("the observer counts the updates of a Scale that stored nothing, and not those that moved managedFields", async () => {
  const web = await cluster.api.create(deployment("unaudited", "same-scale"));
  const path = `${await cluster.api.path(web)}/scale`;
  let [scale, noops] = [await cluster.api.request(path), 0];
  for (let i = 0; i < 30; i++) {
    const answer = await cluster.api.request(path, { method: "PUT", body: scale });
    noops += Number(answer.metadata.resourceVersion === scale.metadata.resourceVersion);
    scale = answer;
  }
  expect(noops).toBeLessThan(30);
  // Settles the last one without a wait for the watch's bookmark.
  await cluster.api.patch(web, { metadata: { labels: { changed: "yes" } } });

  await eventually(async () => {
    const counts = await kubechurn.all("/requests?namespace=unaudited&name=same-scale");
    expect(counts.reduce((sum, { count }) => sum + count, 0)).toBe(noops);
  });
  const [finding] = await kubechurn.all("/findings?namespace=unaudited&name=same-scale");
  expect(finding).toMatchObject({ type: "noop-writes", object: { kind: "Deployment" } });
  expect(JSON.stringify(finding.remedies)).toContain("read the replica count");
});

test("a write that both audit and the observer see counts once", async () => {
  const namespace = await cluster.namespace();
  const { noops } = await actDefaulter(cluster, namespace);
  await auditCatchesUp(namespace);

  expect(await findingsIn(namespace)).toMatchObject([{ writers: [CONTROLLER], cost: { writes: noops } }]);
  const counts = await kubechurn.all(`/requests?namespace=${namespace}`);
  expect(counts.reduce((sum, { count }) => sum + count, 0)).toBe(noops);
});

test("/audit takes the token or the client's certificate, and nothing else", async () => {
  const stranger = writeCertificate(dir, "stranger");
  const statusWith = async (options) => (await post("/audit", EMPTY_BATCH, options)).status;
  expect(await statusWith(bearer(TOKEN))).toBe(200);
  expect(await statusWith({ cert: client.cert, key: client.key })).toBe(200);
  expect(await statusWith({})).toBe(401);
  expect(await statusWith(bearer("another"))).toBe(401);
  expect(await statusWith({ cert: stranger.cert, key: stranger.key })).toBe(401);

  // Of the company's chain, only the intermediate is trusted.
  const cousin = writeCertificate(dir, "cousin", { issuer: company.root });
  const child = writeCertificate(dir, "child", { issuer: company.leaf });
  expect(await statusWith(company.presented)).toBe(200);
  expect(await statusWith({ cert: company.leaf.cert, key: company.leaf.key })).toBe(200);
  expect(await statusWith({ cert: cousin.cert + company.root.cert, key: cousin.key })).toBe(401);
  expect(await statusWith({ cert: child.cert + company.presented.cert, key: child.key })).toBe(401);
});

test("/audit refuses what is no batch, and a batch past the limit before reading it", async () => {
  expect(await post("/audit", "{", bearer(TOKEN))).toMatchObject({
    status: 400,
    body: { message: expect.stringContaining("not valid JSON") },
  });
  const headers = { ...bearer(TOKEN).headers, "content-length": 65 * 2 ** 20 };
  expect(await post("/audit", "", { headers })).toMatchObject({
    status: 413,
    body: { message: expect.stringContaining("64 MiB") },
  });
});

test("Sources, the log and a metric tell of refused batches", async () => {
  const { opsUrl } = kubechurn.logs().find((entry) => entry.started);
  const metrics = async () => (await fetch(`${opsUrl}/metrics`)).text();
  const refused = (code, count) =>
    `kubechurn_audit_batches_refused_total{cluster="test-cluster",code="${code}"} ${count}\n`;
  await eventually(async () => expect(await metrics()).toContain(refused(413, 1)));
  expect(await metrics()).toContain(refused(401, 5));
  expect(await metrics()).toContain(refused(404, 0));
  const logged = kubechurn.logs().filter(({ msg }) => msg.includes("batch was refused"));
  expect(logged.map(({ code }) => code)).toEqual([401, 400, 413]);

  const shows = (enabled, message) =>
    eventually(async () => {
      await cluster.api.create(service("default", uniqueName("audited")));
      expect(await sourceNamed("audit-webhook")).toMatchObject({
        enabled,
        message: expect.stringMatching(message),
      });
    });
  await shows(true, /some are missing.* Refused 7 batches .* 413 .*--audit-webhook-batch-max-size/);
  write("token", "rotated-only-here");
  await shows(false, /being refused.* 401 .*--ingest-token-file/);
  write("token", TOKEN);
  await shows(true, /some are missing/);
});

test("a caller that does not trust the certificate is logged", async () => {
  const kubeconfig = cluster.writeKubeconfig({ cluster: { server: `https://127.0.0.1:${port}` } });
  await expect(cluster.kubectl("--kubeconfig", kubeconfig, "get", "--raw", "/audit")).rejects.toThrow("x509");
  await eventually(() => kubechurn.output().includes("did not accept the certificate of --ingest-tls-cert"));
});

test("Sources and the log tell of a caller that speaks plain HTTP", async () => {
  // A second kubechurn, whose status no batch of the API server's overwrites.
  const tls = ["--ingest-tls-cert", server.certFile, "--ingest-tls-key", server.keyFile];
  const args = ["-n", "default", "--ingest-port", "0", ...tls];
  const other = await startKubechurn({ kubeconfig: cluster.kubeconfig, args });
  onTestFinished(() => other.stop());
  const { ingest } = await eventually(() => other.logs().find((entry) => entry.ingest));
  await expect(fetch(`${ingest.replace("https", "http")}/audit`, { method: "POST" })).rejects.toThrow();

  await eventually(async () =>
    expect((await other.api("/status")).sources).toContainEqual(
      expect.objectContaining({ name: "audit-webhook", message: expect.stringContaining("plain HTTP") }),
    ),
  );
  expect(other.output()).toContain("plain HTTP");
});

test.for([
  ["an empty body", "", ""],
  ["broken JSON", '{"request":{"uid":"a-1","object":', "a-1"],
  [
    "a body past the limit",
    JSON.stringify({ request: { uid: "a-2", object: "x".repeat(9 * 2 ** 20) } }),
    "a-2",
  ],
  ["deep nesting", `{"request":{"object":${"[".repeat(50_000)}${"]".repeat(50_000)},"uid":"a-3"}}`, "a-3"],
])("/admission allows %s", async ([, body, uid]) => {
  expect(await post("/admission", body)).toMatchObject({
    status: 200,
    body: { response: { uid, allowed: true } },
  });
});

test("a renewed certificate is served without a restart", async () => {
  server = writeCertificate(dir, "server");
  await eventually(async () => expect((await post("/audit", EMPTY_BATCH, bearer(TOKEN))).status).toBe(200));
});

test("writes succeed while kubechurn is down", async () => {
  await kubechurn.kill();
  const stored = await cluster.api.create(service("default", "while-down"));
  expect(await cluster.api.put(stored)).toEqual(stored);
  expect(await cluster.api.patch(stored, { metadata: { labels: { changed: "yes" } } })).toHaveProperty(
    "metadata.labels.changed",
  );
});

test("a certificate that cannot be read stops the start, and names its flag", async () => {
  const flags = [
    "--ingest-port",
    "0",
    "--ingest-tls-cert",
    join(dir, "absent"),
    "--ingest-tls-key",
    server.keyFile,
  ];
  const { code, stderr } = await runCli([
    "serve",
    "--role",
    "recorder",
    "--kubeconfig",
    cluster.kubeconfig,
    ...flags,
  ]);
  expect({ code, stderr }).toEqual({
    code: 2,
    stderr: expect.stringContaining("--ingest-tls-cert: cannot read"),
  });
});
