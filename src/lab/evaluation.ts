// One scorer on one corpus, by one protocol: the figures, their intervals and the worst mistakes.
import type { ScoringSettings } from '../config/sections/scoring.ts';
import type { Label } from '../message/example.ts';
import type { Method } from '../scoring/scorer.ts';
import type { Sample } from './corpus.ts';
import {
  type BandCounts,
  bandCounts,
  bootstrap,
  type Figures,
  type Intervals,
  meanFigures,
} from './metrics.ts';
import { dealt, folds } from './splits.ts';
import { replay, type Tested, trial } from './trials.ts';

export type Protocol = { name: 'dealt' } | { name: 'folds'; count: number } | { name: 'replay' };

export interface Evaluation {
  figures: Figures;
  intervals: Intervals;
  /** Summed over the runs. */
  bands: BandCounts;
  /** The ham that scored highest, and the spam that scored lowest. */
  worst: Record<Label, Tested[]>;
}

/** Dealt gives three runs, whose figures are averaged. The others test each message once, in one run. */
export function runsOf(
  method: Method,
  corpus: Sample[],
  protocol: Protocol,
  settings: ScoringSettings,
): Tested[][] {
  if (protocol.name === 'replay') return [replay(method, corpus, settings)];
  if (protocol.name === 'dealt') return dealt(corpus).map((split) => trial(method, split, settings));
  return [folds(corpus, protocol.count).flatMap((split) => trial(method, split, settings))];
}

function worstOf(outcomes: Tested[], label: Label, count: number): Tested[] {
  const direction = label === 'spam' ? 1 : -1;
  const seen = new Set<Sample>();
  return outcomes
    .filter((one) => one.label === label && one.band.toLowerCase() !== label)
    .sort((a, b) => direction * (a.spamicity - b.spamicity))
    .filter(({ sample }) => !seen.has(sample) && seen.add(sample))
    .slice(0, count);
}

export function evaluationOf(runs: Tested[][], worstCount: number): Evaluation {
  const outcomes = runs.flat();
  return {
    figures: meanFigures(runs),
    intervals: bootstrap(runs),
    bands: bandCounts(outcomes),
    worst: { ham: worstOf(outcomes, 'ham', worstCount), spam: worstOf(outcomes, 'spam', worstCount) },
  };
}
