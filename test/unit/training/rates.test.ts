import { expect, test } from 'vitest';
import { DAY } from '../../../src/time.ts';
import { lastGoodAfter, rateFaults } from '../../../src/training/rates.ts';

const BUDGET = 0.001;

function rates(caught, spam, { marked = 0, ham = 1000, day = 0 } = {}) {
  return {
    tested: { spam, ham },
    spamLabels: spam,
    caught: caught / spam,
    hamAsSpam: marked / ham,
    time: day * DAY,
  };
}

const lastGoodOf = (fits) => fits.reduce((good, fit) => lastGoodAfter(fit, good, BUDGET), undefined);

test.for([
  ['a large fall', rates(600, 1000), rates(860, 1000), ['fallen']],
  ['a fall of exactly 20 points', rates(70, 100), rates(90, 100), ['fallen']],
  ['a small fall', rates(700, 1000), rates(860, 1000), []],
  ['noise among a few dozen', rates(22, 39), rates(36, 39), []],
  ['a total loss among a few dozen', rates(0, 39), rates(36, 39), ['fallen']],
  ['a fall from a lucky small fit', rates(700, 1000), rates(20, 20), []],
  [
    'a fit that left out all spam',
    { ...rates(0, 200), tested: { spam: 0, ham: 200 } },
    rates(190, 200),
    ['fallen'],
  ],
  ['a bad first fit', rates(40, 100), undefined, ['low']],
  ['a small first fit', rates(5, 30), undefined, []],
  ['much ham as Spam', rates(900, 1000, { marked: 20 }), undefined, ['overBudget']],
  ['two ham of a few dozen', rates(900, 1000, { marked: 2, ham: 39 }), undefined, []],
])('judges %s', ([, now, before, faults]) => {
  expect(rateFaults(now, before, BUDGET)).toEqual(faults);
});

test('ham as Spam within a wide budget is no fault', () => {
  expect(rateFaults(rates(900, 1000, { marked: 20 }), undefined, 0.05)).toEqual([]);
});

test('a fall over many fits shows, and outlasts any number of bad fits', () => {
  const fits = [950, 900, 850, 800].map((caught) => rates(caught, 1000));
  const late = rates(700, 1000, { day: 100 });
  expect(rateFaults(late, lastGoodOf([...fits, late, late]), BUDGET)).toEqual(['fallen']);
});

test('a good fit gives way to a larger sample, or after a week', () => {
  const [lucky, large, later] = [rates(10, 10), rates(950, 1000), rates(850, 1000, { day: 8 })];
  expect(lastGoodOf([lucky, large])).toBe(large);
  expect(lastGoodOf([large, lucky])).toBe(large);
  expect(lastGoodOf([large, later])).toBe(later);
});
