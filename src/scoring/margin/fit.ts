// From training to the bytes of a model. Cross-validation gives the calibration, the cutoffs and the wrong labels.
// The weights of the words are then fitted on all the other examples.
import type { ScoringSettings } from '../../config/sections/scoring.ts';
import { probabilityOf } from '../logistic.ts';
import type { Counts, FitReport, Fitting, Imported } from '../scorer.ts';
import { cutoffsFor, usualCutoffs } from './bands.ts';
import { calibrated, startingCalibration } from './calibration.ts';
import { cautiousLimit, leastPlainness, NO_CAUTION, plainness, rowNovelty } from './caution.ts';
import { Disputes } from './disputes.ts';
import { type Matrix, MatrixBuilder } from './matrix.ts';
import { heldOutKey, type Parameters, packModel } from './model.ts';
import { type Prior, priorOf, trustOf } from './prior.ts';
import { reportOn } from './report.ts';
import { Senders } from './senders.ts';
import { Solver } from './solver.ts';
import type { Entries } from './table.ts';
import { canValidate, validate } from './validation.ts';

const FINAL_PASSES = 3;
/** Every message is looked for among the disputes, so their number is capped. */
const MOST_DISPUTES = 2000;

/** All that cross-validation decides. */
interface Findings {
  parameters: Pick<Parameters, 'calibration' | 'cutoffs' | 'leastPlainness'>;
  wrong: Set<number>;
  disputed: number[];
  heldOut: Entries[];
  report?: FitReport;
}

function withoutValidation(starting: number[], budget: number): Findings {
  const parameters = {
    calibration: startingCalibration(starting),
    cutoffs: usualCutoffs(budget),
    leastPlainness: NO_CAUTION,
  };
  return { parameters, wrong: new Set(), disputed: [], heldOut: [] };
}

function findingsOn(matrix: Matrix, solver: Solver, starting: number[], budget: number): Findings {
  const { rows } = matrix;
  const validation = validate(matrix, solver, starting);
  const { cases, chances, calibration, wrong, distrusted } = validation;
  const logOdds = Float64Array.from(cases, ({ margin, traits }) => calibrated(calibration, margin, traits));
  const isTrusted = (_: number, row: number): boolean => !distrusted.has(row);
  const cutoffs = cutoffsFor(logOdds.filter(isTrusted), chances.filter(isTrusted), budget);

  const plain = cases.map(({ margin, traits }, at) =>
    plainness(margin, traits, rowNovelty(matrix, rows[at]), starting),
  );
  const businesses = new Set(
    rows.map((row, at) => row.label === 'ham' && !wrong.has(at) && row.business).filter(Boolean),
  );
  const least = leastPlainness(
    plain.filter((_, at) => cases[at].isSpam && !wrong.has(at)),
    businesses.size,
    budget,
    solver.trust,
  );
  const spamicities = logOdds.map((own, at) =>
    probabilityOf(Math.min(own, cautiousLimit(least - plain[at], cutoffs.spam))),
  );

  const against = (row: number): number => -rows[row].sign * logOdds[row];
  const isInOtherBand = (row: number): boolean =>
    cases[row].isSpam ? logOdds[row] <= cutoffs.ham : logOdds[row] >= cutoffs.spam;
  const disputed = [...rows.keys()]
    .filter((row) => (wrong.has(row) && against(row) > 0) || isInOtherBand(row))
    .sort((a, b) => against(b) - against(a));
  const keys = rows.map(({ fingerprint }) => heldOutKey(fingerprint));
  const heldOut: Entries = {
    length: rows.length,
    low: Int32Array.from(keys, ({ low }) => low),
    high: Int32Array.from(keys, ({ high }) => high),
    weight: (row) => cases[row].margin,
    scale: (row) => spamicities[row],
  };
  return {
    parameters: { calibration, cutoffs, leastPlainness: least },
    wrong,
    disputed: disputed.filter((row) => !distrusted.has(row)).slice(0, MOST_DISPUTES),
    heldOut: [heldOut],
    report: reportOn(rows, validation, disputed, spamicities, probabilityOf(cutoffs.spam)),
  };
}

function sumOf(all: Counts[]): Counts {
  return all.reduce((sum, { spam, ham }) => ({ spam: sum.spam + spam, ham: sum.ham + ham }), {
    spam: 0,
    ham: 0,
  });
}

function modelOf(
  matrix: Matrix,
  prior: Prior,
  imported: Counts,
  starting: number[],
  budget: number,
): Uint8Array {
  const solver = new Solver(matrix, trustOf(imported, matrix.size));
  const { parameters, wrong, disputed, heldOut, report } = canValidate(matrix)
    ? findingsOn(matrix, solver, starting, budget)
    : withoutValidation(starting, budget);
  solver.solve(FINAL_PASSES, [], wrong);
  const words: Entries = {
    ...matrix.features,
    weight: (entry) => solver.weight(entry),
    scale: (entry) => solver.scale(entry),
  };
  const senders = new Senders(matrix.rows.filter((_, row) => !wrong.has(row)));
  return packModel(
    { ...parameters, size: sumOf([imported, matrix.size]), trust: solver.trust, bias: solver.bias, starting },
    report,
    prior,
    Disputes.of(matrix, disputed),
    [words, senders.entries(), ...heldOut],
  );
}

/** `starting` has the traits' starting weights, by number. */
export function startFit(imports: Imported[], starting: number[]): Fitting {
  const imported = sumOf(imports.map(({ totals }) => totals));
  const prior = priorOf(imports, imported);
  const builder = new MatrixBuilder(prior);
  return {
    add: (example) => builder.add(example),
    finish: ({ ham_as_spam }: ScoringSettings) =>
      modelOf(builder.finish(), prior, imported, starting, ham_as_spam),
  };
}
