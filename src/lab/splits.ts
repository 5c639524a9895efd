// Ways to split a corpus into mail that trains and mail that tests. Each keeps the corpus's order.
import type { Label } from '../message/example.ts';
import { type Random, shuffle } from '../scoring/random.ts';
import type { Counts } from '../scoring/scorer.ts';

export interface Split<T> {
  train: T[];
  test: T[];
}

/** Splits the corpus by each message's place within its own class. */
function byPlace<T extends { label: Label }>(corpus: T[], trains: (place: number) => boolean): Split<T> {
  const seen = { spam: 0, ham: 0 };
  const split: Split<T> = { train: [], test: [] };
  for (const sample of corpus) (trains(seen[sample.label]++) ? split.train : split.test).push(sample);
  return split;
}

/** The three ways in which every third message of each class trains, and the rest test. */
export function dealt<T extends { label: Label }>(corpus: T[]): Split<T>[] {
  return [0, 1, 2].map((way) => byPlace(corpus, (place) => place % 3 === way));
}

/** `count` splits, in which each message tests once. */
export function folds<T extends { label: Label }>(corpus: T[], count: number): Split<T>[] {
  return Array.from({ length: count }, (_, fold) => byPlace(corpus, (place) => place % count !== fold));
}

/** So many random messages of each class train, and the rest test. */
export function drawn<T extends { label: Label }>(corpus: T[], size: Counts, random: Random): Split<T> {
  const wanted = { ...size };
  const chosen = new Set(shuffle([...corpus], random).filter(({ label }) => wanted[label]-- > 0));
  return {
    train: corpus.filter((sample) => chosen.has(sample)),
    test: corpus.filter((sample) => !chosen.has(sample)),
  };
}

export function sizeOf(samples: { label: Label }[]): Counts {
  const spam = samples.filter(({ label }) => label === 'spam').length;
  return { spam, ham: samples.length - spam };
}

/** Spreads each class evenly over the whole, in the order given. */
export function evenlyMixed<T extends { label: Label }>(samples: T[]): T[] {
  const size = sizeOf(samples);
  const seen = { spam: 0, ham: 0 };
  return samples
    .map((sample) => ({ sample, along: seen[sample.label]++ / size[sample.label] }))
    .sort((a, b) => a.along - b.along)
    .map(({ sample }) => sample);
}
