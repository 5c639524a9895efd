// How far a label on one message would carry: to the other Unsure mail that shares tokens with it, the
// more so the less the filter has seen of those tokens. A one-off that resembles nothing teaches little.
import type { Example } from '../message/example.ts';
import type { Wordlist } from '../scoring/scorer.ts';
import { tokenize } from '../tokens/tokenize.ts';
import type { Tokens } from '../tokens/tokens.ts';

const SLOTS = 2 ** 20;
/** Only so many of all tokens are looked at, the same ones in every message, which saves time and memory. */
const ONE_IN = 4;

function sampled({ length, high }: Tokens): number[] {
  const places: number[] = [];
  for (let at = 0; at < length; at++) if ((high[at] >>> 16) % ONE_IN === 0) places.push(at);
  return places;
}

function slotOf(tokens: Tokens, at: number): number {
  return (tokens.low[at] >>> 0) % SLOTS;
}

/** A message's tokens, as `Reach` counts them. */
export function slotsOf(example: Example): Int32Array {
  const tokens = tokenize(example);
  return new Int32Array(sampled(tokens).map((at) => slotOf(tokens, at)));
}

export class Reach {
  /** How many Unsure messages have each token. */
  private readonly unsure = new Uint16Array(SLOTS);

  /** Counts an Unsure message in (`sign` 1) or out (-1). */
  count(slots: Int32Array, sign: 1 | -1): void {
    for (const slot of slots) this.unsure[slot] += sign;
  }

  /** For a message that is counted in. It is 0 or more, and length alone does not raise it much. */
  of(example: Example, wordlist: Wordlist): number {
    const tokens = tokenize(example);
    const places = sampled(tokens);
    let sum = 0;
    for (const at of places) {
      const others = this.unsure[slotOf(tokens, at)] - 1;
      if (others <= 0) continue;
      const { spam, ham } = wordlist.counts(tokens, at);
      sum += others / (1 + spam + ham);
    }
    return sum / Math.sqrt(places.length || 1);
  }
}
