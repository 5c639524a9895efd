// Cross-validation: how each example would have scored without its own label, and so which labels to believe.
import { historyTraits } from '../../traits/history.ts';
import { sumOver } from '../../traits/traits.ts';
import { type Calibration, type Case, calibrate, calibrated, startingCalibration } from './calibration.ts';
import { distrustedRows, type HeldOutOdds } from './labellers.ts';
import type { Matrix, Row } from './matrix.ts';
import { Senders } from './senders.ts';
import type { Solver } from './solver.ts';

const FOLDS = 5;
/** With this many examples, two thirds teach nearly as much as all, so three folds are enough. */
const PLENTY = 4000;
/** Each solution starts from the one before, so a few passes are enough. */
const PASSES = 2;
/** A label is doubtful, or is left out of the fit, if it is more likely than this to be wrong. */
const DOUBTFUL_FROM = 0.2;
const WRONG_FROM = 0.5;
/** With this share of the labels doubtful, they blur the margins, which are then worked out again without them. */
const BLURRING_SHARE = 0.005;
/** In log odds. */
const TRAITS_SPEAK_FROM = 1;

export interface Validation {
  /** For each row. */
  cases: Case[];
  chances: Float64Array;
  calibration: Calibration;
  /** The rows whose labels are taken to be wrong. */
  wrong: Set<number>;
  /** Those of them that come from a distrusted labeller. */
  distrusted: Set<number>;
}

export function canValidate({ size }: Matrix): boolean {
  return Math.min(size.spam, size.ham) >= FOLDS;
}

/** The `ignored` rows are scored like the others, but teach nothing. */
function casesOf({ rows }: Matrix, solver: Solver, ignored: Set<number>): Case[] {
  const byClass = [...rows.keys()].sort((a, b) => rows[a].sign - rows[b].sign);
  const margins = new Float64Array(rows.length);
  solver.reset();
  const folds = rows.length < PLENTY ? FOLDS : 3;
  for (let fold = 0; fold < folds; fold++) {
    const held = byClass.filter((_, place) => place % folds === fold);
    for (const [place, margin] of solver.solve(PASSES, held, ignored).entries())
      margins[held[place]] = margin;
  }
  const senders = new Senders(rows.filter((_, at) => !ignored.has(at)));
  return rows.map((row, at) => {
    const history = ignored.has(at)
      ? historyTraits(row.senderKeys, senders.record)
      : senders.traitsWithout(row);
    return { isSpam: row.label === 'spam', margin: margins[at], traits: [...history, ...row.traits] };
  });
}

/**
 * Which labels are open to doubt. People mostly label what the model got wrong, so that it disagrees proves nothing.
 * A spam label needs an address that has also sent ham, and a ham label traits that do not speak for it.
 */
function openToDoubt(rows: Row[], starting: number[]): boolean[] {
  const { record } = new Senders(rows);
  return rows.map(({ label, senderKeys, traits }) =>
    label === 'spam' ? record(senderKeys.address) === 'ham' : sumOver(traits, starting) > -TRAITS_SPEAK_FROM,
  );
}

export function validate(matrix: Matrix, solver: Solver, starting: number[]): Validation {
  const { rows } = matrix;
  const mayBeWrong = openToDoubt(rows, starting);
  const start = startingCalibration(starting);
  const heldOutOdds: HeldOutOdds = (held, others) =>
    solver
      .solve(PASSES, held, others)
      .map((margin, place) => calibrated(start, margin, rows[held[place]].traits));
  const distrusted = new Set(distrustedRows(rows, heldOutOdds, (row) => mayBeWrong[row]));
  const trusted = [...rows.keys()].filter((row) => !distrusted.has(row));

  const likelyWrong = (chances: Float64Array, from: number): number[] =>
    trusted.filter((row) => Math.abs(chances[row] - Number(rows[row].label === 'spam')) > from);

  function without(ignored: Set<number>): Validation {
    const cases = casesOf(matrix, solver, ignored);
    const fitted = calibrate(
      trusted.map((row) => cases[row]),
      starting,
    );
    // A distrusted label counts for nothing, so it is neither spam nor ham.
    const chances = new Float64Array(rows.length).fill(Number.NaN);
    for (const [place, row] of trusted.entries()) chances[row] = fitted.chances[place];
    const wrong = likelyWrong(chances, WRONG_FROM).filter((row) => mayBeWrong[row]);
    return {
      cases,
      chances,
      calibration: fitted.calibration,
      wrong: new Set([...distrusted, ...wrong]),
      distrusted,
    };
  }

  const first = without(distrusted);
  const doubtful = likelyWrong(first.chances, DOUBTFUL_FROM);
  return doubtful.length > BLURRING_SHARE * rows.length
    ? without(new Set([...distrusted, ...doubtful]))
    : first;
}
