import { describe, expect, it } from "vitest";
import { digest } from "@/lib/util/digest";
import { DAY, HOUR, MINUTE } from "@/lib/util/time";
import {
  controllerRevision,
  createWorld,
  pod,
  replicaSet,
  rollingStatefulSet,
  START,
  template,
  widget,
  workload,
} from "./world";

const WITH_NULL = template({}, { creationTimestamp: null });
const volumes = (...names: string[]) => ({ volumes: names.map((name) => ({ name })) });

describe("a spurious rollout", () => {
  it.each([
    ["an empty list for none", template({ tolerations: [] }), true],
    ["a default spelled out", template({ terminationGracePeriodSeconds: 30 }), true],
    [
      "the pull policy that the tag implies",
      template({ containers: [{ name: "app", image: "web:1", imagePullPolicy: "IfNotPresent" }] }),
      true,
    ],
    [
      "another pull policy",
      template({ containers: [{ name: "app", image: "web:1", imagePullPolicy: "Always" }] }),
      false,
    ],
    ["a value that is not the default", template({ terminationGracePeriodSeconds: 31 }), false],
    [
      "a restart stamp",
      template({}, { annotations: { "kubectl.kubernetes.io/restartedAt": "2026-03-01T12:00:00Z" } }),
      false,
    ],
    [
      "a null beside a new image",
      template({ containers: [{ name: "app", image: "web:2" }] }, { creationTimestamp: null }),
      false,
    ],
  ])("with %s is one: %s", async (_, next, isSpurious) => {
    const world = await createWorld();
    const db = world.list(workload("StatefulSet", "db"));
    world.list(controllerRevision(db, 1, template()));
    world.pass(MINUTE);
    world.create(controllerRevision(db, 2, next));
    expect(await world.types()).toEqual(isSpurious ? ["spurious-rollout db"] : []);
  });

  it("is found among revisions that were already there, with their time and no count of pods", async () => {
    const world = await createWorld();
    const [fresh, old] = [workload("StatefulSet", "fresh"), workload("StatefulSet", "old")];
    world.list(fresh, old);
    const pair = (owner, creationTimestamp: string) => [
      controllerRevision(owner, 2, template(), { creationTimestamp }),
      controllerRevision(owner, 1, WITH_NULL, { creationTimestamp: "2026-01-01T00:00:00Z" }),
    ];
    world.list(...pair(fresh, "2026-03-01T09:00:00Z"), ...pair(old, "2026-02-01T09:00:00Z"));
    expect(await world.findings()).toMatchObject(
      expect.arrayContaining([
        expect.objectContaining({
          state: "active",
          firstSeen: "2026-03-01T09:00:00.000Z",
          incident: null,
          cost: { writes: 1, rollouts: 1, podsReplaced: null },
        }),
        expect.objectContaining({ state: "resolved", firstSeen: "2026-02-01T09:00:00.000Z" }),
      ]),
    );
  });

  it("is found when the old revision went first, and kubechurn restarted in between", async () => {
    const world = await createWorld();
    const owner = { ...widget("set"), metadata: { name: "set", uid: "unwatched" } };
    world.delete(world.list(controllerRevision(owner, 1, WITH_NULL)));
    world.pass(HOUR);
    await world.restart();
    world.create(controllerRevision(owner, 2, template()));
    await world.restart();
    expect(await world.findings()).toMatchObject([
      {
        object: { kind: "Widget", name: "set" },
        evidence: { revisions: { before: "set-1", after: "set-2" } },
      },
    ]);
  });

  it("is found when an old revision is used again", async () => {
    const world = await createWorld();
    const web = world.list(workload());
    const first = replicaSet(web, 1, template(volumes("a", "b")));
    world.list(
      first,
      replicaSet(web, 2, template(volumes("c"))),
      replicaSet(web, 3, template(volumes("b", "a"))),
    );
    expect(await world.types()).toEqual([]);
    world.write(
      first,
      "kube-controller-manager",
      ({ metadata }) => (metadata.annotations["deployment.kubernetes.io/revision"] = "4"),
    );
    expect(await world.findings()).toMatchObject([
      { evidence: { revisions: { before: "web-hash3", after: "web-hash1" } } },
    ]);
  });

  it("is not made of two revisions that a rollback has left side by side", async () => {
    const world = await createWorld();
    const db = world.list(workload("StatefulSet", "db"));
    const made = (day: number) => ({ creationTimestamp: `2026-02-0${day}T00:00:00Z` });
    world.list(
      controllerRevision(db, 1, WITH_NULL, made(1)),
      controllerRevision(db, 4, template(volumes("a")), made(2)),
      controllerRevision(db, 3, template(), made(3)),
    );
    expect(await world.types()).toEqual([]);
  });

  it("bears the pods that it replaces but not a later release's, and resolves after a day", async () => {
    const world = await createWorld();
    const db = world.list(rollingStatefulSet());
    world.list(controllerRevision(db, 1, WITH_NULL));
    world.pass(MINUTE);
    const replacePod = () => world.delete(world.create(pod(db, "db-0")));
    replacePod();
    world.create(controllerRevision(db, 2, template()));
    await world.findings();
    await world.restart();
    replacePod();
    world.pass(MINUTE);
    world.write(db, "helm", ({ spec }) => (spec.template.spec.containers[0].image = "web:2"));
    replacePod();
    world.pass(DAY - HOUR);
    expect(await world.findings()).toMatchObject([{ state: "active", cost: { podsReplaced: 2 } }]);
    world.pass(HOUR);
    expect(await world.findings()).toMatchObject([{ state: "resolved" }]);
  });

  it("is withdrawn when it proves to be the first turn of a loop", async () => {
    const world = await createWorld();
    const web = world.list(workload("Deployment", "web", volumes("a", "b", "c", "d", "e")));
    world.list(replicaSet(web, 1));
    const types = [];
    for (let number = 2; number <= 7; number++) {
      world.pass(16 * MINUTE);
      world.write(web, "operator", ({ spec }) =>
        spec.template.spec.volumes.push(spec.template.spec.volumes.shift()),
      );
      world.create(replicaSet(web, number));
      types.push(...(await world.types()));
    }
    expect(types).toEqual([...Array(3).fill("spurious-rollout web"), ...Array(3).fill("unstable-order web")]);
    expect(await world.findings()).toMatchObject([{ cost: { rollouts: 6 } }]);
  });
});

describe("revisions that were already there", () => {
  async function listed(key: string, minutes: number[]) {
    const world = await createWorld();
    const web = workload();
    const sets = minutes.map((minute, i) => {
      const time = new Date(START - minute * MINUTE).toISOString();
      web.spec.template.metadata.annotations[key] = key.startsWith("checksum") ? digest(time) : time;
      return { time, template: structuredClone(web.spec.template), number: i + 1 };
    });
    world.list(web);
    world.list(
      ...sets.map(({ time, template, number }) => {
        const set = replicaSet(web, number, template);
        return { ...set, metadata: { ...set.metadata, creationTimestamp: time } };
      }),
    );
    return { world, web };
  }

  it("show a volatile value, until the loop itself is seen", async () => {
    const { world, web } = await listed("rendered", [41, 31, 21, 11, 1]);
    const found = {
      type: "volatile-value",
      state: "active",
      fields: ["spec.template.metadata.annotations.rendered"],
    };
    expect(await world.findings()).toMatchObject([
      { ...found, periodSeconds: 600, cost: { rollouts: 4, podsReplaced: null } },
    ]);
    for (let i = 0; i < 4; i++)
      world.write(
        web,
        "helm",
        ({ spec }) => (spec.template.metadata.annotations.rendered = `2026-03-01T12:01:0${i}Z`),
      );
    expect(await world.findings()).toMatchObject([{ ...found, writers: [{ name: "helm" }] }]);
  });

  it.each([
    ["three stamps", "rendered", [31, 21, 11, 1]],
    ["stamps at a person's pace", "rendered", [170, 95, 80, 30, 1]],
    ["a nightly stamp", "rendered", [4, 3, 2, 1, 0].map((days) => days * 1440)],
    ["checksums", "checksum/config", [5, 4, 3, 2, 1]],
    ["restarts", "kubectl.kubernetes.io/restartedAt", [5, 4, 3, 2, 1]],
  ])("show none in %s", async (_, key, minutes) => {
    expect(await (await listed(key, minutes)).world.types()).toEqual([]);
  });
});

describe("a revision explosion", () => {
  const mutated = (nonce: string) => template({}, { annotations: { "policy.example/stamp": nonce } });

  it.each([
    ["the same way", () => "on"],
    ["in a new way", (number: number) => `request-${number}`],
  ])(
    "is found where each child is mutated %s, and replaces the spurious rollouts before it",
    async (_, nonce) => {
      const world = await createWorld();
      const web = world.list(workload());
      for (let number = 1; number <= 3; number++) {
        world.create(replicaSet(web, number, mutated(nonce(number))));
        expect(await world.types()).not.toContain("revision-explosion web");
        world.write(
          web,
          { manager: "kube-controller-manager", subresource: "status" },
          ({ status }) => (status.collisionCount = number),
        );
      }
      world.create(replicaSet(web, 4, mutated(nonce(4))));
      await world.findings();
      world.create(replicaSet(web, 5, mutated(nonce(5))));
      const fields = ['spec.template.metadata.annotations["policy.example/stamp"]'];
      expect(await world.findings()).toMatchObject([
        {
          type: "revision-explosion",
          fields,
          cost: { rollouts: 5 },
          evidence: { revisions: { before: "Deployment web" } },
        },
      ]);
    },
  );

  it("replaces them also when the count of collisions is seen before the fourth revision", async () => {
    const world = await createWorld();
    const web = world.list(workload());
    for (let number = 1; number <= 3; number++) world.create(replicaSet(web, number, mutated("on")));
    expect(await world.types()).toEqual(["spurious-rollout web"]);
    world.write(web, "kube-controller-manager", ({ status }) => (status.collisionCount = 3));
    expect(await world.types()).toEqual(["revision-explosion web"]);
    const fourth = replicaSet(web, 4, mutated("on"));
    fourth.metadata.managedFields = [
      { manager: "controller", operation: "Update", fieldsV1: { "f:spec": {} } },
    ];
    world.create(fourth);
    expect(await world.findings()).toMatchObject([
      { cost: { rollouts: 4 }, writers: [{ name: "controller" }] },
    ]);
  });

  it("is not made of releases whose owner's watch runs late", async () => {
    const world = await createWorld();
    const web = world.list(workload());
    for (let number = 1; number <= 6; number++) {
      world.pass(MINUTE);
      world.create(
        replicaSet(web, number, template({ containers: [{ name: "app", image: `web:${number}` }] })),
      );
    }
    expect(await world.types()).toEqual([]);
  });

  it("is found for a controller that counts no collisions and stamps each revision", async () => {
    const world = await createWorld();
    const set = world.list(widget("set", { template: template() }));
    for (let number = 1; number <= 4; number++) {
      world.pass(MINUTE);
      world.create(controllerRevision(set, number, mutated(`2026-03-01T12:0${number}:00Z`)));
    }
    expect(await world.types()).toEqual(["revision-explosion set"]);
  });
});

describe("after 150 releases that all kept their revision", () => {
  const release = (number: number, metadata = {}) =>
    template({ containers: [{ name: "app", image: `db:${number}` }] }, metadata);
  const copy = release(150, { creationTimestamp: null });

  it.each([
    ["another release", [release(151)], []],
    ["a copy of the last", [copy], ["spurious-rollout db"]],
    ["four such copies", [copy, copy, copy, copy], ["revision-explosion db"]],
  ])("%s is judged as after one", async (_, next, types) => {
    const world = await createWorld();
    const db = world.list(workload("StatefulSet", "db"));
    for (let number = 1; number <= 150; number++) world.list(controllerRevision(db, number, release(number)));
    world.pass(MINUTE);
    for (const [at, content] of next.entries()) world.create(controllerRevision(db, 151 + at, content));
    expect(await world.types()).toEqual(types);
  });
});

it("counts all 150 revisions of an explosion, though a release is compared with fewer", async () => {
  const world = await createWorld();
  const db = world.list(workload("StatefulSet", "db"));
  for (let number = 1; number <= 150; number++) {
    world.create(controllerRevision(db, number, template()));
    if (number % 10 === 0) await world.findings();
  }
  expect(await world.findings()).toMatchObject([{ type: "revision-explosion", cost: { rollouts: 150 } }]);
});
