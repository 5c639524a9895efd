// Runs a scorer on mail that it has not trained on, in memory.
import type { ScoringSettings } from '../config/sections/scoring.ts';
import { loadMethod } from '../scoring/methods.ts';
import { bandOf, type Cutoffs, type Method, type Scorer, type Training } from '../scoring/scorer.ts';
import type { Sample } from './corpus.ts';
import { MemoryWordlist, trainedScorer, trainingOf } from './memory.ts';
import type { Outcome } from './metrics.ts';
import { dealt, folds, type Split } from './splits.ts';

export interface Tested extends Outcome {
  sample: Sample;
  /** Those of the fit that gave its band. */
  cutoffs: Cutoffs;
}

export function tested(scorer: Scorer, sample: Sample): Tested {
  const spamicity = scorer.score(sample.example);
  return { sample, label: sample.label, spamicity, band: bandOf(spamicity, scorer), cutoffs: scorer.cutoffs };
}

/** The split may bring its `training`, already counted. */
export function trial(
  method: Method,
  split: Split<Sample> & { training?: Training },
  settings: ScoringSettings,
): Tested[] {
  const scorer = trainedScorer(method, split.training ?? trainingOf(split.train), settings);
  return split.test.map((sample) => tested(scorer, sample));
}

/** A replay refits whenever its training has grown by this share, which keeps the whole run linear. */
const REFIT_GROWTH = 0.05;

/** Scores each message in turn and then trains on it, as a daemon would whose owner labels everything. */
export function replay(method: Method, corpus: Sample[], settings: ScoringSettings): Tested[] {
  const wordlist = new MemoryWordlist();
  let scorer = method.load(undefined, wordlist, settings);
  let fitted = 0;
  return corpus.map((sample, index) => {
    const outcome = tested(scorer, sample);
    wordlist.add(sample);
    if (method.fit && index >= fitted * (1 + REFIT_GROWTH)) {
      fitted = index + 1;
      scorer = trainedScorer(method, trainingOf(corpus.slice(0, fitted), [], wordlist), settings);
    } else scorer.learn?.({ ...sample, repeats: 1 });
    return outcome;
  });
}

/** With neither, every third message trains, in each of the three ways. That gives three runs, and the others one. */
export interface Protocol {
  folds?: number;
  replay?: boolean;
}

export async function runsOf(
  corpus: Sample[],
  protocol: Protocol,
  settings: ScoringSettings,
): Promise<Tested[][]> {
  const method = await loadMethod(settings.scorer);
  if (protocol.replay) return [replay(method, corpus, settings)];
  if (protocol.folds)
    return [folds(corpus, protocol.folds).flatMap((split) => trial(method, split, settings))];
  return dealt(corpus).map((split) => trial(method, split, settings));
}
