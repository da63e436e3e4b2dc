// Finds where values lie in the bytes of JSON, without parsing them. It checks nothing: JSON.parse does.

const QUOTE = 0x22;
const COMMA = 0x2c;
const COLON = 0x3a;
const BACKSLASH = 0x5c;
const SPACE = 0x20;

// Setting bit 5 turns a square bracket into the curly one.
const opens = (byte: number) => (byte | 0x20) === 0x7b;
const closes = (byte: number) => (byte | 0x20) === 0x7d;

function endOfString(bytes: Uint8Array, start: number): number {
  for (let at = start + 1; at < bytes.length; at++) {
    const byte = bytes[at];
    if (byte === QUOTE) return at + 1;
    if (byte === BACKSLASH) at++;
  }
  return bytes.length;
}

/** The comma, colon or bracket that follows the key or value at `start`. */
export function endOfValue(bytes: Uint8Array, start: number): number {
  let depth = 0;
  let at = start;
  while (at < bytes.length) {
    const byte = bytes[at] ?? 0;
    if (byte === QUOTE) {
      at = endOfString(bytes, at);
      continue;
    }
    if (opens(byte)) depth++;
    else if (closes(byte) ? depth-- === 0 : depth === 0 && (byte === COMMA || byte === COLON)) break;
    at++;
  }
  return at;
}

/** The start and the end of each value in the map or list at `start`, counted from there. Spaces count as the value's. */
export function extentsOfMembers(bytes: Uint8Array, start: number): number[] {
  const extents: number[] = [];
  let at = start;
  while ((bytes[at] ?? Number.POSITIVE_INFINITY) <= SPACE) at++;
  do {
    const from = at + 1;
    at = endOfValue(bytes, from);
    if (bytes[at] !== COLON) extents.push(from - start, at - start);
  } while (bytes[at] === COMMA || bytes[at] === COLON);
  // A list that has grown by pushes has room to spare, and these are kept.
  return extents.slice();
}
