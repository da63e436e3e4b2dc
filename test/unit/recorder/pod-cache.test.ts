import fc from "fast-check";
import { expect, it } from "vitest";
import { slimPod } from "@/lib/pods/slim-pod";
import { PodCache } from "@/lib/recorder/cache/pod-cache";

const [NAMESPACES, OWNERS] = [
  ["shop", "bank"],
  ["a", "b", "c"],
];

function podOf({ serial, owner, tier, phase = "Running" }) {
  const ownerReferences = owner ? [{ apiVersion: "v1", kind: "Node", name: owner, uid: owner }] : [];
  const namespace = NAMESPACES[serial % 2];
  const metadata = {
    name: `pod-é${serial}`,
    uid: `uid-${serial}`,
    namespace,
    labels: { tier },
    ownerReferences,
  };
  return slimPod({ apiVersion: "v1", kind: "Pod", metadata, status: { phase } });
}

const sorted = (pods) => pods.toSorted((a, b) => a.uid.localeCompare(b.uid));

it("answers as a plain list of pods does, however few it keeps inflated", () => {
  const step = fc.record({
    serial: fc.nat(12),
    owner: fc.constantFrom(null, ...OWNERS),
    tier: fc.constantFrom("web", "db"),
    phase: fc.constantFrom("Running", "Pending", "deleted"),
  });
  const property = fc.property(
    fc.array(step, { minLength: 30 }),
    fc.integer({ min: 1, max: 8 }),
    (steps, open) => {
      const [cache, plain] = [new PodCache(open), new Map()];
      for (const one of steps) {
        const { uid } = podOf(one);
        if (one.phase === "deleted") {
          cache.delete(uid);
          plain.delete(uid);
        } else {
          cache.set(podOf(one));
          plain.set(uid, podOf(one));
        }
      }
      const all = sorted([...plain.values()]);
      expect(cache.uids().sort()).toEqual([...plain.keys()].sort());
      expect(all.map(({ uid }) => cache.get(uid))).toEqual(all);
      for (const uid of OWNERS)
        expect(sorted(cache.ownedBy(uid))).toEqual(all.filter(({ owner }) => owner?.uid === uid));
      for (const name of NAMESPACES)
        expect(sorted(cache.within(name, ({ tier }) => tier === "web"))).toEqual(
          all.filter(({ namespace, labels }) => namespace === name && labels.tier === "web"),
        );
    },
  );
  fc.assert(property, { seed: 20, numRuns: 100 });
});

it("lets go of a quiet owner's pods, and not of a DaemonSet's thousands", () => {
  const cache = new PodCache(1000);
  const [quiet, daemon] = ["quiet", "daemons"].map((owner, serial) => podOf({ serial, owner, tier: "web" }));
  cache.set(quiet);
  cache.set(daemon);
  for (let serial = 2; serial < 3000; serial++)
    cache.set(podOf({ serial, owner: serial < 1500 ? "daemons" : `job-${serial}`, tier: "web" }));
  expect(cache.get(quiet.uid)).toEqual(quiet);
  expect(cache.get(quiet.uid)).not.toBe(quiet);
  expect(cache.get(daemon.uid)).toBe(daemon);
});
