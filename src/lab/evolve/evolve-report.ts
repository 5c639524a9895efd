// What `evolve` reports of a winner.
import type { Cases, Rates } from '../../scoring/evolved/cases.ts';
import type { Generation } from '../../scoring/evolved/evolution.ts';
import type { Program } from '../../scoring/evolved/program.ts';
import { ratesOn, type Winner } from '../../scoring/evolved/search.ts';
import { type Chart, lineChart, percent, type Section } from '../report/document.ts';
import { ruleText } from './rule-text.ts';

export interface Findings {
  /** The rule for people, and as data, in which a feature is a place in `features`. */
  program: string;
  nodes: Program;
  features: string[];
  testAccuracy: number;
  train: Rates;
  test: Rates;
  testCases: number;
  history: Generation[];
}

export function findingsOf({ winner, rates, history }: Winner, features: string[], unseen: Cases): Findings {
  const test = ratesOn(unseen, winner);
  return {
    program: ruleText(winner, features),
    testAccuracy: test.all,
    train: rates,
    test,
    testCases: unseen.labels.length,
    nodes: winner,
    features,
    history,
  };
}

function byGeneration(
  title: string,
  history: Generation[],
  lines: Record<string, (one: Generation) => number>,
): Chart {
  return lineChart(
    title,
    { name: 'generation' },
    { name: 'right, %', max: 100 },
    Object.entries(lines).map(([name, rate]) => ({
      name,
      points: history.map((generation, at) => [at + 1, 100 * rate(generation)]),
    })),
  );
}

export function evolveSections({ program, nodes, train, test, testCases, history }: Findings): Section[] {
  const row = (name: string, rates: Rates): string[] => [
    name,
    ...[rates.ham, rates.spam, rates.all].map((rate) => percent(rate, 1)),
  ];
  const charts = [
    byGeneration('Fitness by generation', history, {
      'fittest, on its 400 cases': ({ best }) => best.all,
      'champion, on all': ({ champion }) => champion,
      mean: ({ mean }) => mean,
    }),
    byGeneration('The fittest program, by class', history, {
      ham: ({ best }) => best.ham,
      spam: ({ best }) => best.spam,
    }),
  ];
  const ending = history.at(-1)?.best.all === 1 ? ', when a program got all its 400 cases right' : '';
  return [
    { title: 'The winner', blocks: [{ text: 'A message is spam if' }, { code: program }] },
    {
      title: 'Fitness',
      blocks: [
        {
          text: `The winner has ${nodes.length} nodes. Its run ended at generation ${history.length}${ending}.`,
        },
        {
          table: [
            ['right on', 'ham', 'spam', 'all'],
            row('training cases', train),
            row(`${testCases} unseen cases`, test),
          ],
        },
        { charts },
      ],
    },
  ];
}
