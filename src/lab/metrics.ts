// The figures by which scorers are compared, and their bootstrap intervals. Shares run from 0 to 1.
// Each figure needs at least one message of each class.
import type { Label } from '../message/example.ts';
import { seeded } from '../scoring/random.ts';
import type { Band } from '../scoring/scorer.ts';

/** What a scorer made of a message that it had not trained on. */
export interface Outcome {
  label: Label;
  spamicity: number;
  band: Band;
}

/** Each class's spamicities, in rising order. */
export type Ranked = Record<Label, Float64Array>;

export interface Figures {
  /** The share of spam in the Spam band. */
  caught: number;
  /** The share of ham in the Spam band. */
  hamAsSpam: number;
  /** The share of all mail that is Unsure. */
  unsure: number;
  /** 1 − AUC: how often a ham outscores a spam. */
  rankError: number;
  /** The share of spam missed at the cutoff that flags 1%, and 0.1%, of ham. */
  missedAt1: number;
  missedAt01: number;
  /** The share of all mail that is Unsure, or is spam in the Ham band. */
  unsureOrMissed: number;
}

export type BandCounts = Record<Label, Record<Band, number>>;

export function mean(values: number[]): number {
  return values.reduce((sum, value) => sum + value, 0) / values.length;
}

export function ranked(outcomes: Omit<Outcome, 'band'>[]): Ranked {
  const of = (label: Label): Float64Array =>
    new Float64Array(outcomes.filter((one) => one.label === label).map((one) => one.spamicity)).sort();
  return { spam: of('spam'), ham: of('ham') };
}

/** 1 − AUC. A tie counts as half a mistake. */
export function rankError({ spam, ham }: Ranked): number {
  let mistakes = 0;
  let below = 0;
  let notAbove = 0;
  for (const score of ham) {
    while (below < spam.length && spam[below] < score) below++;
    while (notAbove < spam.length && spam[notAbove] <= score) notAbove++;
    mistakes += (below + notAbove) / 2;
  }
  return mistakes / (spam.length * ham.length);
}

/** The lowest spamicity above which at most `share` of the ham lies. */
export function cutoffAt(ham: Float64Array, share: number): number {
  return ham[Math.max(0, ham.length - 1 - Math.floor(ham.length * share))];
}

/** The share of spam that is not above that cutoff. */
export function missedAt({ spam, ham }: Ranked, share: number): number {
  const cutoff = cutoffAt(ham, share);
  return (spam.findLastIndex((score) => score <= cutoff) + 1) / spam.length;
}

export function bandCounts(outcomes: Outcome[]): BandCounts {
  const counts = { spam: { Ham: 0, Unsure: 0, Spam: 0 }, ham: { Ham: 0, Unsure: 0, Spam: 0 } };
  for (const { label, band } of outcomes) counts[label][band]++;
  return counts;
}

export function figuresOf(outcomes: Outcome[]): Figures {
  const scores = ranked(outcomes);
  const { spam, ham } = bandCounts(outcomes);
  return {
    caught: spam.Spam / scores.spam.length,
    hamAsSpam: ham.Spam / scores.ham.length,
    unsure: (ham.Unsure + spam.Unsure) / outcomes.length,
    rankError: rankError(scores),
    missedAt1: missedAt(scores, 0.01),
    missedAt01: missedAt(scores, 0.001),
    unsureOrMissed: (ham.Unsure + spam.Unsure + spam.Ham) / outcomes.length,
  };
}

function perFigure<T>(value: (name: keyof Figures) => T): Record<keyof Figures, T> {
  const names = [
    'caught',
    'hamAsSpam',
    'unsure',
    'rankError',
    'missedAt1',
    'missedAt01',
    'unsureOrMissed',
  ] as const;
  return Object.fromEntries(names.map((name) => [name, value(name)])) as Record<keyof Figures, T>;
}

/** The mean of each figure over several runs. */
export function meanFigures(runs: Outcome[][]): Figures {
  const all = runs.map(figuresOf);
  return perFigure((name) => mean(all.map((figures) => figures[name])));
}

export type Intervals = Record<keyof Figures, [low: number, high: number]>;

/**
 * 95% percentile intervals for `meanFigures`. Messages are redrawn within each class, and a message
 * that several runs tested is redrawn in all of them together, since its errors are not independent.
 */
export function bootstrap(runs: (Outcome & { sample: object })[][], draws = 200): Intervals {
  const random = seeded(1);
  const classes = (['spam', 'ham'] as const).map((label) => [
    ...new Set(runs.flatMap((run) => run.filter((one) => one.label === label).map((one) => one.sample))),
  ]);
  const redrawn = Array.from({ length: draws }, () => {
    const times = new Map<object, number>();
    for (const samples of classes)
      for (let left = samples.length; left > 0; left--) {
        const sample = samples[Math.floor(random() * samples.length)];
        times.set(sample, (times.get(sample) ?? 0) + 1);
      }
    return meanFigures(runs.map((run) => repeated(run, (one) => times.get(one.sample) ?? 0)));
  });
  // Redrawing cannot show a mistake that the sample lacks: with none in n, the bound is 3/n (the rule of three).
  const [spam, ham] = classes.map((samples) => samples.length);
  const sizes = {
    caught: spam,
    hamAsSpam: ham,
    unsure: spam + ham,
    missedAt1: spam,
    missedAt01: spam,
    unsureOrMissed: spam + ham,
  };
  return perFigure((name) => {
    const least = name === 'rankError' ? 0 : Math.min(1, 3 / sizes[name]);
    // A draw from a handful of messages can leave a run without one class.
    const values = new Float64Array(redrawn.map((figures) => figures[name]).filter(Number.isFinite)).sort();
    const outside = Math.floor(values.length * 0.025);
    const [low, high] = [values[outside], values[values.length - 1 - outside]];
    return name === 'caught' ? [Math.min(low, 1 - least), high] : [low, Math.max(high, least)];
  });
}

function repeated<T>(items: T[], times: (item: T) => number): T[] {
  const all: T[] = [];
  for (const item of items) for (let left = times(item); left > 0; left--) all.push(item);
  return all;
}
