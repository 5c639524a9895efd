// From training to the bytes of a model: weights from every example, and cutoffs by cross-validation.
import type { ScoringSettings } from '../../config/sections/scoring.ts';
import { cutoffsFrom } from '../cutoffs.ts';
import type { Cutoffs, Training } from '../scorer.ts';
import { Matrix } from './matrix.ts';
import { Model } from './model.ts';
import { Solver } from './solver.ts';

const FOLDS = 5;
const FOLD_PASSES = 3;
const FINAL_PASSES = 4;

function crossValidatedCutoffs(matrix: Matrix, solver: Solver, hamAsSpam: number): Cutoffs {
  const { rows, size } = matrix;
  if (Math.min(size.spam, size.ham) < FOLDS) return { ham: -1, spam: 1 };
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

export function fit(training: Training, settings: ScoringSettings): Uint8Array {
  const matrix = new Matrix();
  for (const labelled of training.examples()) matrix.add(labelled);
  const solver = new Solver(matrix);
  const cutoffs = crossValidatedCutoffs(matrix, solver, settings.ham_as_spam);
  solver.solve(FINAL_PASSES);
  const { length, low, high } = matrix.counts.index;
  return Model.of(
    { size: matrix.size, cutoffs, bias: solver.bias },
    { length, low, high, weight: (entry) => solver.weight(entry), scale: (entry) => solver.scale(entry) },
  ).bytes;
}
