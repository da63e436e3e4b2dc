import { KubechurnError } from "@/lib/util/errors";

/** Every object has the first of these words, and every audit event one of the others, however it is wrapped. */
const SIGN = /metadata|auditID|AuditId|protoPayload/;
const LONGEST_SIGN = "protoPayload".length;
/** The largest object that etcd stores by default, written in JSON as a list of digits, has fewer. */
const MAX_VALUES = 1_000_000;
const MAX_DOCUMENTS = 100_000;
/** Exports mix in any amount of other logs, whose entries average more characters than this. */
const SHORT = 100;

const [NEWLINE, COMMA, DASH] = [0x0a, 0x2c, 0x2d];

/** Refuses a long stretch of text without an object or an audit event, before a parser spends time and memory on it. */
export class BarrenCheck {
  private values = 0;
  private documents = 0;
  private characters = 0;
  private isAfterComma = false;
  /** The end of the last piece, where a sign may have begun. */
  private tail = "";

  constructor(private readonly name: string) {}

  push(text: string): void {
    const hasSign = SIGN.test(text) || SIGN.test(this.tail + text.slice(0, LONGEST_SIGN));
    this.tail = (text.length < LONGEST_SIGN ? this.tail + text : text).slice(-LONGEST_SIGN);
    this.characters += text.length;
    if (hasSign || this.characters >= MAX_DOCUMENTS * SHORT) [this.documents, this.characters] = [0, 0];
    if (hasSign) this.values = 0;
    else this.countValues(text);
    if (this.values >= MAX_VALUES) this.refuse("a million values or lines");
    if (this.documents >= MAX_DOCUMENTS) this.refuse("100,000 short documents");
  }

  /** Documents that were quick to parse and are no longer in memory count only by their number. */
  noteDocuments(amount: number, areCheap: boolean): void {
    this.documents += amount;
    if (amount > 0 && areCheap) this.values = 0;
  }

  private countValues(text: string): void {
    for (let at = 0; at < text.length; at++) {
      const code = text.charCodeAt(at);
      const isItem = code === COMMA || (code === DASH && text[at + 1] === " ");
      if (isItem || (code === NEWLINE && !this.isAfterComma)) this.values++;
      if (code > 0x20 || code === NEWLINE) this.isAfterComma = code === COMMA;
    }
  }

  private refuse(stretch: string): never {
    throw new KubechurnError(
      "bad-input",
      `Cannot read ${this.name}: it has ${stretch} in a row without a Kubernetes object or an audit event`,
    );
  }
}
