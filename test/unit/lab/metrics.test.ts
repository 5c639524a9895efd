import fc from 'fast-check';
import { expect, test } from 'vitest';
import { corpusOf } from '../../../src/lab/corpus.ts';
import { bootstrap, figuresOf, missedAt, rankError, ranked } from '../../../src/lab/metrics.ts';
import { dealt, folds } from '../../../src/lab/splits.ts';
import { replay } from '../../../src/lab/trials.ts';

const outcomes = (label, scores, band = 'Unsure') =>
  scores.map((spamicity) => ({ label, spamicity, band, sample: {} }));

test('1 − AUC is the share of pairs in the wrong order, with ties as halves', () => {
  const scores = fc.array(fc.nat(8), { minLength: 1 });
  fc.assert(
    fc.property(scores, scores, (spam, ham) => {
      const pairs = spam.flatMap((one) => ham.map((other) => (Math.sign(other - one) + 1) / 2));
      const expected = pairs.reduce((sum, pair) => sum + pair) / pairs.length;
      expect(rankError(ranked([...outcomes('spam', spam), ...outcomes('ham', ham)]))).toBeCloseTo(
        expected,
        12,
      );
    }),
  );
});

test('spam that ties with the cutoff is missed', () => {
  const scores = ranked([
    ...outcomes('ham', [...Array(200).keys()]),
    ...outcomes('spam', [100, 197, 197.5, 300]),
  ]);
  expect(missedAt(scores, 0.01)).toBe(0.5);
  expect(missedAt(scores, 0.001)).toBe(0.75);
});

test('an interval is as wide as the binomial one, also where two runs test the same mail', () => {
  const run = [
    ...outcomes('ham', Array(900).fill(0), 'Ham'),
    ...outcomes('ham', Array(100).fill(1), 'Spam'),
    ...outcomes('spam', Array(50).fill(1), 'Spam'),
  ];
  expect(figuresOf(run).hamAsSpam).toBe(0.1);
  const [low, high] = bootstrap([run, run]).hamAsSpam;
  expect(high - low).toBeCloseTo(2 * 1.96 * Math.sqrt(0.09 / 1000), 2);
});

test('no mistake in 150 ham leaves room for 2%', () => {
  const run = [...outcomes('ham', Array(150).fill(0), 'Ham'), ...outcomes('spam', [1], 'Spam')];
  expect(bootstrap([run]).hamAsSpam).toEqual([0, 0.02]);
});

test('caught is a share of the spam, Unsure one of all mail, and no miss in 150 spam leaves room for 2%', () => {
  const run = [...outcomes('spam', Array(150).fill(1), 'Spam'), ...outcomes('ham', Array(40).fill(0), 'Ham')];
  expect(bootstrap([run]).caught).toEqual([0.98, 1]);
  const unsure = [...outcomes('spam', Array(50).fill(0.5)), ...outcomes('ham', Array(10).fill(0.5))];
  expect(figuresOf([...run, ...unsure])).toMatchObject({ caught: 0.75, unsure: 0.24 });
});

const sample = (name, label, text, date?) => ({
  name,
  label,
  fingerprint: name,
  example: {
    fields: date ? [['Date', date]] : [],
    parts: [{ type: 'text/plain', name: '', charset: '', encoding: '', text }],
  },
});

test('a corpus is in date order, keeps the first of a body, and mixes undated classes', () => {
  const corpus = corpusOf([
    sample('repeat', 'spam', 'same', '3 Jan 2020 00:00 +0000'),
    sample('s1', 'spam', 'a'),
    sample('s2', 'spam', 'b'),
    sample('second', 'spam', 'same', '2 Jan 2020 00:00 +0000'),
    sample('h1', 'ham', 'c'),
    sample('h2', 'ham', 'd'),
    sample('first', 'ham', 'e', '1 Jan 2020 00:00 +0000'),
  ]);
  expect(corpus.map(({ name }) => name)).toEqual(['first', 'second', 's1', 'h1', 's2', 'h2']);
});

const numbered = Array.from({ length: 90 }, (_, index) =>
  sample(`${index}`, index % 3 ? 'ham' : 'spam', `word${index}`),
);

test('each message trains in one deal, and tests in one fold', () => {
  const names = (samples) => samples.map(({ name }) => name).sort();
  expect(names(dealt(numbered).flatMap(({ train }) => train))).toEqual(names(numbered));
  expect(names(folds(numbered, 4).flatMap(({ test }) => test))).toEqual(names(numbered));
  expect(dealt(numbered)[0].train.filter(({ label }) => label === 'spam')).toHaveLength(10);
});

test('a replay has trained on every earlier message, and on no other', () => {
  const method = {
    fit: ({ size }) => Uint8Array.of(size.spam + size.ham),
    load(model) {
      let known = model?.[0] ?? 0;
      return { cutoffs: { ham: 0, spam: 1 }, score: () => known, learn: () => known++ };
    },
  };
  expect(replay(method, numbered, {}).map(({ spamicity }) => spamicity)).toEqual([...numbered.keys()]);
});
