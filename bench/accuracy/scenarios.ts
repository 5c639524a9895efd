// The conditions under which the filters are compared. Each is a set of splits, whose figures are averaged.
import type { Sample } from '../../src/lab/corpus.ts';
import { dealt, drawn, type Split, sizeOf } from '../../src/lab/splits.ts';
import { type Random, seeded } from '../../src/scoring/random.ts';
import { DISGUISES, type Disguise, messageOf } from './disguises.ts';
import type { MessageFiles } from './files.ts';

export type Scenario = [name: string, splits: () => Split<Sample>[]];

const WRONG_LABELS = 0.02;
const PADDING = 2000;

export function draws(corpus: Sample[], spam: number, ham: number, count: number): Split<Sample>[] {
  return Array.from({ length: count }, (_, seed) => drawn(corpus, { spam, ham }, seeded(seed)));
}

export function halves(corpus: Sample[]): Split<Sample> {
  const half = Math.floor(corpus.length / 2);
  return { train: corpus.slice(0, half), test: corpus.slice(half) };
}

function mislabelled({ train, test }: Split<Sample>, random: Random): Split<Sample> {
  const flipped = (sample: Sample): Sample => ({
    ...sample,
    label: sample.label === 'spam' ? 'ham' : 'spam',
  });
  return { train: train.map((sample) => (random() < WRONG_LABELS ? flipped(sample) : sample)), test };
}

/** The dealt splits, where the spam that tests is in a disguise that training never saw. */
function disguised(corpus: Sample[], disguise: Disguise, files: MessageFiles): Split<Sample>[] {
  const random = seeded(1);
  const texts = corpus
    .filter(({ label }) => label === 'ham')
    .flatMap(({ example }) => example.parts.filter(({ type }) => type === 'text/plain'))
    .map(({ text }) => text);
  function inDisguise({ example }: Sample): Sample {
    let innocent = '';
    while (texts.length > 0 && innocent.length < PADDING)
      innocent += `${texts[Math.floor(random() * texts.length)]}\n`;
    return files.add(messageOf(disguise(example, innocent.slice(0, PADDING), random)), 'spam');
  }
  const spam = new Map(corpus.filter(({ label }) => label === 'spam').map((one) => [one, inDisguise(one)]));
  return dealt(corpus).map(({ train, test }) => ({ train, test: test.map((one) => spam.get(one) ?? one) }));
}

export function scenarios(corpus: Sample[], files: MessageFiles, drawCount = 8): Scenario[] {
  const { spam, ham } = sizeOf(corpus);
  const smaller = Math.min(spam, ham);
  const many = Math.min(1000, Math.floor(smaller * 0.6));
  const few = Math.ceil(many / 10);
  const unbalanced = Math.ceil(drawCount / 4);
  return [
    ['dealt', () => dealt(corpus)],
    ...[100, 25]
      .filter((size) => size < smaller)
      .map((size): Scenario => [`${size} a class`, () => draws(corpus, size, size, drawCount)]),
    ['first half trains', () => [halves(corpus)]],
    [`${few} spam, ${many} ham`, () => draws(corpus, few, many, unbalanced)],
    [`${many} spam, ${few} ham`, () => draws(corpus, many, few, unbalanced)],
    ['2% wrong labels', () => dealt(corpus).map((split, seed) => mislabelled(split, seeded(seed)))],
    ...Object.entries(DISGUISES).map(([name, how]): Scenario => [name, () => disguised(corpus, how, files)]),
  ];
}
