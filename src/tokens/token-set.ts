// Gathers one example's distinct tokens. Text is copied to a buffer of UTF-16 code units, and a token
// is a prefix and a span of that buffer, so no string is made until someone asks for it.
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
  // A spread would give each kind a shape of its own, and slow every loop that reads one.
  const { low, high } = hashOf(prefix);
  return { low, high, id: prefixes.push(prefix) - 1, zone };
}

/** With a prefix, this many code units stay within the 200 bytes that a token may take. */
const LONGEST = 60;
/** Up to this length, a loop copies text faster than a call into Node does. */
const SHORT = 24;
/** Room for all that a usual message writes, so that the arrays hardly ever move. */
const FIRST_ROOM = 1 << 18;
const SPACE = 0x20;
const UNDERSCORE = 0x5f;
const DELETE = 0x7f;

/** Looked up once: V8 has so many kinds of string that it would look the method up at each character. */
const { charCodeAt } = String.prototype;

/** What `fitted` gives, or 0 until it has been asked. */
const FITTED = new Uint16Array(0x10000);

/** The code unit, or `_` for one that no token can hold: white space, a control character or a surrogate. */
function fitted(unit: number): number {
  FITTED[unit] ||= /[\s\p{Cc}\p{Cs}]/u.test(String.fromCharCode(unit)) ? UNDERSCORE : unit;
  return FITTED[unit];
}

export class TokenSet implements Features {
  zone = new Uint8Array(FIRST_ROOM);
  buffer = new Uint16Array(FIRST_ROOM);
  tokenCount = 0;
  private used = 0;
  private bytes = Buffer.from(this.buffer.buffer);
  /** For each token: its kind, start and end. */
  private spans = new Int32Array(3 * FIRST_ROOM);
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

  /** Copies text to the buffer, which may move, and returns where it starts. A 0 follows it, to end any word. */
  write(text: string): number {
    const { length } = text;
    const start = this.allot(length);
    const { buffer } = this;
    if (length > SHORT) this.bytes.write(text, 2 * start, 'utf16le');
    else for (let at = 0; at < length; at++) buffer[start + at] = charCodeAt.call(text, at);
    return start;
  }

  /** Where the text that was last written ends. */
  get end(): number {
    return this.used - 1;
  }

  private allot(length: number): number {
    const start = this.used;
    this.used += length + 1;
    if (this.used > this.buffer.length) this.grow();
    this.buffer[start + length] = 0;
    return start;
  }

  /** No text gives more tokens than it has code units, even with their stems. */
  private grow(): void {
    this.buffer = withRoom(this.buffer, this.used);
    this.bytes = Buffer.from(this.buffer.buffer);
    this.zone = withRoom(this.zone, this.buffer.length);
    this.spans = withRoom(this.spans, 3 * this.buffer.length);
  }

  read(start: number, end: number): string {
    return this.bytes.toString('utf16le', 2 * start, 2 * end);
  }

  /** Adds a span of the buffer that holds no white space, control character or half of a surrogate pair. */
  addSpan(kind: Kind, start: number, end: number): void {
    const { buffer } = this;
    let { low, high } = kind;
    for (let at = start; at < end; at++) {
      low = stepLow(low, buffer[at]);
      high = stepHigh(high, buffer[at]);
    }
    this.addHashed(kind, start, end, low, high);
  }

  /** The same, for a caller that has worked out the hash on its way. */
  addHashed(kind: Kind, start: number, end: number, low: number, high: number): void {
    // Written even if it is a repeat, which spares a branch. The next token then overwrites it.
    const { index, spans } = this;
    const next = index.length;
    this.zone[next] = kind.zone;
    spans[3 * next] = kind.id;
    spans[3 * next + 1] = start;
    spans[3 * next + 2] = end;
    index.add(low, high);
  }

  /** Adds every run of `width` code units in such a span. */
  addRuns(kind: Kind, start: number, end: number, width: number): void {
    for (let at = start; at + width <= end; at++) this.addSpan(kind, at, at + width);
  }

  /** Adds the first `width` code units of each token so far that lies in the zone and has that many. */
  addStarts(kind: Kind, zone: Zone, width: number): void {
    const { spans, length } = this;
    for (let index = 0; index < length; index++) {
      const start = spans[3 * index + 1];
      if (this.zone[index] === zone && start + width <= spans[3 * index + 2])
        this.addSpan(kind, start, start + width);
    }
  }

  /** Adds any text as one token, cut to length. */
  add(kind: Kind, text: string): void {
    const start = this.write(text.slice(0, LONGEST));
    this.addAny(kind, start, this.end);
  }

  /** The same for any span of the buffer. */
  addAny(kind: Kind, start: number, end: number): void {
    const copy = this.copyFit(start, Math.min(end - start, LONGEST));
    this.addSpan(kind, copy, this.end);
  }

  /** Adds every run of `width` code units in any text. */
  addLetterRuns(kind: Kind, text: string, width: number): void {
    this.addRuns(kind, this.writeFit(text), this.end, width);
  }

  /** Like `write`, but with `_` for each code unit that no token can hold. */
  writeFit(text: string): number {
    return this.copyFit(this.write(text), text.length);
  }

  private copyFit(from: number, length: number): number {
    const start = this.allot(length);
    const { buffer } = this;
    for (let at = 0; at < length; at++) {
      const unit = buffer[from + at];
      buffer[start + at] = unit > SPACE && unit < DELETE ? unit : fitted(unit);
    }
    return start;
  }
}
