import { readFileSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { wantedResources } from "@/lib/sources/watch/wanted";
import { FULL_VALUES, helm, objectsIn, render, renderText } from "@/test/support/chart";

const ofKind = (objects, kind) => objects.filter((object) => object.kind === kind);
const rulesIn = (objects) => objects.flatMap((object) => object.rules ?? []);
const podOf = (deployment) => deployment.spec.template.spec;

describe.skipIf(helm.missing)("the chart", () => {
  it("renders the same twice, so that it causes no churn", () => {
    expect(renderText(FULL_VALUES)).toBe(renderText(FULL_VALUES));
  });

  it("is what the plain manifest holds", () => {
    const [namespace, ...rest] = objectsIn(readFileSync("deploy/kubechurn.yaml", "utf8"));
    expect(namespace.kind).toBe("Namespace");
    expect(rest).toEqual(render());
  });

  it("grants reading of exactly what is watched, and nothing else", () => {
    const rules = rulesIn(render(FULL_VALUES));
    expect(new Set(rules.flatMap((rule) => rule.verbs))).toEqual(new Set(["get", "list", "watch"]));
    const watchable = rules
      .filter((rule) => rule.verbs.includes("watch"))
      .flatMap(({ apiGroups: [group], resources }) =>
        resources.map((name) => (group ? `${name}.${group}` : name)),
      );
    expect(new Set(watchable)).toEqual(new Set(wantedResources(FULL_VALUES.watch).map(({ name }) => name)));
  });

  it("reads no ConfigMaps when they are switched off", () => {
    const objects = render({ configMaps: false });
    expect(rulesIn(objects).flatMap((rule) => rule.resources)).not.toContain("configmaps");
    expect(podOf(ofKind(objects, "Deployment")[0]).containers[0].args).toContain("--no-config-maps");
  });

  it("has no cluster-wide right when it is given namespaces", () => {
    const objects = render({ namespaces: ["shop", "billing"] });
    expect(ofKind(objects, "ClusterRole")).toEqual([]);
    expect(ofKind(objects, "Role").map((role) => role.metadata.namespace)).toEqual(["shop", "billing"]);
  });

  it("splits recorder and dashboard on PostgreSQL, with no volume and no token for the dashboard", () => {
    const objects = render({
      clusterName: "eu-1",
      database: { secretName: "db", recorders: 2, webReplicas: 3 },
    });
    const [recorder, web] = ofKind(objects, "Deployment");
    expect([recorder.spec.replicas, web.spec.replicas]).toEqual([2, 3]);
    expect(podOf(recorder).containers[0].args).toEqual(
      expect.arrayContaining(["--role=recorder", "--cluster-name=eu-1"]),
    );
    expect(podOf(web).containers[0].args).toContain("--role=web");
    expect(podOf(web).automountServiceAccountToken).toBe(false);
    expect(ofKind(objects, "PersistentVolumeClaim")).toEqual([]);
  });

  it("configures the observer as the tested plain manifest does", () => {
    const safeguards = ([{ webhooks }]) => ({ ...webhooks[0], rules: undefined });
    expect(safeguards(ofKind(render(FULL_VALUES), "ValidatingWebhookConfiguration"))).toEqual(
      safeguards(objectsIn(readFileSync("deploy/admission-observer.yaml", "utf8"))),
    );
  });

  it("adds the variables and volumes that it is given", () => {
    const extraEnv = [{ name: "SSL_CERT_FILE", value: "/company/ca.crt" }];
    const [volume, mount] = [
      { name: "company", configMap: { name: "ca" } },
      { name: "company", mountPath: "/company" },
    ];
    const pod = podOf(
      ofKind(render({ extraEnv, extraVolumes: [volume], extraVolumeMounts: [mount] }), "Deployment")[0],
    );
    expect([pod.containers[0].env, pod.volumes.at(-1), pod.containers[0].volumeMounts.at(-1)]).toEqual([
      extraEnv,
      volume,
      mount,
    ]);
  });

  it("has the observer hear of each resource's status and scale too", () => {
    const [{ webhooks }] = ofKind(render(FULL_VALUES), "ValidatingWebhookConfiguration");
    expect(webhooks[0].rules.flatMap((rule) => rule.resources)).toEqual(
      expect.arrayContaining(
        ["deployments", "widgets"].flatMap((name) => [name, `${name}/status`, `${name}/scale`]),
      ),
    );
  });

  it("links alerts to the dashboard's address", () => {
    const [{ spec }] = ofKind(render(FULL_VALUES), "PrometheusRule");
    expect(spec.groups[0].rules[0].labels.link).toBe("https://churn.example.com{{ $labels.link }}");
  });

  it("lets Prometheus name the cluster, unless it has a name or is one of a fleet", () => {
    const honours = (values) =>
      ofKind(render({ ...values, serviceMonitor: { enabled: true } }), "ServiceMonitor")[0].spec.endpoints[0]
        .honorLabels;
    const dashboardOnly = { database: { secretName: "db", recorders: 0 } };
    expect([{}, { clusterName: "eu-1" }, dashboardOnly].map(honours)).toEqual([false, true, true]);
  });

  it("gives notification targets to the recorder alone, and restarts it when they change", () => {
    const fleet = { ...FULL_VALUES, clusterName: "eu-1", database: { secretName: "db" } };
    const objects = render(fleet);
    const [recorder, web] = ofKind(objects, "Deployment");
    expect(podOf(recorder).volumes).toContainEqual({
      name: "notify-urls",
      secret: { secretName: "webhooks" },
    });
    expect(JSON.stringify(web)).not.toMatch(/notify|webhooks/);
    const { data } = objects.find(({ metadata }) => metadata.name === "kubechurn-notify");
    expect(objectsIn(data["notify.yaml"])).toEqual([
      {
        dashboardUrl: "https://churn.example.com/",
        groupWait: "10s",
        targets: [{ name: "shop", format: "slack", namespaces: ["shop"], urlFile: "../notify-urls/shop" }],
      },
    ]);
    const changed = render({ ...fleet, notifications: { ...fleet.notifications, groupWait: "1m" } });
    expect(ofKind(changed, "Deployment")[0].spec.template.metadata).not.toEqual(
      recorder.spec.template.metadata,
    );
  });

  it("renders with the values of a release that had no notifications", () => {
    expect(render({ notifications: null })).toEqual(render());
  });

  it.each([
    [{ notifications: { targets: [{ format: "json", urlKey: "all" }] } }, /secretName is required/],
    [
      { notifications: { secretName: "s", targets: [{ format: "json", url: "http://127.0.0.1/" }] } },
      /put each URL in the Secret/,
    ],
    [{ notifications: { secretName: "s", targets: [{ format: "teams", urlKey: "all" }] } }, /slack or json/],
    [{ watch: ["secrets"] }, /would let kubechurn read Secrets/],
    [{ watch: ["Secrets."] }, /would let kubechurn read Secrets/],
    [{ watch: ["pods/exec"] }, /must be one resource/],
    [{ watch: ["nodes/proxy"] }, /must be one resource/],
    [{ watch: ["*"] }, /would let kubechurn read Secrets/],
    [{ database: { secretName: "db" } }, /clusterName is required/],
    [{ ...FULL_VALUES, clusterName: "eu-1", database: { secretName: "db", recorders: 2 } }, /recorders=1/],
    [
      { ingest: { tlsSecretName: "tls", audit: { enabled: true } } },
      /needs tokenSecretName or clientCaSecretName/,
    ],
    [{ ingest: { admission: { enabled: true, caBundle: "Cg==" } } }, /tlsSecretName is required/],
    [
      { ingest: { tlsSecretName: "tls", admission: { enabled: true } } },
      /needs caBundle or certManagerCertificate/,
    ],
  ])("refuses the values %j", (values, message) => {
    expect(() => render(values)).toThrow(message);
  });
});
