import { describe, expect, test } from 'vitest';
import { trainedScorer, trainingOf } from '../../../src/lab/memory.ts';
import { figuresOf } from '../../../src/lab/metrics.ts';
import { dealt, drawn, sizeOf } from '../../../src/lab/splits.ts';
import { tested } from '../../../src/lab/trials.ts';
import { loadMethod } from '../../../src/scoring/methods.ts';
import { seeded } from '../../../src/scoring/random.ts';
import { bandOf } from '../../../src/scoring/scorer.ts';
import { Tally } from '../../../src/tokens/token-counts.ts';
import { tokenize } from '../../../src/tokens/tokenize.ts';
import { corpus, settings } from './samples.ts';

const margin = await loadMethod('margin');
const [{ train, test: unseen }] = dealt(corpus);
const model = margin.fit(trainingOf(train), settings);
const fresh = () => margin.load(model, undefined, settings);
const fitted = (lessons, imports = [], own = {}) =>
  trainedScorer(margin, trainingOf(lessons, imports), { ...settings, ...own });
const figures = (scorer, samples = unseen) => figuresOf(samples.map((sample) => tested(scorer, sample)));
const band = (scorer, example) => bandOf(scorer.score(example), scorer);
const flipped = (sample) => ({ ...sample, label: sample.label === 'spam' ? 'ham' : 'spam', repeats: 1 });
const bandFor = (label) => (label === 'spam' ? 'Spam' : 'Ham');
const noisy = train.map((sample, index) => (index % 40 === 7 ? flipped(sample) : sample));

function nearCopy({ fields, parts }, mark = 'again') {
  const reworded = (text) => text.split(' ').map((word, index) => (index % 30 === 9 ? mark : word));
  return {
    fields: fields.map(([name, value]) => [
      name,
      /^(subject|message-id)$/i.test(name) ? `${value} ${mark}` : value,
    ]),
    parts: parts.map((part) => ({ ...part, text: reworded(part.text).join(' ') })),
  };
}

function importOf(samples) {
  const tally = new Tally();
  for (const { example, label } of samples)
    tally.add(tokenize(example), Number(label === 'spam'), Number(label === 'ham'));
  return { totals: sizeOf(samples), rows: () => tally.rows() };
}

test('it makes far fewer mistakes than fisher', async () => {
  const ours = figures(fresh());
  const fisher = figures(trainedScorer(await loadMethod('fisher'), trainingOf(train), settings));
  expect(ours.rankError).toBeLessThan(0.6 * fisher.rankError);
  expect(ours.unsureOrMissed).toBeLessThan(0.6 * fisher.unsureOrMissed);
  expect(ours.hamAsSpam).toBeLessThan(0.003);
});

test('the same training gives the same bytes, in whichever order it comes', () => {
  const training = trainingOf(train);
  const reversed = { ...training, examples: () => training.examples().toReversed() };
  expect(Buffer.compare(margin.fit(reversed, settings), model)).toBe(0);
});

test('a model loads from any address, and labels leave its bytes alone', () => {
  const shifted = Buffer.concat([Buffer.alloc(3), model]).subarray(3);
  const scorer = fresh();
  expect(margin.load(shifted, undefined, settings).score(unseen[0].example)).toBe(
    scorer.score(unseen[0].example),
  );
  scorer.learn(flipped(unseen[0]));
  expect(Buffer.compare(shifted, model)).toBe(0);
});

test.each([
  ['examples', () => fresh()],
  ['imports and examples', () => fitted(unseen.slice(0, 400), [importOf(train)])],
  ['wrong labels', () => fitted(noisy)],
])('with %s, the evidence adds up to the log odds of the score', (_, make) => {
  const scorer = make();
  scorer.learn(flipped(unseen[1]));
  for (const { example } of [...unseen.slice(0, 20), ...train.slice(0, 90)]) {
    const logOdds = scorer.explain(example).reduce((sum, { weight }) => sum + weight, 0);
    expect(1 / (1 + Math.exp(-logOdds))).toBeCloseTo(scorer.score(example), 9);
  }
});

describe.each(['spam', 'ham'])('one label against a confident verdict of %s', (was) => {
  const scorer = fresh();
  const sure = (samples) =>
    samples.filter(({ label, example }) => label === was && band(scorer, example) === bandFor(was))[30];

  test.each([
    ['new mail', sure(unseen), train],
    ['mail that the fit saw', sure(train), train],
    ['new mail among wrong labels', sure(unseen), noisy],
  ])('moves near copies of %s out of that band, at once and after a refit', (_, sample, lessons) => {
    const copy = nearCopy(sample.example);
    const live = fitted(lessons);
    expect(band(live, copy)).toBe(bandFor(was));
    live.learn(flipped(sample));
    expect(band(live, copy)).not.toBe(bandFor(was));
    const refitted = fitted([...lessons.filter((other) => other !== sample), flipped(sample)]);
    expect(band(refitted, copy)).not.toBe(bandFor(was));
  });

  test('holds against older copies with the other label', () => {
    const sample = sure(unseen);
    const older = ['one', 'two', 'three', 'four', 'five'].map((mark) => ({
      ...sample,
      fingerprint: mark,
      example: nearCopy(sample.example, mark),
    }));
    expect(band(fitted([...train, ...older, flipped(sample)]), nearCopy(sample.example))).not.toBe(
      bandFor(was),
    );
  });

  test('leaves nearly all other mail where it was', () => {
    const taught = fresh();
    taught.learn(flipped(sure(unseen)));
    const moved = unseen.filter(({ example }) => band(taught, example) !== band(scorer, example));
    expect(moved.length / unseen.length).toBeLessThan(0.03);
  });
});

describe('the first day', () => {
  test('with no model, or with one class, it says what is missing', () => {
    expect(margin.load(undefined, undefined, settings).missing).toContain('10 more spam and 10 more ham');
    const lopsided = fitted(train.filter(({ label }) => label === 'ham'));
    expect(lopsided.missing).toMatch(/needs 10 more spam \(.*--spam PATH"/);
    expect(lopsided.score(unseen[0].example)).toBeLessThan(1);
  });

  test('25 of each class rank mail well, and mark next to no ham as Spam', () => {
    const split = drawn(corpus, { spam: 25, ham: 25 }, seeded(1));
    const { rankError, hamAsSpam, unsureOrMissed } = figures(fitted(split.train), split.test);
    expect(rankError).toBeLessThan(0.02);
    expect(hamAsSpam).toBeLessThan(0.005);
    expect(unsureOrMissed).toBeLessThan(0.5);
  });

  test('imported counts work alone, and no few examples spoil them', () => {
    const imports = [importOf(train)];
    const [, { train: later, test: rest }] = dealt(unseen);
    const alone = figures(fitted([], imports), rest);
    expect(alone.rankError).toBeLessThan(0.005);
    expect(alone.unsureOrMissed).toBeLessThan(0.2);
    for (const [spam, ham] of [
      [1, 0],
      [0, 20],
      [20, 0],
      [6, 6],
      [25, 25],
    ]) {
      const mixed = figures(fitted(drawn(later, { spam, ham }, seeded(2)).train, imports), rest);
      expect(mixed.rankError).toBeLessThan(1.3 * alone.rankError);
      expect(mixed.unsureOrMissed).toBeLessThan(1.3 * alone.unsureOrMissed);
    }
  });

  test('labels that mean nothing give next to no Spam', () => {
    const random = seeded(3);
    const scorer = fitted(train.map((sample) => ({ ...sample, label: random() < 0.5 ? 'spam' : 'ham' })));
    expect(figures(scorer).hamAsSpam).toBeLessThan(0.005);
  });
});

describe('mail unlike all that trained', () => {
  const caution = (scorer, example) =>
    scorer.explain(example).find(({ token }) => token === '(may-be-a-new-kind-of-ham)')?.weight ?? 0;
  const odds = (spamicity) => Math.log(spamicity / (1 - spamicity));

  test('keeps many a first newsletter out of Spam', () => {
    const isNewsletter = ({ name }) => name.includes('hard-ham');
    const scorer = fitted(train.filter((sample) => !isNewsletter(sample)));
    const atRisk = corpus
      .filter(isNewsletter)
      .filter(
        ({ example }) => odds(scorer.score(example)) - caution(scorer, example) >= odds(scorer.cutoffs.spam),
      );
    const spared = atRisk.filter(({ example }) => band(scorer, example) === 'Unsure');
    expect(spared.length / atRisk.length).toBeGreaterThan(0.3);
  });

  test('takes no mail into Ham, and costs nothing once the message is labelled', () => {
    const scorer = fresh();
    const novel = unseen.filter(({ example }) => caution(scorer, example) < 0);
    expect(new Set(novel.map(({ example }) => band(scorer, example)))).toEqual(new Set(['Unsure']));
    const { example } = novel.find((sample) => band(scorer, sample.example) === 'Unsure');
    scorer.learn({ example, label: 'spam', repeats: 1 });
    expect([caution(scorer, example), band(scorer, example)]).toEqual([0, 'Spam']);
  });
});

test('a few wrong labels do not close the Spam band', () => {
  const { unsureOrMissed, hamAsSpam } = figures(fitted(noisy));
  expect(unsureOrMissed).toBeLessThan(2 * figures(fresh()).unsureOrMissed);
  expect(hamAsSpam).toBeLessThan(0.005);
});

test('the more ham may be marked Spam, the lower the Spam cutoff', () => {
  const cutoffs = [0.0001, 0.001, 0.01].map(
    (share) => fitted(train, [], { ham_as_spam: share }).cutoffs.spam,
  );
  expect(cutoffs[0]).toBeGreaterThan(cutoffs[1]);
  expect(cutoffs[1]).toBeGreaterThan(cutoffs[2]);
});

test('spam that is only an attachment is learnt', () => {
  const pdf = (number) => ({
    fields: [
      ['From', `sender${number}@mail${number}.example`],
      ['Subject', ''],
    ],
    parts: [
      { type: 'application/pdf', name: `statement${number}.pdf`, charset: '', encoding: 'base64', text: '' },
    ],
  });
  const lessons = [1, 2, 3, 4].map((number) => ({
    fingerprint: `${number}`,
    label: 'spam',
    example: pdf(number),
  }));
  expect(band(fitted([...train, ...lessons]), pdf(9))).toBe('Spam');
});

test('a run of wrong spam labels junks no good mail before the next fit', () => {
  const scorer = fresh();
  const plainHam = unseen.filter(({ label, example }) => label === 'ham' && scorer.score(example) < 0.01);
  for (const sample of plainHam.slice(0, 90)) scorer.learn(flipped(sample));
  const bands = plainHam.slice(90).map(({ example }) => band(scorer, example));
  expect(bands).not.toContain('Spam');
  expect(bands.filter((each) => each === 'Ham').length / bands.length).toBeGreaterThan(0.95);
});

test.each(['spam', 'ham'])(
  'the %s that the model got most wrong is learnt when a user corrects it',
  (label) => {
    const sign = label === 'spam' ? 1 : -1;
    const scorer = fresh();
    const corrections = unseen
      .filter((sample) => sample.label === label)
      .map((sample) => ({ ...sample, labeller: 'user ann', score: scorer.score(sample.example) }))
      .sort((a, b) => sign * (a.score - b.score))
      .slice(0, 25);
    const corrected = margin.fit(trainingOf([...train, ...corrections]), settings);
    expect(margin.reportOf(corrected).labellers).toEqual([]);
  },
);
