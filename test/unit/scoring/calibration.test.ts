import { expect, test } from 'vitest';
import { probabilityOf } from '../../../src/scoring/logistic.ts';
import { calibrate, calibrated, startingCalibration } from '../../../src/scoring/margin/calibration.ts';
import { seeded } from '../../../src/scoring/random.ts';

/** Two traits, which start as signs of spam. */
const STARTING = [1, 1];

/** Cases whose true log odds are `slope` times the margin, plus `weights` for the traits. A third has each trait. */
function casesWith({ slope, weights = [0, 0], count = 8000 }) {
  const random = seeded(1);
  return Array.from({ length: count }, () => {
    const margin = 3 * random() - 1.5;
    const traits = [0, 1].filter(() => random() < 1 / 3);
    const logOdds = traits.reduce((sum, trait) => sum + weights[trait], slope * margin);
    return { margin, traits, isSpam: random() < probabilityOf(logOdds) };
  });
}

function expectNear(value, wanted, distance) {
  expect(value).toBeGreaterThan(wanted - distance);
  expect(value).toBeLessThan(wanted + distance);
}

test('the log odds are the base, the margin by its slope, and the traits', () => {
  expect(calibrated({ base: -1, slope: 4, traits: [2, 100, -0.5] }, 0.5, [0, 2])).toBe(2.5);
});

test('without cases, it is the starting calibration', () => {
  expect(calibrate([], STARTING).calibration).toEqual(startingCalibration(STARTING));
});

test('it recovers known odds, also of a trait that means the opposite at this site', () => {
  const { base, slope, traits } = calibrate(casesWith({ slope: 4, weights: [2, -2] }), STARTING).calibration;
  expectNear(base, 0, 0.3);
  expectNear(slope, 4, 0.6);
  expectNear(traits[0], 2, 0.4);
  expectNear(traits[1], -2, 0.4);
});

test('a trait that no case has keeps the sign of its starting weight', () => {
  const { traits } = calibrate(casesWith({ slope: 6, weights: [1, -1] }), [1, -1, 2, -2]).calibration;
  expect(traits.slice(2).map(Math.sign)).toEqual([1, -1]);
});

test('training five times as much spam as ham does not shift the odds', () => {
  const cases = casesWith({ slope: 6 }).filter(({ isSpam }, at) => isSpam || at % 5 === 0);
  // Unweighted, the base would be ln 5, or 1.6.
  expectNear(calibrate(cases, STARTING).calibration.base, 0, 0.6);
});

test.each([
  ['spam', true],
  ['ham', false],
])('it finds the tenth of %s that has the wrong label, and keeps its slope', (_, isSpam) => {
  const truth = casesWith({ slope: 8 });
  const isWrong = (at) => truth[at].isSpam === isSpam && at % 10 === 0;
  const cases = truth.map((one, at) => (isWrong(at) ? { ...one, isSpam: !isSpam } : one));
  const { calibration, chances } = calibrate(cases, STARTING);
  const doubts = cases.map((one, at) => (one.isSpam ? 1 - chances[at] : chances[at]));
  const estimated = doubts.reduce((sum, doubt, at) => sum + (cases[at].isSpam === isSpam ? 0 : doubt), 0);
  expectNear(estimated / truth.filter((one) => one.isSpam === isSpam).length, 0.1, 0.02);
  expectNear(calibration.slope, 8, 1.5);
  const clear = [...cases.keys()].filter((at) => Math.abs(cases[at].margin) > 1);
  expect(clear.filter((at) => doubts[at] > 0.5)).toEqual(clear.filter(isWrong));
});

test('one hard ham among right labels is believed', () => {
  const cases = [...casesWith({ slope: 30, count: 200 }), { isSpam: false, margin: 1, traits: [] }];
  expect(calibrate(cases, STARTING).chances.at(-1)).toBeLessThan(0.01);
});
