import { expect, it, onTestFinished, vi } from "vitest";
import { markValue } from "@/lib/findings/history/volatility";

function isShuffled(before: string, after: string) {
  const kept = { write: { time: 0 }, shuffled: false };
  markValue(kept, { op: "replace", nature: "meaningful", before, after });
  return kept.shuffled;
}

it("does not sort the words of a text whose letters changed", () => {
  const sort = vi.spyOn(Array.prototype, "sort");
  onTestFinished(() => sort.mockRestore());
  const shuffled = isShuffled("a b c 1", "a b c 2");
  expect([shuffled, sort.mock.calls.length]).toEqual([false, 0]);
});

it("tells shuffled parts, whatever separates them, from shuffled letters", () => {
  expect(isShuffled("a b;c", "c|a b")).toBe(true);
  expect(isShuffled("a,\nb\nc ", "c\nb\na\n\u00a0")).toBe(true);
  expect(isShuffled("ab cd", "ac bd")).toBe(false);
});
