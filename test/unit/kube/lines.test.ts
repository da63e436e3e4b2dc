import fc from "fast-check";
import { expect, test } from "vitest";
import { LineSplitter } from "@/lib/kube/lines";

const line = fc.string({ unit: "binary" }).map((text) => text.replaceAll("\n", ""));

test("lines come out whole, or as null when over the limit, wherever the bytes are cut", () => {
  const cutsAndLimit = [fc.array(fc.nat(200)), fc.nat(50)];
  const property = fc.property(fc.array(line), ...cutsAndLimit, (lines, cuts, limit) => {
    const bytes = Buffer.from(lines.map((text) => `${text}\n`).join(""));
    const edges = [0, ...cuts.sort((a, b) => a - b)];
    const splitter = new LineSplitter(limit);
    const read = edges.flatMap((edge, index) => splitter.push(bytes.subarray(edge, edges[index + 1])));
    expect(read.map((bytes) => bytes?.toString() ?? null)).toEqual(
      lines.map((text) => (Buffer.byteLength(text) > limit ? null : text)),
    );
    expect(splitter.midLine).toBe(false);
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});

test("an unfinished line is held back", () => {
  const splitter = new LineSplitter();
  expect(splitter.push(Buffer.from("one\ntw"))).toEqual([Buffer.from("one")]);
  expect(splitter.midLine).toBe(true);
});
