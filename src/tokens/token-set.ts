// Gathers one example's distinct tokens. Text is copied to a sheet of UTF-16 code units, and a token
// is a prefix and a span of that sheet, so no string is made until someone asks for it.
import { withRoom } from './arrays.ts';
import { type Hash, hashOf, stepHigh, stepLow } from './hash.ts';
import { HashIndex } from './hash-index.ts';
import type { Features, Zone } from './tokens.ts';

/** A kind of token: the prefix that the wordlist spells it with, that prefix's hash, and its zone. */
export interface Kind extends Hash {
  id: number;
  zone: Zone;
}

const prefixes: string[] = [];

/** Declares a kind. Call it as a module loads, and not for each message. */
export function kind(prefix: string, zone: Zone): Kind {
  return { ...hashOf(prefix), id: prefixes.push(prefix) - 1, zone };
}

/** With a prefix, this many code units stay within the 200 bytes that a token may take. */
const LONGEST = 60;
/** Up to this length, a loop copies text faster than a call into Node does. */
const SHORT = 40;
const UNDERSCORE = 0x5f;

/** Whether any token can hold this code unit: not white space, a control character or a surrogate. */
function isFit(unit: number): boolean {
  if (unit <= 0xa0) return unit > 0x20 && unit < 0x7f;
  return !/[\s\p{Cs}]/u.test(String.fromCharCode(unit));
}

export class TokenSet implements Features {
  zone = new Uint8Array(1024);
  sheet = new Uint16Array(1 << 16);
  tokenCount = 0;
  private used = 0;
  private bytes = Buffer.from(this.sheet.buffer);
  /** For each token: its kind, start and end. */
  private spans = new Int32Array(3 * 1024);
  private readonly index = new HashIndex();

  get length(): number {
    return this.index.length;
  }

  get low(): Int32Array {
    return this.index.low;
  }

  get high(): Int32Array {
    return this.index.high;
  }

  text(index: number): string {
    const at = 3 * index;
    return prefixes[this.spans[at]] + this.read(this.spans[at + 1], this.spans[at + 2]);
  }

  clear(): void {
    this.used = 0;
    this.index.clear();
  }

  /** Copies text to the sheet, which may move, and tells where it starts. A 0 follows it, to end any word. */
  write(text: string): number {
    const start = this.used;
    this.used += text.length + 1;
    if (this.used > this.sheet.length) {
      this.sheet = withRoom(this.sheet, this.used);
      this.bytes = Buffer.from(this.sheet.buffer);
    }
    const { sheet } = this;
    if (text.length > SHORT) this.bytes.write(text, 2 * start, 'utf16le');
    else for (let at = 0; at < text.length; at++) sheet[start + at] = text.charCodeAt(at);
    sheet[this.used - 1] = 0;
    return start;
  }

  read(start: number, end: number): string {
    return this.bytes.toString('utf16le', 2 * start, 2 * end);
  }

  /** Adds a span of the sheet that holds no white space, control character or half of a surrogate pair. */
  addSpan(kind: Kind, start: number, end: number): void {
    const { sheet } = this;
    let { low, high } = kind;
    for (let at = start; at < end; at++) {
      low = stepLow(low, sheet[at]);
      high = stepHigh(high, sheet[at]);
    }
    this.addHashed(kind, start, end, low, high);
  }

  /** The same, for a caller that has worked out the hash on its way. */
  addHashed(kind: Kind, start: number, end: number, low: number, high: number): void {
    const next = this.index.length;
    if (this.index.add(low, high) < next) return;
    if (next === this.zone.length) {
      this.zone = withRoom(this.zone, next + 1);
      this.spans = withRoom(this.spans, 3 * this.zone.length);
    }
    this.zone[next] = kind.zone;
    this.spans[3 * next] = kind.id;
    this.spans[3 * next + 1] = start;
    this.spans[3 * next + 2] = end;
  }

  /** Adds every run of `width` code units in such a span. */
  addRuns(kind: Kind, start: number, end: number, width: number): void {
    for (let at = start; at + width <= end; at++) this.addSpan(kind, at, at + width);
  }

  /** Adds the first `length` code units of a token that is here, if it has that many. */
  addStart(kind: Kind, index: number, length: number): void {
    const start = this.spans[3 * index + 1];
    if (start + length <= this.spans[3 * index + 2]) this.addSpan(kind, start, start + length);
  }

  /** Adds any text as one token, cut to length. */
  add(kind: Kind, text: string): void {
    this.addSpan(kind, this.writeFit(text.slice(0, LONGEST)), this.used - 1);
  }

  /** Adds every run of `width` code units in any text. */
  addLetterRuns(kind: Kind, text: string, width: number): void {
    this.addRuns(kind, this.writeFit(text), this.used - 1, width);
  }

  private writeFit(text: string): number {
    const start = this.write(text);
    const { sheet } = this;
    for (let at = start; at < this.used - 1; at++) if (!isFit(sheet[at])) sheet[at] = UNDERSCORE;
    return start;
  }
}
