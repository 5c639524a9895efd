// Sums signed changes to token counts over a batch of messages, making each token's text only once.
import { withRoom } from './arrays.ts';
import { HashIndex } from './hash-index.ts';
import type { Tokens } from './tokens.ts';

export class Tally {
  private readonly index = new HashIndex();
  private readonly texts: string[] = [];
  private spam = new Int32Array(1024);
  private ham = new Int32Array(1024);

  /** How many distinct tokens it holds. */
  get size(): number {
    return this.index.length;
  }

  add(tokens: Tokens, spam: number, ham: number): void {
    this.spam = withRoom(this.spam, this.size + tokens.length);
    this.ham = withRoom(this.ham, this.size + tokens.length);
    for (let at = 0; at < tokens.length; at++) {
      const number = this.index.add(tokens.low[at], tokens.high[at]);
      if (number === this.texts.length) this.texts.push(tokens.text(at));
      this.spam[number] += spam;
      this.ham[number] += ham;
    }
  }

  /** The tokens whose changes did not cancel out, in the order that they first came. */
  *rows(): Iterable<[token: string, spam: number, ham: number]> {
    for (const [number, token] of this.texts.entries())
      if (this.spam[number] !== 0 || this.ham[number] !== 0)
        yield [token, this.spam[number], this.ham[number]];
  }
}
