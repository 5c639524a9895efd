// From rows, or from mail, to simplified winners. The same input and effort give the same programs.
import type { Example, Label } from '../../message/example.ts';
import { type Random, seeded } from '../random.ts';
import { type Cases, casesOf, type Rates, type Row, ratesOf } from './cases.ts';
import { type Evolution, evolve, type Size } from './evolution.ts';
import { chosenWords, featuresOf, type LabelledText, textOf } from './features.ts';
import { interpreterFor } from './interpreter.ts';
import { constant, endOf, type Program, subtree, typeOf, withSubtree } from './program.ts';
import { type Rule, votesOn } from './rule.ts';

export interface Effort extends Size {
  seed: number;
  /** How many populations evolve apart. Each gives one winner. */
  runs: number;
}

/** One long run finds the best single program. */
export const EFFORT_FOR_ONE: Effort = { seed: 1, runs: 1, population: 400, generations: 200 };
/** The best of one population are near copies, and vote as one. Those of many short runs err apart. */
export const EFFORT_FOR_VOTERS: Effort = { seed: 1, runs: 15, population: 150, generations: 70 };

/** How many messages of each class a rule needs. */
export const LEAST_MAIL = 15;
/** Simplifying removes each node that adds less than this to a winner's accuracy. */
const LEAST_WORTH = 0.0002;
const CASES_OF_A_VOTER = 2000;
/** The first voter is bred on nearly this many ham to a spam, and the last on as many spam to a ham. */
const WIDEST_ODDS = 60;

export interface Winner extends Evolution {
  /** On all the training rows. */
  rates: Rates;
}

export function ratesOn({ columns, labels }: Cases, program: Program): Rates {
  return ratesOf(interpreterFor(labels.length)(program, columns), labels);
}

/** Each smaller tree that could stand for the subtree at `start`: a part of it, or its value in the first case. */
function standIns(program: Program, start: number, columns: Cases['columns']): Program[] {
  const end = endOf(program, start);
  const type = typeOf(program[start]);
  const trees: Program[] = [];
  for (let at = start + 1; at < end; at++) if (typeOf(program[at]) === type) trees.push(subtree(program, at));
  if (type === 'boolean') return [...trees, [true], [false]];
  const value = interpreterFor(1)(subtree(program, start), columns)[0];
  return Number.isFinite(value) ? [...trees, [constant(value)]] : trees;
}

/**
 * Cuts whatever does not help on the cases: dead branches, constant arithmetic, double negation, and terms that
 * decide too few to be more than chance. The result is well typed, and loses at most `nodeCost` of accuracy a node.
 */
export function simplified(program: Program, { columns, labels }: Cases, nodeCost: number): Program {
  const onAll = interpreterFor(labels.length);
  const fitnessOf = (candidate: Program): number =>
    ratesOf(onAll(candidate, columns), labels).all - nodeCost * candidate.length;

  let best = program;
  let fitness = fitnessOf(best);
  for (let length = Infinity; best.length < length; ) {
    length = best.length;
    for (let start = 0; start < best.length; start++) {
      const whole = best;
      if (typeof whole[start] !== 'string') continue;
      for (const tree of standIns(whole, start, columns)) {
        const candidate = withSubtree(whole, start, tree);
        const its = fitnessOf(candidate);
        if (its > fitness) [best, fitness] = [candidate, its];
      }
    }
  }
  return best;
}

/** Best first. A run is bred on all the rows, unless `casesFor` draws others for it. */
export function winners(
  rows: Row[],
  effort: Effort,
  onGeneration?: () => void,
  casesFor?: (run: number, random: Random) => Cases,
): Winner[] {
  const random = seeded(effort.seed);
  const all = casesOf(rows);
  const found = Array.from({ length: effort.runs }, (_, run) => {
    const cases = casesFor?.(run, random) ?? all;
    const { winner: bred, history } = evolve(cases, effort, random, onGeneration);
    const winner = simplified(bred, cases, LEAST_WORTH);
    return { winner, history, rates: ratesOn(all, winner) };
  });
  return found.sort((a, b) => b.rates.all - a.rates.all);
}

/**
 * A voter bred where spam is rare says spam only when it is sure, and one bred where ham is rare says so
 * readily. With voters all along that range, their vote share measures how sure the evidence is.
 */
function voterCases(rows: Row[], along: number, random: Random): Cases {
  const spamShare = 1 / (1 + WIDEST_ODDS ** (1 - 2 * along));
  const [spam, ham] = ['spam', 'ham'].map((label) => rows.filter((row) => row.label === label));
  const drawn = Array.from({ length: CASES_OF_A_VOTER }, (_, at) => {
    const own = at < CASES_OF_A_VOTER * spamShare ? spam : ham;
    return own[Math.floor(random() * own.length)];
  });
  return casesOf(drawn);
}

export function rowsOf(texts: LabelledText[], words: string[]): Row[] {
  return texts.map(({ text, label }) => ({ features: featuresOf(text, words), label }));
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
  const rows = rowsOf(bred, words);
  const found = winners(rows, effort, onGeneration, (run, random) =>
    voterCases(rows, (run + 0.5) / effort.runs, random),
  );
  const programs = found.map(({ winner }) => winner);
  const zeros = (): number[] => new Array(programs.length + 1).fill(0);
  const heldOut = { spam: zeros(), ham: zeros() };
  for (const { text, label } of held) heldOut[label][votesOn(featuresOf(text, words), programs)]++;
  return { rule: { words, programs, heldOut }, best: found[0] };
}
