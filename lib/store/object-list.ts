/**
 * A count for each of some objects, packed in about two bytes an object. A week has a million such counts: an engine
 * takes seconds to add them up as rows, and this file milliseconds.
 *
 * On disk, in order of id: the distance from the id before, then the count, with -1, 1, -2, 2 … folded to 1, 2, 3,
 * 4 … Both are written seven bits a byte, lowest first, with the top bit set where more follow.
 */
export type ObjectList = Uint8Array;

type Visit = (id: number, count: number) => void;

/** Only sums above it are visited. It may be raised on the way. */
type Bar = { height: number };

const MORE = 128;
const LONGEST_ENTRY = 13;

class Packer {
  private bytes = Buffer.allocUnsafe(2 * LONGEST_ENTRY);
  private length = 0;
  private id = 0;

  /** Ids must rise. */
  readonly add: Visit = (id, count) => {
    if (count === 0) return;
    if (this.length + LONGEST_ENTRY > this.bytes.length)
      this.bytes = Buffer.concat([this.bytes], 4 * this.length);
    this.write(id - this.id);
    this.write(count < 0 ? -2 * count - 1 : 2 * count);
    this.id = id;
  };

  finish(): ObjectList {
    return this.bytes.subarray(0, this.length);
  }

  private write(number: number): void {
    let rest = number;
    for (; rest >= MORE; rest = Math.floor(rest / MORE)) this.bytes[this.length++] = MORE + (rest % MORE);
    this.bytes[this.length++] = rest;
  }
}

/** Stands at one object of a list. */
class Cursor {
  id = 0;
  count = 0;
  done = false;
  private at = 0;

  constructor(private readonly list: ObjectList) {
    this.advance();
  }

  advance(): void {
    this.done = this.at >= this.list.length;
    if (this.done) return;
    this.id += this.read();
    this.count = unfolded(this.read());
  }

  /** Adds the counts up to the end of the block that begins at `first`. */
  addToBlock(first: number): void {
    for (; !this.done && this.id - first < BLOCK; this.advance()) {
      const from = (this.id - first) | 0;
      sums[from] = (sums[from] ?? 0) + this.count;
      const to = this.addShortEntries(from);
      for (let stretch = from >> STRETCH_BITS; stretch <= to >> STRETCH_BITS; stretch++)
        isTouched[stretch] = 1;
      this.id = first + to;
    }
  }

  /** Nearly all entries are two bytes and positive, and a loop for those alone is several times as quick. */
  private addShortEntries(from: number): number {
    const { list } = this;
    let at = this.at;
    let slot = from;
    for (const end = list.length - 1; at < end; at += 2) {
      const distance = list[at] ?? 0;
      const folded = list[at + 1] ?? 0;
      if ((distance | folded) >= MORE || folded & 1 || slot + distance >= BLOCK) break;
      slot += distance;
      sums[slot] = (sums[slot] ?? 0) + (folded >> 1);
    }
    this.at = at;
    return slot;
  }

  private read(): number {
    let byte = this.list[this.at++] ?? 0;
    let number = byte % MORE;
    for (let scale = MORE; byte >= MORE && scale <= Number.MAX_SAFE_INTEGER; scale *= MORE) {
      byte = this.list[this.at++] ?? 0;
      number += (byte % MORE) * scale;
    }
    return number;
  }
}

function unfolded(folded: number): number {
  return (folded >>> 1) ^ -(folded & 1);
}

export function listOf(counts: [id: number, count: number][]): ObjectList {
  const packer = new Packer();
  let sum = 0;
  for (const [index, [id, count]] of counts.sort((a, b) => a[0] - b[0]).entries()) {
    sum += count;
    if (counts[index + 1]?.[0] === id) continue;
    packer.add(id, sum);
    sum = 0;
  }
  return packer.finish();
}

/** Ids are added up a block at a time, so that the memory needed does not grow with them. */
const BLOCK = 65_536;
const sums = new Int32Array(BLOCK);
/** Only the stretches of the block that were added to are read. */
const STRETCH_BITS = 6;
const isTouched = new Uint8Array(BLOCK >> STRETCH_BITS);

/**
 * Visits each object whose sum over the lists is not zero, by id, and answers how many there are. `visit` must not
 * throw, or add up lists itself.
 */
export function eachSum(
  lists: ObjectList[],
  visit: Visit,
  bar: Bar = { height: Number.NEGATIVE_INFINITY },
): number {
  let objects = 0;
  let cursors = lists.filter((list) => list.length > 0).map((list) => new Cursor(list));
  while (cursors.length > 0) {
    const first = cursors.reduce((least, { id }) => Math.min(least, id), Number.POSITIVE_INFINITY);
    for (const cursor of cursors) cursor.addToBlock(first);
    objects += drainBlock(first, visit, bar);
    cursors = cursors.filter(({ done }) => !done);
  }
  return objects;
}

function drainBlock(first: number, visit: Visit, bar: Bar): number {
  let objects = 0;
  for (let stretch = isTouched.indexOf(1); stretch >= 0; stretch = isTouched.indexOf(1, stretch)) {
    isTouched[stretch] = 0;
    const end = (stretch + 1) << STRETCH_BITS;
    for (let slot = stretch << STRETCH_BITS; slot < end; slot++) {
      const sum = sums[slot] ?? 0;
      sums[slot] = 0;
      objects += Number(sum !== 0);
      if (sum > bar.height && sum !== 0) visit(first + slot, sum);
    }
  }
  return objects;
}

export function mergeLists(lists: ObjectList[]): ObjectList {
  if (lists.length === 1 && lists[0]) return lists[0];
  const packer = new Packer();
  eachSum(lists, packer.add);
  return packer.finish();
}

/** The part of a list that is about these objects, whose ids must rise, and the sum of its counts. */
export function partOf(list: ObjectList, ids: number[]): { objects: ObjectList; updates: number } {
  const packer = new Packer();
  let updates = 0;
  let at = 0;
  for (const cursor = new Cursor(list); !cursor.done && at < ids.length; cursor.advance()) {
    if ((ids[at] ?? 0) < cursor.id) at = firstNotBelow(ids, cursor.id, at);
    if (ids[at] !== cursor.id) continue;
    packer.add(cursor.id, cursor.count);
    updates += cursor.count;
  }
  return { objects: packer.finish(), updates };
}

function firstNotBelow(ids: number[], id: number, from: number): number {
  let low = from;
  for (let high = ids.length; low < high; ) {
    const middle = (low + high) >>> 1;
    if ((ids[middle] ?? 0) < id) low = middle + 1;
    else high = middle;
  }
  return low;
}

export type ObjectCount = { id: number; count: number };

export function byCount(a: ObjectCount, b: ObjectCount): number {
  return b.count - a.count || a.id - b.id;
}

export type Ranking = { objects: number; busiest: ObjectCount[] };

/** How many objects the lists count, and the `limit` with the largest sums. */
export function rankLists(lists: ObjectList[], limit: number): Ranking {
  let busiest: ObjectCount[] = [];
  const bar = { height: 0 };
  const keep: Visit = (id, count) => {
    if (busiest.push({ id, count }) <= 2 * limit) return;
    busiest = busiest.sort(byCount).slice(0, limit);
    bar.height = busiest.at(-1)?.count ?? 0;
  };
  const objects = eachSum(lists, keep, bar);
  return { objects, busiest: busiest.sort(byCount).slice(0, limit) };
}

export function countObjects(lists: ObjectList[]): number {
  return eachSum(lists, () => {}, { height: Number.POSITIVE_INFINITY });
}
