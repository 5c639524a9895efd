// From training to the bytes of a model: weights from every example, and cutoffs by cross-validation.
import type { ScoringSettings } from '../../config/sections/scoring.ts';
import { cutoffsFrom } from '../cutoffs.ts';
import type { Counts, Cutoffs, Training } from '../scorer.ts';
import { Matrix } from './matrix.ts';
import { packModel } from './model.ts';
import { PRIOR_CUTOFFS, priorOf } from './prior.ts';
import { Solver } from './solver.ts';

const FOLDS = 5;
// Each solution starts from the one before, so a few passes do.
const FOLD_PASSES = 3;
const FINAL_PASSES = 4;

function crossValidatedCutoffs({ rows, size }: Matrix, solver: Solver, hamAsSpam: number): Cutoffs {
  if (Math.min(size.spam, size.ham) < FOLDS) return PRIOR_CUTOFFS;
  const byClass = [...rows.keys()].sort((a, b) => rows[a].sign - rows[b].sign);
  const spam: number[] = [];
  const ham: number[] = [];
  for (let fold = 0; fold < FOLDS; fold++) {
    const held = byClass.filter((_, place) => place % FOLDS === fold);
    for (const [place, margin] of solver.solve(FOLD_PASSES, held).entries())
      (rows[held[place]].sign > 0 ? spam : ham).push(margin);
  }
  return cutoffsFrom(spam, ham, hamAsSpam);
}

function sumOf(all: Counts[]): Counts {
  return all.reduce((sum, { spam, ham }) => ({ spam: sum.spam + spam, ham: sum.ham + ham }), {
    spam: 0,
    ham: 0,
  });
}

export function fit(training: Training, settings: ScoringSettings): Uint8Array {
  const imported = sumOf(training.imports.map(({ totals }) => totals));
  const prior = priorOf(training.imports, imported, training.size);
  const matrix = new Matrix(prior);
  for (const labelled of training.examples()) matrix.add(labelled);

  const solver = new Solver(matrix);
  const validated = crossValidatedCutoffs(matrix, solver, settings.ham_as_spam);
  const cutoff = (band: keyof Cutoffs): number =>
    prior.trust * validated[band] + (1 - prior.trust) * PRIOR_CUTOFFS[band];
  solver.solve(FINAL_PASSES);

  const { length, low, high } = matrix.counts.index;
  return packModel(
    {
      size: sumOf([imported, matrix.size]),
      cutoffs: { ham: cutoff('ham'), spam: cutoff('spam') },
      bias: solver.bias,
    },
    prior,
    { length, low, high, weight: (entry) => solver.weight(entry), scale: (entry) => solver.scale(entry) },
  );
}
