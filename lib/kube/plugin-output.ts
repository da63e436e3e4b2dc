import type { Readable } from "node:stream";
import { isatty } from "node:tty";
import { maskText } from "@/lib/redaction/text";
import { plain } from "@/lib/util/words";

/** A prompt may end without a line break, so text is shown when the plugin has paused for this long. */
const PAUSE = 100;
/** A plugin that draws a spinner never pauses. */
const LONGEST_HOLD = 500;
const LONGEST_MESSAGE = 16_000;
const LINK = /(https?:\/\/\S+)/;
/** The middle of the word "code", where a device code such as F8K2LMNP9 or WDJB-MJH7 follows. */
const WITHIN_CODE_LABEL = /(?<=[cC]o)(?=de(?: is)?\W{1,8}[A-Z\d][A-Z\d-]{4,14}(?![\w-]))/g;
const WORD_JOINER = "\u2060";

export type ShowLine = (line: string) => void;

/**
 * Passes on an exec plugin's standard error, where it prints login links and device codes. Anywhere but on a terminal
 * that is a log, so credentials are hidden. Answers a function that passes on what is still held.
 */
export function relayOutput(stderr: Readable, show: ShowLine = showOnStderr): () => void {
  if (isatty(2)) {
    stderr.pipe(process.stderr, { end: false });
    return () => {};
  }
  let [held, heldSince] = ["", 0];
  function flush(): void {
    const lines = withLoginKept(held).split(/[\r\n]+/);
    held = "";
    for (const line of lines) if (line.trim()) show(plain(line));
  }
  const timer = setTimeout(flush, PAUSE).unref();
  stderr.on("data", (text: string) => {
    if (!held) heldSince = performance.now();
    held = (held + text).slice(0, LONGEST_MESSAGE);
    if (performance.now() - heldSince < LONGEST_HOLD) timer.refresh();
  });
  return flush;
}

function showOnStderr(line: string): void {
  process.stderr.write(`${line}\n`);
}

/** The end of a plugin's standard error, without anything that is labelled or shaped like a credential. */
export function summaryOf(stderr: string): string {
  return hideOpaque(hideLabelled(stderr)).replace(/\s+/g, " ").trim().slice(-400);
}

/** A login link and a device code look like credentials too, but are of no use unless they are whole. */
function withLoginKept(text: string): string {
  // Redaction goes by a value's label, and so passes over one whose label it cannot read.
  const masked = maskText(text.replace(WITHIN_CODE_LABEL, WORD_JOINER), () => "[hidden]", false);
  return hideLabelled(masked.replaceAll(WORD_JOINER, ""))
    .split(LINK)
    .map((part) => (LINK.test(part) ? part : hideOpaque(part)))
    .join("");
}

function hideLabelled(text: string): string {
  return text.replace(/((?:token|secret|password|key)["']?[=:]\s?|bearer\s)\S*\d\S*/gi, "$1[hidden]");
}

function hideOpaque(text: string): string {
  return text.replace(/[\w+/=.-]{20,}/g, (word) =>
    /\d/.test(word) && /[a-z]/i.test(word) ? "[hidden]" : word,
  );
}
