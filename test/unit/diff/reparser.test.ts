import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { Reparser } from "@/lib/diff/reparser";
import { shareLeaves } from "@/lib/diff/share-leaves";

const RUNS = { seed: 3, numRuns: Number(process.env.FUZZ_RUNS ?? 1500) };
const LONG = JSON.stringify("x".repeat(170));

// Texts are built from pieces, so that they can hold what JSON.stringify never writes: spaces and repeated keys.
const space = fc.constantFrom("", "", "", "", " ", "\n\t");
const key = fc.constantFrom('"a"', '"b"', '"c"', '"d"', '"\\u0061"', '"80"', '"__proto__"', '"é"', '"a\\":"');
const scalar = fc.constantFrom(
  "1",
  "12",
  "-1.5e3",
  "null",
  "true",
  '""',
  '"},{"',
  '"\\\\"',
  '"😀"',
  "{}",
  "[]",
  LONG,
  LONG,
);
const { map: text } = fc.letrec((tie) => ({
  value: fc.tuple(space, fc.oneof({ maxDepth: 4 }, scalar, tie("map"), tie("list")), space),
  map: fc
    .uniqueArray(fc.tuple(key, tie("value")), { maxLength: 4, selector: ([name]) => name })
    .map((members) => ["{", members.map(([name, value], i) => [i > 0 ? "," : "", name, ":", value]), "}"]),
  list: fc
    .array(tie("value"), { maxLength: 4 })
    .map((items) => ["[", items.map((item, i) => [i > 0 ? "," : "", item]), "]"]),
}));
const anyPiece = fc.oneof(key, space, fc.constantFrom(",", ":", "}", "]", "[", '"', "0", ',"z":1', ",2"));
/** Most edits swap one value for another. The rest put anything anywhere, which seldom leaves JSON. */
const edit = fc.record({ at: fc.nat(), piece: fc.oneof(scalar, scalar, scalar, anyPiece) });

function outcome(parse) {
  try {
    return JSON.stringify(parse());
  } catch (error) {
    return error.name;
  }
}

const bytesOf = (value) => Buffer.from(JSON.stringify(value));

describe("a reparser", () => {
  it("answers as JSON.parse does, whatever came before, and leaves its earlier answers alone", () => {
    const property = fc.property(text, fc.array(fc.array(edit, { maxLength: 3 })), (first, steps) => {
      const reparser = new Reparser();
      let pieces = first.flat(100).filter(Boolean);
      const answers = [];
      for (const edits of [[], ...steps]) {
        const next = [...pieces];
        const values = next.flatMap((piece, i) =>
          /^[\s,:]|^[[\]{}]$/.test(piece) || next[i + 1] === ":" ? [] : i,
        );
        for (const { at, piece } of edits)
          next[at % 4 > 0 && values.length > 0 ? values[at % values.length] : at % next.length] = piece;
        const json = next.join("");
        const expected = outcome(() => JSON.parse(json));
        const parse = () => answers[answers.push([reparser.parse(Buffer.from(json)), expected]) - 1][0];
        expect(outcome(parse)).toBe(expected);
        if (expected !== "SyntaxError") pieces = next;
      }
      for (const [answer, expected] of answers) expect(JSON.stringify(answer)).toBe(expected);
    });
    fc.assert(property, RUNS);
  });

  it("shares the parts whose text is unchanged, while those around them grow and shrink", () => {
    const reparser = new Reparser();
    const long = { text: "x".repeat(200) };
    const version = (count, more = {}) => ({
      count,
      spec: { count, long },
      status: { long, ...more },
      end: [long],
    });
    const first = reparser.parse(bytesOf(version(9)));
    for (const next of [version(10), version(123456, { ready: 1 }), version("none"), version(1)]) {
      const parsed = reparser.parse(bytesOf(next));
      expect(parsed).toEqual(next);
      expect(parsed.spec.long).toBe(first.spec.long);
      expect(parsed.end).toBe(first.end);
    }
  });

  it("shares parts with a value that it was told to assume, and takes nothing else from it", () => {
    const long = { text: "é".repeat(200) };
    const reparser = new Reparser();
    reparser.parse(bytesOf({ other: long, document: true }));
    const parsed = reparser.assume({ token: "masked", long }).parse(bytesOf({ token: "plain", long }));
    expect(parsed).toEqual({ token: "plain", long });
    expect(parsed.long).toBe(long);
  });

  it.each([
    ["a list is emptied", `{"a":[${LONG}]}`, '{"a":[]}'],
    ["the text is cut short", `{"a":${LONG},"b":12}`, `{"a":${LONG},"b":1`],
    ["more follows the end", `{"a":${LONG},"b":1}`, `{"a":${LONG},"b":2}{}`],
    ["a repeated key changes", `{"a":1,"b":${LONG},"a":2}`, `{"a":3,"b":${LONG},"a":2}`],
    ["a key is a number", `{"a":1,"80":${LONG}}`, `{"a":2,"80":${LONG}}`],
  ])("is not misled where %s", (_, first, second) => {
    const reparser = new Reparser();
    reparser.parse(Buffer.from(first));
    expect(outcome(() => reparser.parse(Buffer.from(second)))).toBe(outcome(() => JSON.parse(second)));
  });

  it("takes a document that nests deeper than the stack", () => {
    const reparser = new Reparser();
    const nested = (leaf) =>
      Buffer.from(`{"n":${leaf},"deep":${'{"a":'.repeat(50_000)}${leaf}${"}".repeat(50_001)}`);
    reparser.parse(nested(1));
    expect(reparser.parse(nested(2)).n).toBe(2);
  });
});

it("shares leaves only between maps with the same keys in the same order", () => {
  const json =
    '{"a":{"x":{},"y":{}},"b":{"x":{},"y":{}},"c":{"y":{},"x":{}},"d":{"x1:y":{}},"e":{"x":{},"y":[]}}';
  const value = shareLeaves(JSON.parse(json));
  expect(JSON.stringify(value)).toBe(json);
  expect(value.b).toBe(value.a);
});
