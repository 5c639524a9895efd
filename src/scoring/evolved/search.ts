// From cases, or from mail, to simplified winners. The same input and effort give the same programs.
import type { Example, Label } from '../../message/example.ts';
import { seeded } from '../random.ts';
import { type Cases, casesOf, type Rates, ratesOf } from './cases.ts';
import { type Evolution, evolve, NODE_COST, type Size } from './evolution.ts';
import { featuresOf, textOf } from './features.ts';
import { Interpreter } from './interpreter.ts';
import type { Program } from './program.ts';
import { type Rule, votesOnText } from './rule.ts';
import { simplified } from './simplify.ts';
import { chosenWords, type LabelledText } from './vocabulary.ts';

export interface Effort extends Size {
  seed: number;
  /** How many populations evolve apart. Each gives one winner. */
  runs: number;
}

/** One long run finds the best single program. */
export const EFFORT_FOR_ONE: Effort = { seed: 1, runs: 1, population: 600, generations: 250 };
/** The best of one population are near copies, and vote as one. Those of many short runs err apart. */
export const EFFORT_FOR_VOTERS: Effort = { seed: 1, runs: 15, population: 200, generations: 70 };

/** How many messages of each class a rule needs. */
export const LEAST_MAIL = 15;

export interface Winner extends Evolution {
  /** On the cases that it was bred on. */
  rates: Rates;
}

export function ratesOn({ columns, labels }: Cases, program: Program): Rates {
  return ratesOf(new Interpreter(labels.length).run(program, columns), labels);
}

/** Best first. */
export function winners(cases: Cases, effort: Effort, onGeneration?: () => void): Winner[] {
  const random = seeded(effort.seed);
  const all = Array.from({ length: effort.runs }, () => {
    const { winner: bred, history } = evolve(cases, effort, random, onGeneration);
    const winner = simplified(bred, cases, NODE_COST);
    return { winner, history, rates: ratesOn(cases, winner) };
  });
  return all.sort((a, b) => b.rates.all - a.rates.all);
}

export function casesOfTexts(texts: LabelledText[], words: string[]): Cases {
  return casesOf(texts.map(({ text, label }) => ({ features: featuresOf(text, words), label })));
}

/** It needs LEAST_MAIL of each class. Every third message is held out, and sets the cutoffs. */
export function ruleFrom(
  mail: Iterable<{ example: Example; label: Label }>,
  effort: Effort,
  onGeneration?: () => void,
): { rule: Rule; best: Winner } {
  const bred: LabelledText[] = [];
  const held: LabelledText[] = [];
  const seen = { spam: 0, ham: 0 };
  for (const { example, label } of mail)
    (++seen[label] % 3 === 0 ? held : bred).push({ text: textOf(example), label });

  const words = chosenWords(bred);
  const found = winners(casesOfTexts(bred, words), effort, onGeneration);
  const programs = found.map(({ winner }) => winner);
  const zeros = (): number[] => new Array(programs.length + 1).fill(0);
  const heldOut = { spam: zeros(), ham: zeros() };
  for (const { text, label } of held) heldOut[label][votesOnText(text, { words, programs })]++;
  return { rule: { words, programs, heldOut }, best: found[0] };
}
