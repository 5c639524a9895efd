// Tries settings on mail that the search for them did not see, and says whether they should take over.
import type { ScoringSettings } from '../config/sections/scoring.ts';
import { loadMethod } from '../scoring/methods.ts';
import type { Imported, Training } from '../scoring/scorer.ts';
import type { Sample } from './corpus.ts';
import { trainedScorer, trainingOf } from './memory.ts';
import { type Figures, meanFigures, type Outcome } from './metrics.ts';
import type { Contender } from './report/comparison.ts';
import { folds, type Split } from './splits.ts';
import { tested } from './trials.ts';

/** The mail of one search: `train` is all that it may see. */
export interface Field extends Split<Sample> {
  name: string;
  /** Of `train` and the imports. It is counted once, for the search and for every contender. */
  training: Training;
}

/** Every fifth message of each class is kept from the search. */
export function fieldOf(name: string, corpus: Sample[], imports: Imported[]): Field {
  const { train, test } = folds(corpus, 5)[4];
  return { name, train, test, training: trainingOf(train, imports) };
}

/** With a run for each field. */
export async function contender(
  name: string,
  settings: ScoringSettings,
  fields: Field[],
): Promise<Contender> {
  const method = await loadMethod(settings.scorer);
  const scorers = fields.map(({ training }) => trainedScorer(method, training, settings));
  const runs = fields.map(({ test }, at) => test.map((sample) => tested(scorers[at], sample)));
  return { name, runs, cutoffs: scorers[0].cutoffs };
}

/** Each one's name and figures, for JSON. */
export function standings(contenders: Contender[]): (Figures & { name: string })[] {
  return contenders.map(({ name, runs }) => ({ name, ...meanFigures(runs) }));
}

/**
 * On what count the challenger is worse than the live settings, if on any. Every count matters, or narrow
 * bands alone would win. Ham as Spam is no worse while it is within `allowed`.
 */
export function harm(challenger: Contender, live: Contender, allowed: number): string | undefined {
  const [ours, theirs] = [challenger, live].map(({ runs }) => meanFigures(runs));
  if (ours.hamAsSpam > Math.max(theirs.hamAsSpam, allowed)) return 'it marks more good mail as Spam';
  if (ours.rankError > theirs.rankError) return 'it ranks mail worse (1-AUC)';
  return ours.unsureOrMissed > theirs.unsureOrMissed ? 'it leaves more mail Unsure or missed' : undefined;
}

/** Luck alone gives a lead of so many standard deviations about one time in a hundred. */
const CLEAR_LEAD = 2.33;

/** 1 for the right band, 0 for Unsure, and −1 for the wrong one. */
function merit({ label, band }: Outcome): number {
  if (band === 'Unsure') return 0;
  return band.toLowerCase() === label ? 1 : -1;
}

/**
 * Why the challenger does not beat the live settings, or undefined if it does. Both met the same messages,
 * so a sign test on the verdicts that differ tells a better filter from a lucky one.
 */
export function objection(challenger: Contender, live: Contender, allowed: number): string | undefined {
  const worse = harm(challenger, live, allowed);
  if (worse) return worse;
  const theirs = live.runs.flat();
  const changes = challenger.runs.flat().map((ours, at) => merit(ours) - merit(theirs[at]));
  const mended = changes.filter((change) => change > 0).length;
  const spoilt = changes.filter((change) => change < 0).length;
  if (mended <= spoilt) return 'it gives no better verdicts';
  if (mended - spoilt > CLEAR_LEAD * Math.sqrt(mended + spoilt)) return undefined;
  return `its lead may be luck (verdicts: ${mended} better, ${spoilt} worse)`;
}
