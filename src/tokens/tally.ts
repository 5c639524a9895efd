// Sums signed changes to token counts over a batch of messages, making each token's text only once.
import { TokenCounts } from './token-counts.ts';
import type { Tokens } from './tokens.ts';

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
