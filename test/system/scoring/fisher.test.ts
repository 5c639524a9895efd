import { expect, test } from 'vitest';
import { Bogofilter } from '../../../bench/accuracy/bogofilter.ts';
import { trainedScorer, trainingOf } from '../../../src/lab/memory.ts';
import { meanFigures } from '../../../src/lab/metrics.ts';
import { dealt } from '../../../src/lab/splits.ts';
import { trial } from '../../../src/lab/trials.ts';
import { loadMethod } from '../../../src/scoring/methods.ts';
import { bandOf } from '../../../src/scoring/scorer.ts';
import { describeWith } from '../../support/needs.ts';
import { corpus, settings } from './samples.ts';

const fisher = await loadMethod('fisher');
const exampleOf = (text) => ({ fields: [['Subject', text]], parts: [] });
const training = trainingOf([
  { fingerprint: 'a', label: 'spam', example: exampleOf('cheap pills now') },
  { fingerprint: 'b', label: 'ham', example: exampleOf('meeting notes') },
]);
const scorerWith = (own, shared = {}) =>
  trainedScorer(fisher, training, { ...settings, ...shared, fisher: { ...settings.fisher, ...own } });

test.each([
  [{}, 0.5204056089054608],
  [{ spam_esf: 0.5, ham_esf: 0.75 }, 0.8221287193281422],
])("with %j it gives bogofilter's spamicity", (own, expected) => {
  expect(Math.abs(scorerWith(own).score(exampleOf('cheap pills now meeting notes')) - expected)).toBeLessThan(
    1e-12,
  );
});

test('a message of unknown words gets x', () => {
  expect(scorerWith({ x: 0.4 }).score(exampleOf('never seen'))).toBe(0.4);
});

test('thin training says what is missing, and gives only Unsure', () => {
  const scorer = scorerWith({});
  expect(scorer.missing).toContain('9 more spam and 9 more ham');
  expect(bandOf(1, scorer)).toBe('Unsure');
});

test("fixed cutoffs replace the scorer's own, and push the other aside", () => {
  expect(scorerWith({}, { ham_cutoff: 0.1 }).cutoffs).toEqual({ ham: 0.1, spam: 0.99 });
  expect(scorerWith({}, { spam_cutoff: 0.3 }).cutoffs).toEqual({ ham: 0.3, spam: 0.3 });
  expect(scorerWith({}, { ham_cutoff: 0.995 }).cutoffs.spam).toBeGreaterThan(0.995);
});

describeWith(['bogofilter'], 'beside bogofilter', () => {
  test('it puts nearly all mail in the same band', () => {
    const [split] = dealt(corpus);
    const bogofilter = new Bogofilter();
    bogofilter.train(split.train);
    const theirs = bogofilter.classify(split.test);
    bogofilter.remove();
    const ours = trial(fisher, split, settings);
    expect(
      ours.filter(({ band }, index) => band === theirs[index].band).length / ours.length,
    ).toBeGreaterThan(0.93);
    expect(meanFigures([ours]).rankError).toBeLessThan(1.5 * meanFigures([theirs]).rankError);
  });
});
