import { expect, it } from "vitest";
import { BodyCache } from "@/lib/recorder/cache/body-cache";

const configMap = (name: string, length: number) => ({
  apiVersion: "v1",
  kind: "ConfigMap",
  metadata: { name },
  data: { text: "x".repeat(length) },
});

it("keeps few large objects parsed, even where the first of their kind was small", () => {
  const cache = new BodyCache();
  cache.hold(configMap("small", 10));
  const bodies = Array.from({ length: 50 }, (_, index) => cache.hold(configMap(`large-${index}`, 1e6)));
  expect(bodies.filter(({ open }) => open).length).toBeLessThanOrEqual(36);
  expect(cache.read(bodies[0])).toEqual(configMap("large-0", 1e6));
});
