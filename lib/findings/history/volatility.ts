import type { Change } from "@/lib/model/change";
import type { Millis } from "@/lib/model/time";
import { DAY } from "@/lib/util/time";
import type { FieldChange } from "./write";

/** A time of day with or without its date, or seconds since the epoch and their fractions, inside a longer text. */
const EMBEDDED_TIME =
  /(?:\d{4}[-/]\d\d[-/]\d\d[T _])?\d\d:\d\d:\d\d(?:[.,]\d+)?|\b(?:1[6-9]|2[01])\d{8}(?:\d{3}){0,3}\b/g;
const LETTER_OR_DIGIT = /[A-Za-z0-9]/;
/** Dots count only in a long word, such as a salted hash: a short one with dots is a version or an address. */
const TOKEN = /^(?:[\w+/=\n-]{5,}|(?=.*[A-Za-z]{3})[\w+/=.$-]{30,})$/;
const QUANTITY = /^\d+(?:[KMGTPE]i|[KMGT]B|m?s|[mhkKMGT])$/;
/** Within a text, a word that is long enough to be an id. */
const ID = /[\w+/=-]{5,}/g;
const LONGEST_TEXT = 20_000;
const TOKEN_KEPT = 64;

/** Marks a change whose new value is a time, has grown, is shuffled, or could be a random word. It needs the values whole, before they are abridged. */
export function markValue(kept: FieldChange, { op, before, after, nature }: Change): void {
  if (nature === "timestamp") kept.timeLike = true;
  if (nature !== "meaningful" || typeof before !== typeof after) return;
  if (op === "reorder") kept.shuffled = true;
  if (typeof after !== "string" && typeof after !== "number") return;
  const [old, now] = [String(before), String(after)];
  if (hasGrown(old, now)) kept.grew = true;
  else if (isShuffled(old, now)) kept.shuffled = true;
  if (kept.shuffled || now.length < 5 || now.length > LONGEST_TEXT) return;
  const isClock =
    typeof after === "number" ? isNow(after, kept.write.time) : withoutTimes(old) === withoutTimes(now);
  if (isClock) kept.timeLike = true;
  // Numbers drawn from a range, as ports are, share their first digits.
  else if (typeof after === "number" && /^\d{5}$/.test(now))
    kept.token = now.endsWith("00") ? undefined : now;
  else if (!/^\d{5}$/.test(now)) kept.token = differingWord(old, now) ?? differingId(old, now);
}

/** Where two texts differ in several places, but only in times and ids, the first of those ids. */
function differingId(before: string, after: string): string | undefined {
  const [old, now] = [withoutTimes(before), withoutTimes(after)];
  if (old.replace(ID, "") !== now.replace(ID, "")) return undefined;
  const ids = old.match(ID) ?? [];
  const tokens = (now.match(ID) ?? []).flatMap((id, i) =>
    id === ids[i] ? [] : [differingWord(ids[i] ?? "", id)],
  );
  return tokens.every(Boolean) ? tokens[0] : undefined;
}

/** Sorting the words of a long text is slow, so it is left until their letters add up alike. */
function isShuffled(old: string, now: string): boolean {
  return old.length === now.length && letterSum(old) === letterSum(now) && sorted(old) === sorted(now);
}

/** The same for any order of the parts that `sorted` finds, whatever stands between them. */
function letterSum(text: string): number {
  const trimmed = text.trim();
  let sum = 0;
  for (let at = 0; at < trimmed.length; at++) {
    const code = trimmed.charCodeAt(at);
    if (code > 0x20 && code !== 0x2c && code !== 0x3b && code !== 0x7c)
      sum = (sum + Math.imul(code, code)) | 0;
  }
  return sum;
}

function sorted(text: string): string {
  const trimmed = text.trim();
  return trimmed
    .split(trimmed.includes("\n") ? /,?\n/ : /[ ;|]/)
    .sort()
    .join("\n");
}

function hasGrown(old: string, now: string): boolean {
  if (/^\d+$/.test(old) && /^\d+$/.test(now)) return Number(now) > Number(old);
  if (now.length <= old.length) return false;
  // What is added may stand anywhere, as inside the brackets of embedded JSON.
  let head = 0;
  while (head < old.length && old[head] === now[head]) head++;
  return now.endsWith(old.slice(head));
}

export function withoutTimes(text: string): string {
  return text.replace(EMBEDDED_TIME, "");
}

/** A bare number could be any amount, unless it is the present in seconds, or in milli-, micro- or nanoseconds. */
function isNow(number: number, time: Millis): boolean {
  return number > 1e9 && [1e3, 1, 1e-3, 1e-6].some((unit) => Math.abs(number * unit - time) < DAY);
}

/** The word around the difference, provided that most of it differs: `step1` to `step2` is counting, not chance. */
function differingWord(before: string, after: string): string | undefined {
  const shorter = Math.min(before.length, after.length);
  let head = 0;
  let tail = 0;
  while (head < shorter && before[head] === after[head]) head++;
  while (tail < shorter - head && before.at(-1 - tail) === after.at(-1 - tail)) tail++;
  const differing = after.length - tail - head;
  while (head > 0 && LETTER_OR_DIGIT.test(after.charAt(head - 1))) head--;
  while (tail > 0 && LETTER_OR_DIGIT.test(after.charAt(after.length - tail))) tail--;
  const word = after.slice(head, after.length - tail);
  if (differing < word.length * 0.55 || !TOKEN.test(word) || QUANTITY.test(word)) return undefined;
  if (word.length === after.length && word.length <= TOKEN_KEPT) return after;
  // Spreading makes a copy; a slice alone would keep the whole text alive.
  return [...word.slice(0, TOKEN_KEPT)].join("");
}

/** Whether successive words look drawn by chance rather than chosen. One word is too short to tell. */
export function areRandom(words: string[]): boolean {
  const lengths = words.map((word) => word.length);
  const [shortest, longest] = [Math.min(...lengths), Math.max(...lengths)];
  if (words.length < 2 || shortest < longest * 0.7) return false;
  const text = words.join(" ");
  if (!/[A-Za-z]/.test(text)) return shortest >= 9 || !isSorted(words.map(Number));
  if (words.every((word) => /^[0-9a-f]{7,}$/.test(word))) return true;
  // Words that people choose seldom switch between digits and letters, and are over a third vowels.
  const switches = text.match(/\d(?=[A-Za-z])|[A-Za-z](?=\d)|[a-z](?=[A-Z])/g)?.length ?? 0;
  if (switches >= text.length * 0.17) return true;
  const vowels = text.match(/[aeiou]/gi)?.length ?? 0;
  return shortest === longest && !/[_/-]/.test(text) && vowels < shortest * words.length * 0.27;
}

/** Hexadecimal, as a checksum, a commit or the fingerprint of a redacted value is. */
export function isHashLike(word: string | undefined): boolean {
  return word !== undefined && /^[0-9a-f]{7,}$/.test(word) && /[a-f]/.test(word);
}

function isSorted(numbers: number[]): boolean {
  const steps = numbers.slice(1).map((number, i) => Math.sign(number - (numbers[i] ?? 0)));
  return new Set(steps).size === 1;
}
