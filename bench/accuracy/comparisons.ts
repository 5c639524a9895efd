// Runs one of our scorers and bogofilter on the same mail. Each comparison gives one line of the table.
import type { ScoringSettings } from '../../src/config/sections/scoring.ts';
import type { Sample } from '../../src/lab/corpus.ts';
import { trainingOf } from '../../src/lab/memory.ts';
import { type Figures, meanFigures, type Outcome } from '../../src/lab/metrics.ts';
import { dealt, drawn, type Split } from '../../src/lab/splits.ts';
import { replay, trial } from '../../src/lab/trials.ts';
import { seeded } from '../../src/scoring/random.ts';
import type { Method } from '../../src/scoring/scorer.ts';
import { Bogofilter, TUNINGS } from './bogofilter.ts';

export interface Ours {
  method: Method;
  settings: ScoringSettings;
}

export interface Comparison {
  ours: Figures;
  /** bogofilter's, for each tuning that was run. The first is its defaults. */
  theirs: Figures[];
}

/** For each split, our outcomes and then bogofilter's at each tuning. */
function averaged(splits: Outcome[][][]): Comparison {
  const [ours, ...theirs] = splits[0].map((_, filter) => meanFigures(splits.map((split) => split[filter])));
  return { ours, theirs };
}

function withBogofilter<T>(use: (bogofilter: Bogofilter) => T): T {
  const bogofilter = new Bogofilter();
  try {
    return use(bogofilter);
  } finally {
    bogofilter.remove();
  }
}

export function onSplits({ method, settings }: Ours, splits: Split<Sample>[], tunings = TUNINGS): Comparison {
  return averaged(
    splits.map((split) =>
      withBogofilter((bogofilter) => {
        bogofilter.train(split.train);
        return [
          trial(method, split, settings),
          ...tunings.map((tuning) => bogofilter.classify(split.test, tuning)),
        ];
      }),
    ),
  );
}

/** Dealt, where we get only bogofilter's wordlist, and then both get `more` messages of each class. */
export function fromImport({ method, settings }: Ours, corpus: Sample[], more: number): Comparison {
  return averaged(
    dealt(corpus).map(({ train, test }, seed) =>
      withBogofilter((bogofilter) => {
        bogofilter.train(train);
        const imported = bogofilter.dump();
        const later = drawn(test, { spam: more, ham: more }, seeded(seed));
        bogofilter.train(later.train);
        return [
          trial(method, { ...later, training: trainingOf(later.train, [imported]) }, settings),
          bogofilter.classify(later.test),
        ];
      }),
    ),
  );
}

export function inReplay({ method, settings }: Ours, corpus: Sample[]): Comparison {
  return withBogofilter((bogofilter) =>
    averaged([[replay(method, corpus, settings), ...bogofilter.replay(corpus)]]),
  );
}
