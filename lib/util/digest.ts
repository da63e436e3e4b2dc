import { hash } from "node:crypto";

/** Sixteen hex digits that stand for the parts, the same in every run. */
export function digest(...parts: string[]): string {
  // A slice of the whole digest's text would keep all of that in memory.
  return hash("sha256", JSON.stringify(parts), "buffer").toString("hex", 0, 8);
}
