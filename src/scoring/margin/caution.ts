// Good mail of a kind that a site has never trained, such as its first shop's, may have the words of spam. No
// cross-validation shows that risk. So to be Spam, mail must also be as plainly spam as nearly all that trained:
// by its words, by the starting weights of its traits, and by how familiar its header is. The rest is Unsure.
// The more businesses' mail has trained as ham, the less spam is held back so.
import { ZONES, Zone } from '../../tokens/tokens.ts';
import { SENT_ONLY_SPAM } from '../../traits/history.ts';
import { sumOver, TRAITS } from '../../traits/traits.ts';
import type { Matrix, Row } from './matrix.ts';

const HEADER_ZONES: number[] = [Zone.headline, Zone.header, Zone.fieldOrder];
/** In units of margin: what one of log odds by the traits is worth, and a header that is wholly new. */
const TRAIT_WORTH = 0.08;
const NOVELTY_COST = 1;
/** An unfamiliar header counts double on mail that is made like a newsletter, the commonest new kind of ham. */
const LIKE_A_NEWSLETTER = TRAITS.findIndex(({ name }) => name === 'several-links');
/** This share of spam is held back until so many businesses' ham has trained, and then less in proportion. */
const HELD_BACK = { share: 0.045, businesses: 100 };
/** So many messages more, since the least plain of a few says little. */
const ALSO_HELD = 2;
/** However alike the trained spam is, no more plainness than this is asked. */
const PLAIN_ENOUGH = 0.8;
/** That share goes with this budget for ham as Spam, and shrinks under a larger one. */
const USUAL_BUDGET = 0.001;
/** Not infinite, since a model keeps it as JSON. */
export const NO_CAUTION = -Number.MAX_VALUE;

/** From 0 to 1, given for each zone how many features a message has, and how many of those are unseen. */
export function noveltyOf(all: Int32Array, unseen: Int32Array): number {
  return HEADER_ZONES.reduce((sum, zone) => sum + unseen[zone] / (all[zone] + 1), 0) / HEADER_ZONES.length;
}

/** The same for a row, to which a feature that no other row has is unseen. */
export function rowNovelty({ counts: { spam, ham } }: Matrix, { cells }: Row): number {
  const [all, unseen] = [new Int32Array(ZONES), new Int32Array(ZONES)];
  for (const zone of HEADER_ZONES) {
    const start = zone === 0 ? ZONES : cells[zone - 1];
    all[zone] = cells[zone] - start;
    for (let at = start; at < cells[zone]; at++) if (spam[cells[at]] + ham[cells[at]] === 1) unseen[zone]++;
  }
  return noveltyOf(all, unseen);
}

/** How plainly a message is spam. It is of no new kind if its address has sent only spam, or its words give a full margin. */
export function plainness(margin: number, traits: number[], novelty: number, starting: number[]): number {
  if (margin >= 1 || traits.includes(SENT_ONLY_SPAM)) return Number.MAX_VALUE;
  const cost = traits.includes(LIKE_A_NEWSLETTER) ? 2 * NOVELTY_COST : NOVELTY_COST;
  return margin + TRAIT_WORTH * sumOver(traits, starting) - cost * novelty;
}

/** The plainness that Spam needs, given that of each spam in cross-validation. `trust` is as in prior.ts. */
export function leastPlainness(ofSpam: number[], businesses: number, budget: number, trust: number): number {
  const share =
    HELD_BACK.share * Math.min(1, HELD_BACK.businesses / businesses) * Math.min(1, USUAL_BUDGET / budget);
  const held = Math.floor(trust * (share * ofSpam.length + ALSO_HELD));
  return held === 0
    ? NO_CAUTION
    : Math.min(Float64Array.from(ofSpam).sort()[held] ?? PLAIN_ENOUGH, PLAIN_ENOUGH);
}

/** The most log odds for mail that falls `short` in plainness: just below the cutoff, and in order. */
export function cautiousLimit(short: number, spamCutoff: number): number {
  return short > 0 ? spamCutoff - 1.001 + Math.exp(-4 * short) : Infinity;
}
