// Tries settings on mail that the search for them did not see, and says whether they should take over.
import type { ScoringSettings } from '../config/sections/scoring.ts';
import { loadMethod } from '../scoring/methods.ts';
import type { Imported } from '../scoring/scorer.ts';
import type { Sample } from './corpus.ts';
import { trainedScorer, trainingOf } from './memory.ts';
import { meanFigures } from './metrics.ts';
import type { Contender } from './report/comparison.ts';
import { folds, type Split } from './splits.ts';
import { tested } from './trials.ts';

/** The mail of one search: `train` is all that it may see. */
export interface Field extends Split<Sample> {
  name: string;
  imports: Imported[];
}

/** Every fifth message of each class is kept from the search. */
export function fieldOf(name: string, corpus: Sample[], imports: Imported[]): Field {
  return { ...folds(corpus, 5)[4], name, imports };
}

/** With a run for each field. */
export async function contender(
  name: string,
  settings: ScoringSettings,
  fields: Field[],
): Promise<Contender> {
  const method = await loadMethod(settings.scorer);
  const scorers = fields.map(({ train, imports }) =>
    trainedScorer(method, trainingOf(train, imports), settings),
  );
  const runs = fields.map(({ test }, at) => test.map((sample) => tested(scorers[at], sample)));
  return { name, runs, cutoffs: scorers[0].cutoffs };
}

/**
 * Why the challenger does not beat the live settings, or undefined if it does. It must be worse on no
 * count, or narrow bands alone would win. Ham as Spam is no worse while it is within `allowed`.
 */
export function objection(challenger: Contender, live: Contender, allowed: number): string | undefined {
  const [ours, theirs] = [challenger, live].map(({ runs }) => meanFigures(runs));
  if (ours.hamAsSpam > Math.max(theirs.hamAsSpam, allowed)) return 'it marks more good mail as Spam';
  if (ours.rankError > theirs.rankError) return 'it ranks mail worse (1-AUC)';
  if (ours.unsureOrMissed > theirs.unsureOrMissed) return 'it leaves more mail Unsure or missed';
  const isBetter = (['hamAsSpam', 'rankError', 'unsureOrMissed'] as const).some(
    (name) => ours[name] < theirs[name],
  );
  return isBetter ? undefined : 'it does no better';
}
