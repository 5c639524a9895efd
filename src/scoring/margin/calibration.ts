// From a message's margin and traits to the log odds that it is spam. It is fitted to margins that were
// cross-validated, starts from the shipped weights of the traits, and allows for a share of wrong labels.
import { sumOver } from '../../traits/traits.ts';
import { type Belief, type Inputs, newtonStep, predict, probabilityOf } from '../logistic.ts';

export interface Calibration {
  base: number;
  /** The log odds for each unit of margin, and for each trait by number. */
  slope: number;
  traits: number[];
}

/** A labelled message, as a model that had not seen it would have. */
export interface Case {
  isSpam: boolean;
  margin: number;
  traits: number[];
}

/** Before any training. The starting weights count for less than they do alone, since the words say some of the same. */
const START = { slope: 7, traitShare: 0.5 };
/** How firmly each is held. A trait's own change comes on top of the share that all have. */
const PRECISION = { base: 1, slope: 1, traitShare: 30, trait: 2 };
const STEPS = 12;
/** The search for the share of wrong labels starts here. */
const FIRST_ERROR_RATE = 0.02;
/** So many contradictions are taken for the model's own mistakes, from which it must learn. */
const OWN_MISTAKES = 2;
/** With more, it is the model that is wrong. */
const MOST_ERROR_RATE = 0.15;

export function calibrated(
  { base, slope, traits: weights }: Calibration,
  margin: number,
  traits: number[],
): number {
  return base + slope * margin + sumOver(traits, weights);
}

export function startingCalibration(starting: number[]): Calibration {
  return { base: 0, slope: START.slope, traits: starting.map((weight) => START.traitShare * weight) };
}

function inputsOf({ margin, traits }: Case, starting: number[]): Inputs {
  return {
    places: [0, 1, 2, ...traits.map((trait) => 3 + trait)],
    values: [1, margin, sumOver(traits, starting), ...traits.map(() => 1)],
  };
}

/** The log odds of spam in the training, given the chance that each message is spam. */
export function trainingOdds(chances: Float64Array): number {
  const spam = chances.reduce((sum, chance) => sum + chance, 0);
  return Math.log((spam + 1) / (chances.length - spam + 1));
}

/** The share of each true class that has the other label, given the chance that each case is spam. */
function errorRates(cases: Case[], chances: Float64Array): { ofSpam: number; ofHam: number } {
  const sum = { spam: 0, ham: 0, spamAsHam: 0, hamAsSpam: 0 };
  for (const [at, { isSpam }] of cases.entries()) {
    sum.spam += chances[at];
    sum.ham += 1 - chances[at];
    if (isSpam) sum.hamAsSpam += 1 - chances[at];
    else sum.spamAsHam += chances[at];
  }
  const beyondOwn = Math.max(0, 1 - OWN_MISTAKES / (sum.spamAsHam + sum.hamAsSpam));
  const rate = (wrong: number, all: number): number =>
    Math.min((beyondOwn * wrong) / (all + 1), MOST_ERROR_RATE);
  return { ofSpam: rate(sum.spamAsHam, sum.spam), ofHam: rate(sum.hamAsSpam, sum.ham) };
}

/** By expectation maximisation. `chances` has for each case the chance that it is spam, its label considered. */
export function calibrate(
  cases: Case[],
  starting: number[],
): { calibration: Calibration; chances: Float64Array } {
  const chances = Float64Array.from(cases, ({ isSpam }) => Number(isSpam));
  const belief: Belief = {
    means: [trainingOdds(chances), START.slope, START.traitShare, ...starting.map(() => 0)],
    precisions: [
      PRECISION.base,
      PRECISION.slope,
      PRECISION.traitShare,
      ...starting.map(() => PRECISION.trait),
    ],
  };
  const inputs = cases.map((each) => inputsOf(each, starting));
  const shares = chances.map(() => 1);
  let weights = belief.means;
  let errors = { ofSpam: FIRST_ERROR_RATE, ofHam: FIRST_ERROR_RATE };
  for (let step = 0; step < STEPS; step++) {
    for (const [at, { isSpam }] of cases.entries()) {
      const logOdds = predict(inputs[at], weights);
      const asSpam = probabilityOf(logOdds) * (isSpam ? 1 - errors.ofSpam : errors.ofSpam);
      const asHam = probabilityOf(-logOdds) * (isSpam ? errors.ofHam : 1 - errors.ofHam);
      chances[at] = asSpam / (asSpam + asHam);
    }
    errors = errorRates(cases, chances);
    weights = newtonStep(weights, inputs, chances, shares, belief);
  }
  const [base, slope, traitShare, ...changes] = weights;
  const traits = starting.map((weight, trait) => traitShare * weight + changes[trait]);
  // The odds are for mail that is half spam, since how much of each was trained says little of what will arrive.
  return { calibration: { base: base - trainingOdds(chances), slope, traits }, chances };
}
