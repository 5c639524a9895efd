// Bands that set themselves, from the scores of mail that the scorer had not trained on.
import type { Cutoffs } from './scorer.ts';

/** The share of spam that may land in the Ham band, where nobody is asked about it. */
const SPAM_AS_HAM = 0.005;
/** How many of the highest scores show the shape of a tail. */
const TAIL = 12;

/**
 * The score that a new one passes with probability `share`. Where there are too few scores to show
 * it, their tail is taken to go on thinning exponentially, which puts it beyond the highest seen.
 */
function upperBound(rising: Float64Array, share: number): number {
  const count = rising.length;
  const tail = Math.min(count - 1, Math.max(TAIL, Math.ceil(3 * count * share)));
  const start = rising[count - 1 - tail];
  const excess = rising.subarray(count - tail).reduce((sum, score) => sum + score - start, 0);
  return start + (excess / Math.max(tail, 1)) * Math.log((tail + 1) / ((count + 1) * share));
}

/**
 * Cutoffs that mark about `hamAsSpam` of new ham as Spam. Scores may be on any scale that rises
 * towards spam, and a cutoff may lie beyond all of them. Each class needs at least one.
 */
export function cutoffsFrom(spam: ArrayLike<number>, ham: ArrayLike<number>, hamAsSpam: number): Cutoffs {
  const aboveHam = upperBound(Float64Array.from(ham).sort(), hamAsSpam);
  const belowSpam = -upperBound(Float64Array.from(spam, (score) => -score).sort(), SPAM_AS_HAM);
  const highest = Math.max(aboveHam, belowSpam);
  return { ham: Math.min(aboveHam, belowSpam), spam: highest + Number.EPSILON * (1 + Math.abs(highest)) };
}
