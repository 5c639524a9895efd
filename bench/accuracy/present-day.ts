// The scenarios of the first table: what a user sees of present-day mail. docs/benchmarks.md describes each.
import type { Sample } from '../../src/lab/corpus.ts';
import { dealt, type Split, sizeOf } from '../../src/lab/splits.ts';
import { seeded, shuffle } from '../../src/scoring/random.ts';
import type { Corpora } from './corpora.ts';
import { draws, halves, type Scenario } from './scenarios.ts';

const CARELESS = { users: 8, spamLeftInHam: 0.06, hamAsSpam: 140, seeds: [1, 2, 3] };

/** The training before and after one more user files good mail as spam. Both have the same mail to test. */
function careless(mixture: Sample[], seed: number): Record<'before' | 'after', Split<Sample>> {
  const random = seeded(seed);
  const { train: first, test: rest } = halves(shuffle([...mixture], random));
  const train = first.map(
    (sample, at): Sample => ({
      ...sample,
      label: sample.label === 'spam' && random() < CARELESS.spamLeftInHam ? 'ham' : sample.label,
      labeller: `user ${1 + (at % CARELESS.users)}`,
    }),
  );
  const misfiled = rest.filter(({ label }) => label === 'ham').slice(0, CARELESS.hamAsSpam);
  const test = rest.filter((sample) => !misfiled.includes(sample));
  const wrong = misfiled.map((sample): Sample => ({ ...sample, label: 'spam', labeller: 'user careless' }));
  return { before: { train, test }, after: { train: [...train, ...wrong], test } };
}

function thirds(corpus: Sample[], count: number): Split<Sample>[] {
  const { spam, ham } = sizeOf(corpus);
  return draws(corpus, Math.round(spam / 3), Math.round(ham / 3), count);
}

export function presentDayScenarios(corpora: Corpora, drawCount = 20): Scenario[] {
  const mixture = (): Sample[] => corpora.cut('recent', 'household', 'campaigns');
  return [
    ['mixture', () => dealt(mixture())],
    ['household', () => thirds(corpora.whole('household'), drawCount)],
    ['later', () => [halves(corpora.whole('household'))]],
    [
      'first shop mail',
      () => [{ train: corpora.cut('recent', 'campaigns'), test: corpora.cut('household') }],
    ],
    [
      'first campaign mail',
      () => [{ train: corpora.cut('recent', 'household'), test: corpora.cut('campaigns') }],
    ],
    ['careless user, before', () => CARELESS.seeds.map((seed) => careless(mixture(), seed).before)],
    ['careless user, after', () => CARELESS.seeds.map((seed) => careless(mixture(), seed).after)],
    ['SpamAssassin, dealt', () => dealt(corpora.whole('SpamAssassin'))],
    [
      'trained on recent alone',
      () => [{ train: corpora.cut('recent'), test: corpora.cut('household', 'campaigns') }],
    ],
    ['recent, dealt', () => dealt(corpora.whole('recent'))],
  ];
}
