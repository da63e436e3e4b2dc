import { describe, expect, test } from "vitest";
import { MINUTE, SECOND } from "@/lib/util/time";
import { childOf, replicaSet, widget, workload } from "@/test/unit/findings/world";
import { configMap, createActionsWorld, image } from "./world";

const level = (value: string) => (map) => Object.assign(map.data, { level: value });
const reading = (...names: string[]) => ({ volumes: names.map((name) => ({ name, configMap: { name } })) });
const namesIn = (actions) => actions.map(({ objects }) => objects.map(({ name }) => name).join(" "));

async function installed(annotations: object = {}) {
  const world = await createActionsWorld();
  const [web, other] = [
    workload("Deployment", "web", reading("settings", "routes")),
    workload("Deployment", "other"),
  ];
  const [settings, routes] = [
    configMap("settings", { annotations: { ...annotations } }),
    configMap("routes"),
  ];
  Object.assign(web.metadata.annotations, annotations);
  world.list(web, other);
  world.list(settings, routes);
  return { world, web, other, settings, routes };
}

describe("one command", () => {
  test("is one action, without what its writer did to another app in the same second", async () => {
    const { world, web, other, settings } = await installed();
    world.edit(settings, "kubectl", level("debug"));
    world.edit(other, "kubectl", image("other:2"));
    world.edit(web, "kubectl", image("web:2"));
    const actions = await world.actions();
    expect(namesIn(actions)).toEqual(["web settings", "other"]);
    expect(actions[0].summary).toBe(
      "Released Deployment web and 1 more object: image web:1 → web:2, level info → debug",
    );
  });

  test.each([
    ["by another writer", "kubectl-edit", 0],
    ["a while later", "kubectl", 10 * SECOND],
  ])("does not take in a write %s", async (_, manager, pause) => {
    const { world, web, settings } = await installed();
    world.edit(settings, "kubectl", level("debug"));
    world.pass(pause);
    world.edit(web, manager, image("web:2"));
    expect(namesIn(await world.actions())).toEqual(["settings", "web"]);
  });

  test("of Helm's is told from the next by the order of its writes", async () => {
    const { world, web, settings } = await installed({ "meta.helm.sh/release-name": "shop" });
    world.edit(web, "helm", image("web:2"));
    world.pass(300);
    const late = world.delay(() => world.edit(settings, "helm", level("debug")));
    world.edit(web, "helm", image("web:3"));
    late();
    world.pass(300);
    world.edit(web, "kubectl-set", image("web:4"));
    const actions = await world.actions();
    expect(namesIn(actions)).toEqual(["web", "web settings", "web"]);
    expect(actions.map(({ origin }) => origin?.name)).toEqual(["shop", "shop", undefined]);
  });

  test("has the reactions that arrive before it", async () => {
    const { world, web } = await installed();
    const late = world.delay(() => world.edit(web, "kubectl", image("web:2")));
    world.make(replicaSet(web, 2), "kube-controller-manager");
    late();
    expect(await world.actions()).toMatchObject([{ reactions: [{ kind: "ReplicaSet", created: 1 }] }]);
  });

  test("gets its user when audit names one late", async () => {
    const { world, web } = await installed();
    const version = world.edit(web, "kubectl", image("web:2"));
    await world.actions();
    world.audit(version, { user: "dana", manager: "kubectl" });
    expect(await world.actions()).toMatchObject([{ writer: { name: "kubectl", user: "dana" } }]);
  });

  test("says so where a value is too long to keep", async () => {
    const { world, settings } = await installed();
    world.edit(settings, "kubectl", level("word ".repeat(40_000)));
    const [action] = await world.actions();
    expect(action.abridged).toBe(true);
    expect(JSON.stringify(action).length).toBeLessThan(3000);
  });
});

describe("a cause", () => {
  const stamp = (key: string) => (web) =>
    Object.assign(web.spec.template.metadata.annotations, { [key]: "9f86d081884c7d65" });
  const variable = (name: string) => (web) =>
    Object.assign(web.spec.template.spec.containers[0], { env: [{ name, value: "9f86d081884c7d65" }] });

  test.each([
    ["a checksum", "watcher", stamp("checksum/config"), SECOND, "routes"],
    ["Reloader's variable", "Reloader", variable("STAKATER_SETTINGS_CONFIGMAP"), SECOND, "settings"],
    ["Reloader's variable for a Secret", "Reloader", variable("STAKATER_LOGIN_SECRET"), SECOND, undefined],
    ["a checksum much later", "watcher", stamp("checksum/config"), 2 * MINUTE, undefined],
    ["a person's restart", "kubectl-rollout", stamp("kubectl.kubernetes.io/restartedAt"), SECOND, undefined],
    ["a new image", "pipeline", image("web:2"), SECOND, undefined],
  ])("of %s after two ConfigMaps were edited", async (_, manager, edit, pause, cause) => {
    const { world, web, settings, routes } = await installed();
    world.edit(settings, "kubectl-edit", level("debug"));
    world.pass(5 * SECOND);
    world.edit(routes, "kubectl-edit", level("debug"));
    world.pass(pause);
    world.edit(web, manager, edit);
    const actions = await world.actions();
    expect(actions.find(({ id }) => id === actions[2].causedBy)?.objects[0].name).toBe(cause);
  });

  test.each([
    ["its spec", (owner) => Object.assign(owner.spec, { size: 2 }), true],
    ["only an annotation", (owner) => Object.assign(owner.metadata.annotations, { note: "x" }), false],
  ])("of an operator's write is an edit of its resource: %s", async (_, edit, isCause) => {
    const world = await createActionsWorld();
    const owner = world.list(widget());
    const web = world.list(childOf(owner, workload()));
    const late = world.delay(() => world.edit(owner, "kubectl", edit));
    world.edit(web, "widget-operator", image("web:2"));
    world.pass(200);
    late();
    const [first, second] = await world.actions();
    expect(second.causedBy).toBe(isCause ? first.id : null);
  });
});

test.each([
  ["web:149", "rollback"],
  ["web:151", "release"],
])("among 150 revisions, a change to %s is a %s", async (target, type) => {
  const world = await createActionsWorld();
  const web = world.list(workload());
  for (let number = 2; number <= 150; number++) {
    world.edit(web, "kubectl", image(`web:${number}`));
    world.create(replicaSet(web, number));
    world.pass(5 * SECOND);
  }
  world.edit(web, "kubectl", image(target));
  expect((await world.actions()).at(-1).type).toBe(type);
});
