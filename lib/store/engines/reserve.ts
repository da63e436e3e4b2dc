import { randomBytes } from "node:crypto";
import { existsSync, readFileSync, rmSync, statfsSync, writeFileSync } from "node:fs";
import { join } from "node:path";

/** The size beyond which no file of this process can grow, as `ulimit -f` sets it. Only Linux tells. */
export function largestFileBytes(): number {
  const limits = existsSync("/proc/self/limits") ? readFileSync("/proc/self/limits", "utf8") : "";
  return Number(/^Max file size +(\d+)/m.exec(limits)?.[1] ?? Number.POSITIVE_INFINITY);
}

/** A file that only takes up room. SQLite must write in order to delete, so a full volume needs some to give up. */
export class Reserve {
  private readonly file: string;

  constructor(private readonly folder: string) {
    this.file = join(folder, "reserve");
  }

  /** None where the file system does not tell: the store's own next write reports any fault. */
  freeBytes(): number {
    try {
      const { bavail, bsize } = statfsSync(this.folder);
      return bavail * bsize;
    } catch {
      return 0;
    }
  }

  /** Takes up to `bytes`, and at most a quarter of what is free. */
  hold(bytes: number): void {
    if (existsSync(this.file)) return;
    try {
      // Zeros would take no room on a file system that compresses.
      const filler = Buffer.alloc(Math.floor(Math.min(bytes, this.freeBytes() / 4)), randomBytes(2 ** 20));
      writeFileSync(this.file, filler, { mode: 0o600 });
    } catch {
      // Whatever part was written serves, and the store's own next write reports the fault.
    }
  }

  release(): void {
    rmSync(this.file, { force: true });
  }
}
