import { KubechurnError } from "@/lib/util/errors";

/** About twice as many as the largest object that etcd stores by default can hold, so no one object is refused. */
const WINDOW = 1_000_000;
/** Without white space. Bare managedFields, the densest part of an object, have twice as many. */
const LEAST_CHARS_EACH = 5;

/** Refuses text that is little but empty maps and lists. A parser would need thirty times its size in memory. */
export class DensityCheck {
  private opened = 0;
  private chars = 0;

  constructor(private readonly name: string) {}

  /** For when the text so far no longer takes any memory. */
  restart(): void {
    this.opened = 0;
    this.chars = 0;
  }

  push(text: string): void {
    for (let at = 0; at < text.length; at++) {
      const code = text.charCodeAt(at);
      if (code > 0x20) this.chars++;
      if ((code !== 0x7b && code !== 0x5b) || ++this.opened < WINDOW) continue;
      if (this.chars < WINDOW * LEAST_CHARS_EACH)
        throw new KubechurnError(
          "bad-input",
          `Cannot read ${this.name}: it has a million maps or lists in a row that hold next to nothing`,
        );
      this.restart();
    }
  }
}
