// Greg Louis's repetitive training, in memory. After full training, each round tunes the cutoff on
// held-out mail and trains once more on every training message that is then wrong or Unsure.
import type { ScoringSettings } from '../../config/sections/scoring.ts';
import { bandOf, type Counts, type Imported, type Method } from '../../scoring/scorer.ts';
import type { Sample } from '../corpus.ts';
import { holdoutOf } from '../holdout.ts';
import { trainedScorer } from '../memory.ts';
import { ranked } from '../metrics.ts';
import { sizeOf } from '../splits.ts';
import { tested } from '../trials.ts';
import { measured } from '../tune/measure.ts';

export interface Round {
  cutoff: number;
  /** The held-out spam that is below the cutoff. */
  missed: number;
  /** The training messages that are wrong or Unsure, which the next round trains on. */
  wrong: Counts;
}

export interface Repetition {
  /** Round 0 is full training alone. They end early once no training message is wrong. */
  rounds: Round[];
  /** The first round that missed least, and how often each fingerprint counted in it, where more than once. */
  best: number;
  repeats: Map<string, number>;
  train: Counts;
  test: Counts;
}

export function repetition(
  method: Method,
  settings: ScoringSettings,
  { corpus, imports }: { corpus: Sample[]; imports: Imported[] },
  count: number,
): Repetition {
  // Repeats from an earlier run are ignored, so that running it again changes nothing.
  const once = corpus.map((sample) => ({ ...sample, repeats: 1 }));
  const { train, test, training } = holdoutOf(once, imports, 3);
  const design = { runs: 1, target: Math.floor(sizeOf(test).ham * settings.ham_as_spam) };

  const rounds: Round[] = [];
  const repeats = new Map<string, number>();
  let kept = { best: 0, repeats: new Map(repeats) };
  for (;;) {
    const scorer = trainedScorer(method, training, settings);
    const { cutoff, missed } = measured(ranked(test.map((sample) => tested(scorer, sample))), design);
    const bands = { cutoffs: { ham: scorer.cutoffs.ham, spam: cutoff }, missing: undefined };
    const wrong = train.filter(
      ({ example, label }) => bandOf(scorer.score(example), bands).toLowerCase() !== label,
    );
    rounds.push({ cutoff, missed, wrong: sizeOf(wrong) });
    if (missed < rounds[kept.best].missed) kept = { best: rounds.length - 1, repeats: new Map(repeats) };
    if (rounds.length > count || wrong.length === 0)
      return { rounds, ...kept, train: sizeOf(train), test: sizeOf(test) };

    for (const sample of wrong) {
      training.wordlist.add(sample);
      repeats.set(sample.fingerprint, (repeats.get(sample.fingerprint) ?? 1) + 1);
    }
  }
}
