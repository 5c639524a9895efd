// What imported counts say of a message. They come without examples, so nothing can be fitted to them:
// each zone gives the mean log odds of its informative tokens. Their weight falls as examples are trained.
import { withRoom } from '../../tokens/arrays.ts';
import { hashOf } from '../../tokens/hash.ts';
import { TokenCounts } from '../../tokens/token-counts.ts';
import { featureOf } from '../../tokens/tokenize.ts';
import { type HashedFeatures, ZONES } from '../../tokens/tokens.ts';
import type { Counts, Imported } from '../scorer.ts';
import { tokenSpamicity } from '../token-spamicity.ts';
import { ABSENT, Table, tableBytes } from './table.ts';
import { byZone, rarityOf } from './weighting.ts';

const STRENGTH = 0.1;
/** A token is informative if its spamicity is further than this from 0.5. */
const LEAST_DEVIATION = 0.3;
/** Margin for each unit of a zone's mean log odds, so that typical mail gets about ±1. */
const SHARES = byZone({ headline: 0.09, header: 0.09, text: 0.18, markup: 0.03 });
/** Each zone's mean includes this many neutral tokens, which damps a zone that has few. */
const SLACK = 2;
/** The scale of a token that is rare in the imports, before any example is trained. */
const RARE_SCALE = 3;

export class Prior {
  readonly bytes: Uint8Array;
  /** How far the examples have taken over: 0 with imports alone, and 1 without imports. */
  readonly trust: number;
  /** How many features of the last message it weighed; and for each, its term in the margin and its part of the scale. */
  length = 0;
  terms = new Float64Array(0);
  floors = new Float64Array(0);
  private readonly table: Table;
  private readonly factors = new Float64Array(ZONES);

  constructor(bytes: Uint8Array, trust: number) {
    this.bytes = bytes;
    this.trust = trust;
    this.table = new Table(bytes);
  }

  /** Its part of the message's margin. */
  weigh({ tokenCount, low, high, zone }: HashedFeatures): number {
    if (this.trust === 1) return 0;
    this.length = tokenCount;
    this.terms = withRoom(this.terms, this.length);
    this.floors = withRoom(this.floors, this.length);
    const { table, terms, floors, factors, length } = this;
    const share = 1 - this.trust;
    table.lookUp({ length, low, high }, terms, floors);
    factors.fill(SLACK);
    for (let at = 0; at < length; at++) {
      const rarity = floors[at] === ABSENT ? 1 : floors[at];
      terms[at] *= rarity;
      // A few examples cannot tell rare features from common ones, and would move all mail by the common ones.
      floors[at] = share * RARE_SCALE * rarity * rarity;
      if (terms[at] !== 0) factors[zone[at]] += rarity;
    }
    let margin = 0;
    for (let at = 0; at < length; at++) {
      terms[at] *= (share * SHARES[zone[at]]) / factors[zone[at]];
      margin += terms[at];
    }
    return margin;
  }
}

/** The size of a balanced training that teaches as much: little, where one class is scarce. */
function worthOf({ spam, ham }: Counts): number {
  return (2 * spam * ham) / Math.max(spam + ham, 1);
}

/** How far so many examples have taken over from the imports. */
export function trustOf(imported: Counts, examples: Counts): number {
  // A square root, because a wordlist of many years is worth less than its size: it holds no traits, and it is old.
  const theirs = 4 * Math.sqrt(worthOf(imported));
  const ours = worthOf(examples);
  return theirs === 0 ? 1 : ours / (ours + theirs);
}

/** The prior before any example is trained. */
export function priorOf(imports: Imported[], imported: Counts): Prior {
  const counts = new TokenCounts();
  for (const one of imports) {
    for (const [token, spam, ham] of one.rows()) {
      const { low, high } = hashOf(featureOf(token));
      counts.add(low, high, spam, ham);
    }
  }
  const { length, low, high } = counts.index;
  const bytes = new Uint8Array(tableBytes(length));
  new Table(bytes).fill({
    length,
    low,
    high,
    weight(entry): number {
      const f = tokenSpamicity({ spam: counts.spam[entry], ham: counts.ham[entry] }, imported, STRENGTH, 0.5);
      return Math.abs(f - 0.5) > LEAST_DEVIATION ? Math.log(f / (1 - f)) : 0;
    },
    scale: (entry) =>
      rarityOf(counts.spam[entry] + counts.ham[entry], Math.max(imported.spam + imported.ham, 1)),
  });
  return new Prior(bytes, trustOf(imported, { spam: 0, ham: 0 }));
}
