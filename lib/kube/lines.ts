/** etcd stores at most 1.5 MiB of an object by default; escaping it as JSON can make that six times as much. */
export const MAX_LINE_MIB = 16;

const NEWLINE = 0x0a;

/** Cuts a byte stream into lines. A line comes only once it is whole, so a character may span chunks. */
export class LineSplitter {
  private pieces: Buffer[] = [];
  private size = 0;

  constructor(private readonly maxBytes = MAX_LINE_MIB * 2 ** 20) {}

  /** Whether the last line has begun but not ended. */
  get midLine(): boolean {
    return this.size > 0;
  }

  /** The lines that this chunk ends. A line over the limit is not held, and comes as null. */
  push(chunk: Buffer): (Buffer | null)[] {
    const lines: (Buffer | null)[] = [];
    let start = 0;
    for (let end = chunk.indexOf(NEWLINE); end >= 0; end = chunk.indexOf(NEWLINE, start)) {
      lines.push(this.complete(chunk, start, end));
      start = end + 1;
    }
    if (start < chunk.length) this.hold(chunk.subarray(start));
    return lines;
  }

  private complete(chunk: Buffer, start: number, end: number): Buffer | null {
    const fits = this.size + end - start <= this.maxBytes;
    if (this.size === 0) return fits ? chunk.subarray(start, end) : null;
    const line = fits ? Buffer.concat([...this.pieces, chunk.subarray(start, end)]) : null;
    this.pieces = [];
    this.size = 0;
    return line;
  }

  private hold(piece: Buffer): void {
    this.size += piece.length;
    if (this.size <= this.maxBytes) this.pieces.push(piece);
    else this.pieces = [];
  }
}
