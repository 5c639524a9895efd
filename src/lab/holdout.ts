// Holds mail out of a search for settings, and decides on that mail whether they beat the live ones.
import type { ScoringSettings } from '../config/sections/scoring.ts';
import { loadMethod } from '../scoring/methods.ts';
import type { Imported } from '../scoring/scorer.ts';
import type { Sample } from './corpus.ts';
import { type MemoryTraining, trainingOf } from './memory.ts';
import { type Figures, meanFigures, type Outcome } from './metrics.ts';
import type { Contender } from './report/comparison.ts';
import { folds, type Split } from './splits.ts';
import { trial } from './trials.ts';

/** A search may see only `train`. */
export interface Holdout extends Split<Sample> {
  /** Of `train` and the imports. It is counted once, for the search and for every contender. */
  training: MemoryTraining;
}

/** Holds out the last of `every` so many messages of each class. */
export function holdoutOf(corpus: Sample[], imports: Imported[], every = 5): Holdout {
  const { train, test } = folds(corpus, every)[every - 1];
  return { train, test, training: trainingOf(train, imports) };
}

export type Candidate = Contender & { layer: Partial<ScoringSettings> };

/** How a layer over the live settings does on the held-out mail, with a run for each holdout. */
export async function candidate(
  name: string,
  layer: Candidate['layer'],
  { live, holdouts }: { live: ScoringSettings; holdouts: Holdout[] },
): Promise<Candidate> {
  const settings = { ...live, ...layer };
  const method = await loadMethod(settings.scorer);
  const runs = holdouts.map((holdout) => trial(method, holdout, settings));
  return { name, layer, runs, cutoffs: runs[0][0].cutoffs };
}

/** Each one's name and figures, for JSON. */
export function standings(contenders: Contender[]): (Figures & { name: string })[] {
  return contenders.map(({ name, runs }) => ({ name, ...meanFigures(runs) }));
}

/**
 * In what way the challenger is worse than the live settings, if in any. All three figures are checked, or
 * a narrower Unsure band alone would win. Ham marked Spam may rise as far as `allowed`.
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
