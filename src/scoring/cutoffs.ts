// Chooses the cutoffs from the scores of mail that the scorer had not trained on. Distances are
// measured in gaps: a gap runs from the median ham to the median spam.
import type { Cutoffs } from './scorer.ts';

/** The share of spam that may land in the Ham band, where nobody is asked about it. */
const SPAM_AS_HAM = 0.02;
/** The cutoff aims at this part of what the owner allows, since an estimate can err either way. */
const CAUTION = 0.5;
/** How many of the highest scores show the shape of a tail, at least. */
const TAIL = 20;
/** The expected slope of a tail, in gaps per standard deviation, and that guess's weight against the scores. */
const USUAL_SLOPE = 0.33;
const FIRMNESS = 10;
/** A floor on the slope, since future ham varies more than the ham that was trained. */
const LEAST_SLOPE = 0.19;
/** Mail that lies further than this towards spam is Unsure, even where no spam has scored so low. */
const WIDEST_HAM = 0.55;
const NARROWEST_UNSURE = 0.1;

/** About how many deviations out a normal tail holds this share. */
function deviations(share: number): number {
  return Math.sqrt(-2 * Math.log(share));
}

function mean(values: Float64Array): number {
  return values.reduce((sum, value) => sum + value, 0) / values.length;
}

export function median(rising: Float64Array): number {
  return rising[rising.length >> 1];
}

/**
 * The score that a new one passes with probability `share`, by a normal tail through the highest
 * scores. Where there are too few to show so rare an event, it lies beyond all of them.
 */
function upperBound(rising: Float64Array, share: number, gap: number): number {
  const count = rising.length;
  const highest = rising.slice(-Math.max(TAIL, Math.ceil(3 * count * share))).reverse();
  const places = highest.map((_, rank) => deviations((rank + 0.5) / count));
  const [meanScore, meanPlace] = [mean(highest), mean(places)];
  let covariance = FIRMNESS * USUAL_SLOPE * gap;
  let variance = FIRMNESS;
  for (const [rank, place] of places.entries()) {
    covariance += (highest[rank] - meanScore) * (place - meanPlace);
    variance += (place - meanPlace) ** 2;
  }
  return meanScore + (covariance / variance) * (deviations(share) - meanPlace);
}

/**
 * Cutoffs that mark at most about `hamAsSpam` of new ham as Spam. Scores may be on any scale that
 * rises towards spam, and a cutoff may lie beyond all of them. Each class needs at least one.
 */
export function cutoffsFrom(
  spamScores: ArrayLike<number>,
  hamScores: ArrayLike<number>,
  hamAsSpam: number,
): Cutoffs {
  const ham = Float64Array.from(hamScores).sort();
  const negatedSpam = Float64Array.from(spamScores, (score) => -score).sort();
  // Where the scores do not part the classes, their spread stands in for the gap.
  const spread = (ham[ham.length - 1] - ham[0]) / 2;
  const gap = Math.max(-median(negatedSpam) - median(ham), spread, 1e-6);
  const share = CAUTION * hamAsSpam;
  const spam = Math.max(upperBound(ham, share, gap), median(ham) + LEAST_SLOPE * gap * deviations(share));
  const belowSpam = -upperBound(negatedSpam, SPAM_AS_HAM, gap);
  return { ham: Math.min(belowSpam, median(ham) + WIDEST_HAM * gap, spam - NARROWEST_UNSURE * gap), spam };
}
