import { expect, test } from 'vitest';
import { logOddsOf, newtonStep, predict, probabilityOf } from '../../../src/scoring/logistic.ts';

const BASE = { places: [0], values: [1] };
const WITH_TRAIT = { places: [0, 1], values: [1, 1] };
const VAGUE = { means: [0, 0], precisions: [1e-9, 1e-9] };

function fitted(cases, targets, shares, belief) {
  let weights = belief.means;
  for (let step = 0; step < 20; step++) weights = newtonStep(weights, cases, targets, shares, belief);
  return weights;
}

test('log odds and probabilities are inverses, and extreme odds stay probabilities', () => {
  expect(logOddsOf(0.75)).toBeCloseTo(Math.log(3), 12);
  for (const chance of [1e-9, 0.2, 0.5, 0.999])
    expect(probabilityOf(logOddsOf(chance))).toBeCloseTo(chance, 12);
  expect([-1000, 1000].map(probabilityOf)).toEqual([0, 1]);
});

test('a prediction adds up the inputs by their weights', () => {
  expect(predict({ places: [2, 0], values: [0.5, -1] }, [3, 100, 8])).toBe(1);
});

test('without a prior, the weights are the log odds of the counts', () => {
  // Odds of 1 to 4 without the trait, and 3 to 1 with it.
  const [base, trait] = fitted([BASE, BASE, WITH_TRAIT, WITH_TRAIT], [1, 0, 1, 0], [10, 40, 30, 10], VAGUE);
  expect(base).toBeCloseTo(Math.log(1 / 4), 6);
  expect(trait).toBeCloseTo(Math.log(12), 6);
});

test('a target between 0 and 1 counts as that share of spam', () => {
  expect(fitted([BASE], [0.8], [1], VAGUE)[0]).toBeCloseTo(Math.log(4), 6);
});

test('the prior keeps a weight finite where the classes part, and alone sets a weight without cases', () => {
  const [base, unseen] = fitted([BASE], [1], [50], { means: [-1, 1.5], precisions: [2, 2] });
  // At the optimum, the pull of the prior equals that of the cases.
  expect(2 * (base + 1)).toBeCloseTo(50 * probabilityOf(-base), 6);
  expect(unseen).toBe(1.5);
});

test('far from the solution, a step is short and in the right direction', () => {
  expect(newtonStep([12, 0], [BASE], [0.5], [100], VAGUE)).toEqual([10, 0]);
});
