// A spam count and a ham count for each token hash.
import { withRoom } from './arrays.ts';
import type { Hashes } from './hash.ts';
import { HashIndex } from './hash-index.ts';
import type { Tokens } from './tokens.ts';

export class TokenCounts {
  readonly index = new HashIndex();
  /** The counts, by the number that `index` gives. */
  spam = new Int32Array(0);
  ham = new Int32Array(0);

  /** Adds signed counts to one token. */
  add(low: number, high: number, spam: number, ham: number): void {
    const number = this.index.add(low, high);
    this.makeRoom();
    this.spam[number] += spam;
    this.ham[number] += ham;
  }

  /** Adds signed counts to each, and returns their numbers. */
  addAll(hashes: Hashes, spam: number, ham: number): Int32Array {
    const numbers = new Int32Array(hashes.length);
    this.index.addAll(hashes, numbers);
    this.makeRoom();
    if (spam !== 0) addAt(this.spam, numbers, spam);
    if (ham !== 0) addAt(this.ham, numbers, ham);
    return numbers;
  }

  private makeRoom(): void {
    this.spam = withRoom(this.spam, this.index.length);
    this.ham = withRoom(this.ham, this.index.length);
  }
}

function addAt(counts: Int32Array, numbers: Int32Array, change: number): void {
  for (let at = 0; at < numbers.length; at++) counts[numbers[at]] += change;
}

/** Sums signed changes to token counts over a batch of messages, making each token's text only once. */
export class Tally {
  private readonly counts = new TokenCounts();
  private readonly texts: string[] = [];

  add(tokens: Tokens, spam: number, ham: number): void {
    const numbers = this.counts.addAll(tokens, spam, ham);
    for (let at = 0; at < numbers.length; at++)
      if (numbers[at] === this.texts.length) this.texts.push(tokens.text(at));
  }

  /** The tokens whose changes did not cancel out, in the order that they first came. */
  *rows(): Iterable<[token: string, spam: number, ham: number]> {
    const { spam, ham } = this.counts;
    for (const [number, token] of this.texts.entries())
      if (spam[number] !== 0 || ham[number] !== 0) yield [token, spam[number], ham[number]];
  }
}
