import fc from "fast-check";
import { expect, it } from "vitest";
import { createRedactor } from "@/lib/redaction/redactor";

const S = "hunter2Xq9";
const key = fc.constantFrom(
  ...[
    "kind",
    "data",
    "name",
    "value",
    "op",
    "path",
    "field",
    "message",
    "env",
    "args",
    "labels",
    "password",
    "x",
  ],
);
const scalar = fc.constantFrom(
  S,
  "Secret",
  "TOKEN",
  "--token",
  "/data/a",
  "a.password",
  `Invalid value: "${S}"`,
  1e6,
  null,
);
const { map, value } = fc.letrec((tie) => ({
  value: fc.oneof({ maxDepth: 3 }, scalar, tie("map"), fc.array(tie("value"), { maxLength: 3 })),
  map: fc.dictionary(key, tie("value"), { maxKeys: 5, noNullPrototype: true }),
}));

/** Puts a value at the end of a route, and shares all that lies off it. */
function edited(old, [step, ...rest], name, leaf) {
  if (typeof old !== "object" || old === null) return leaf;
  const keys = Object.keys(old);
  const at = step === undefined ? undefined : keys[step % keys.length];
  if (Array.isArray(old))
    return at === undefined ? [leaf, ...old] : old.with(at, edited(old[at], rest, name, leaf));
  return at === undefined ? { ...old, [name]: leaf } : { ...old, [at]: edited(old[at], rest, name, leaf) };
}

it.each([false, true])(
  "redacts a version the same with and without the one before it (strict: %s)",
  (strict) => {
    const redactor = createRedactor({ key: Buffer.from("key"), strict });
    const edit = fc.tuple(fc.array(fc.nat(9), { maxLength: 3 }), key, fc.oneof(scalar, scalar, value));
    const property = fc.property(map, fc.array(edit), (first, edits) => {
      let past = { seen: first, clean: redactor.object(first) };
      for (const [route, name, leaf] of edits) {
        const seen = edited(past.seen, route, name, leaf);
        past = { seen, clean: redactor.object(seen, past) };
        expect(past.clean).toEqual(redactor.object(seen));
      }
    });
    fc.assert(property, { seed: 4, numRuns: Number(process.env.FUZZ_RUNS ?? 1500) });
  },
);

it.each([
  [{ name: "LEVEL", value: S }, { name: "TOKEN" }],
  [{ kind: "ConfigMap", data: { a: S } }, { kind: "Secret" }],
  [{ field: "spec.level", message: `Invalid value: "${S}"` }, { field: "spec.password" }],
])("masks the unchanged part of %j once its neighbour becomes %j", (part, change) => {
  const redactor = createRedactor({ key: Buffer.from("key") });
  const seen = { part };
  const clean = redactor.object(seen);
  expect(JSON.stringify(clean)).toContain(S);
  expect(JSON.stringify(redactor.object({ part: { ...part, ...change } }, { seen, clean }))).not.toContain(S);
});
