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
/** What a token cannot hold; and the same with whole surrogate pairs, for text that will be cut anywhere. */
const UNFIT = /[\s\p{Cc}\p{Cs}]/gu;
const UNFIT_TO_CUT = /[^!-~\xa1-\ud7ff\ue000-\uffff]|\s/g;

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
    const start = this.reserve(text.length + 1);
    this.bytes.write(text, 2 * start, 'utf16le');
    this.sheet[this.used - 1] = 0;
    return start;
  }

  private reserve(length: number): number {
    const start = this.used;
    this.used += length;
    if (this.used > this.sheet.length) {
      this.sheet = withRoom(this.sheet, this.used);
      this.bytes = Buffer.from(this.sheet.buffer);
    }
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

  /** Adds the first `length` code units of a token that is here, with its ASCII letters in lower case. */
  addStem(kind: Kind, index: number, length: number): void {
    const from = this.spans[3 * index + 1];
    const count = Math.min(length, this.spans[3 * index + 2] - from);
    const start = this.reserve(count);
    const { sheet } = this;
    for (let at = 0; at < count; at++) {
      const unit = sheet[from + at];
      sheet[start + at] = unit >= 0x41 && unit <= 0x5a ? unit + 0x20 : unit;
    }
    this.addSpan(kind, start, start + count);
  }

  /** Adds any text as one token, cut to length. */
  add(kind: Kind, text: string): void {
    const clean = text.slice(0, LONGEST).replace(UNFIT, '_');
    const start = this.write(clean);
    this.addSpan(kind, start, start + clean.length);
  }

  /** Adds every run of `width` code units in any text. */
  addLetterRuns(kind: Kind, text: string, width: number): void {
    const start = this.write(text.replace(UNFIT_TO_CUT, '_'));
    this.addRuns(kind, start, start + text.length, width);
  }
}
