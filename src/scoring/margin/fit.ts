// From training to the bytes of a model. Cross-validation finds suspected label noise and the cutoffs.
// The weights are then fitted on all examples but those taken to be mislabelled.
import type { ScoringSettings } from '../../config/sections/scoring.ts';
import { cutoffsFrom } from '../cutoffs.ts';
import type { Counts, Cutoffs, Fitting, Imported, Training } from '../scorer.ts';
import { canBeSketched, type LabelNoise, labelNoiseIn, Suspects } from './label-noise.ts';
import { type Matrix, MatrixBuilder } from './matrix.ts';
import { heldOutKey, packModel } from './model.ts';
import { usualNovelty } from './novelty.ts';
import { PRIOR_CUTOFFS, Prior, priorOf, trustOf } from './prior.ts';
import { Solver } from './solver.ts';
import type { Entries } from './table.ts';

const FOLDS = 5;
/** With this many examples, two thirds teach nearly as much as all, so three folds are enough. */
const PLENTY = 4000;
// Each solution starts from the one before, so a few passes are enough.
const FOLD_PASSES = 2;
const FINAL_PASSES = 3;

/** Each row's margin by weights that were fitted without it, or none where the rows are too few. */
function heldOutMargins({ rows, size }: Matrix, solver: Solver): Float64Array {
  if (Math.min(size.spam, size.ham) < FOLDS) return new Float64Array(0);
  const byClass = [...rows.keys()].sort((a, b) => rows[a].sign - rows[b].sign);
  const margins = new Float64Array(rows.length);
  const folds = rows.length < PLENTY ? FOLDS : 3;
  for (let fold = 0; fold < folds; fold++) {
    const held = byClass.filter((_, place) => place % folds === fold);
    for (const [place, margin] of solver.solve(FOLD_PASSES, held).entries()) margins[held[place]] = margin;
  }
  return margins;
}

function heldOutEntries({ rows }: Matrix, margins: Float64Array): Entries {
  const keys = rows.map(({ fingerprint }) => heldOutKey(fingerprint));
  return {
    length: margins.length,
    low: Int32Array.from(keys, ({ low }) => low),
    high: Int32Array.from(keys, ({ high }) => high),
    weight: (row) => margins[row],
    scale: () => 0,
  };
}

function validate(
  matrix: Matrix,
  margins: Float64Array,
  trust: number,
  hamAsSpam: number,
): LabelNoise & { cutoffs: Cutoffs } {
  const { rows } = matrix;
  if (margins.length === 0) return { cutoffs: PRIOR_CUTOFFS, suspected: [], excluded: [] };
  const noise = labelNoiseIn(matrix, margins);
  const excluded = new Set(noise.excluded);
  const believed = (sign: number): Float64Array =>
    margins.filter((_, row) => rows[row].sign === sign && !excluded.has(row));
  const own = cutoffsFrom(believed(1), believed(-1), hamAsSpam);
  const cutoff = (band: keyof Cutoffs): number => trust * own[band] + (1 - trust) * PRIOR_CUTOFFS[band];
  return { cutoffs: { ham: cutoff('ham'), spam: cutoff('spam') }, ...noise };
}

function sumOf(all: Counts[]): Counts {
  return all.reduce((sum, { spam, ham }) => ({ spam: sum.spam + spam, ham: sum.ham + ham }), {
    spam: 0,
    ham: 0,
  });
}

function modelOf(matrix: Matrix, prior: Prior, imported: Counts, settings: ScoringSettings): Uint8Array {
  const solver = new Solver(matrix, trustOf(imported, matrix.size));
  const margins = heldOutMargins(matrix, solver);
  const { cutoffs, suspected, excluded } = validate(matrix, margins, solver.trust, settings.ham_as_spam);
  const isSketched = (row: number): boolean => canBeSketched(matrix, row);
  solver.solve(FINAL_PASSES, excluded.filter(isSketched));

  return packModel(
    {
      size: sumOf([imported, matrix.size]),
      cutoffs,
      bias: solver.bias,
      usualNovelty: usualNovelty(matrix),
      prior: new Prior(prior.bytes, solver.trust),
      suspects: Suspects.of(matrix, suspected.filter(isSketched)),
    },
    { ...matrix.features, weight: (entry) => solver.weight(entry), scale: (entry) => solver.scale(entry) },
    heldOutEntries(matrix, margins),
  );
}

export function startFit(imports: Imported[]): Fitting {
  const imported = sumOf(imports.map(({ totals }) => totals));
  const prior = priorOf(imports, imported);
  const builder = new MatrixBuilder(prior);
  return {
    add: (example) => builder.add(example),
    finish: (settings) => modelOf(builder.finish(), prior, imported, settings),
  };
}

export function fit(training: Training, settings: ScoringSettings): Uint8Array {
  const fitting = startFit(training.imports);
  for (const example of training.examples()) fitting.add(example);
  return fitting.finish(settings);
}
