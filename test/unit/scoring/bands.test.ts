import { expect, test } from 'vitest';
import { cutoffsFor, usualCutoffs } from '../../../src/scoring/margin/bands.ts';

const BUDGET = 0.001;
const USUAL = usualCutoffs(BUDGET);

/** Each group is [how many messages, their log odds, the chance that each is spam]. */
function cutoffsOf(groups, budget = BUDGET) {
  const column = (at) => Float64Array.from(groups.flatMap((group) => Array(group[0]).fill(group[at])));
  return cutoffsFor(column(1), column(2), budget);
}

const clearly = (count) => [
  [count, -12, 0],
  [count, 12, 1],
];

test('a tenth of the budget takes ten times the odds', () => {
  expect(usualCutoffs(BUDGET / 10).spam - USUAL.spam).toBeCloseTo(Math.log(10), 9);
});

test('no budget makes Spam of mail that is more likely ham', () => {
  for (const { ham, spam } of [usualCutoffs(0.5), cutoffsOf(clearly(1000), 0.5)]) {
    expect(spam).toBe(0);
    expect(ham).toBeLessThan(0);
  }
});

test('without messages, the cutoffs are the usual ones', () => {
  expect(cutoffsOf([])).toEqual(USUAL);
});

test('classes that part clearly lower the cutoff, but only a little', () => {
  const { spam } = cutoffsOf(clearly(20_000));
  expect(spam).toBeLessThan(USUAL.spam);
  expect(spam).toBeGreaterThan(USUAL.spam - 1);
});

test('high-scoring ham raises the cutoff once there is more of it than the budget', () => {
  expect(cutoffsOf([...clearly(20_000), [15, 8, 0]]).spam).toBeLessThan(USUAL.spam);
  expect(cutoffsOf([...clearly(20_000), [25, 8, 0]]).spam).toBeCloseTo(8, 0);
});

test('high-scoring ham whose label is most likely wrong does not', () => {
  expect(cutoffsOf([...clearly(20_000), [25, 8, 0.95]]).spam).toBeLessThan(USUAL.spam);
});

test('the ham that the odds lead one to expect counts, though none was seen', () => {
  // At log odds of 4, 1.8% of 4,000 messages is 72 ham, where 20 are allowed.
  expect(cutoffsOf([...clearly(20_000), [4000, 4, 1]]).spam).toBeCloseTo(4, 0);
});

test('a few ham cannot measure the budget, so one outlier among them moves the cutoff little', () => {
  expect(cutoffsOf([...clearly(30), [1, 8, 0]]).spam).toBeCloseTo(USUAL.spam, 0);
});
