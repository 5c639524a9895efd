// Tim Peters's report on a central-limit scorer: the scores of each class in four bins, and each class's
// message means under the ham rule and under the spam rule.
import type { Label } from '../../message/example.ts';
import { extremeWords, meanUnder, populationOf } from '../../scoring/central-limit.ts';
import { tokenize } from '../../tokens/tokenize.ts';
import type { Sample } from '../corpus.ts';
import { trainingOf } from '../memory.ts';
import { type Outcome, ranked } from '../metrics.ts';
import type { Split } from '../splits.ts';
import { binned } from './comparison.ts';
import type { Section } from './document.ts';

const LABELS = ['ham', 'spam'] as const;
const STARS = 60;

function summary(values: number[]): string[] {
  const { size, mean, variance } = populationOf(values);
  const sorted = Float64Array.from(values).sort();
  const median = (sorted[(size - 1) >> 1] + sorted[size >> 1]) / 2;
  const figures = [mean, Math.sqrt(variance), sorted[0], median, sorted[size - 1]];
  return [String(size), ...figures.map((figure) => (size === 0 ? '-' : figure.toFixed(3)))];
}

/** The four populations, of the test mail. They are the same for both scorers. */
export function populationsSection({ train, test }: Split<Sample>): Section {
  const { wordlist } = trainingOf(train);
  const messages = test
    .map(({ label, example }) => ({ label, words: extremeWords(tokenize(example), wordlist) }))
    .filter(({ words }) => words.length > 0);
  const row = (label: Label, rule: Label): string[] => [
    label,
    rule === 'ham' ? 'ham: ln(1-f)' : 'spam: ln f',
    ...summary(messages.filter((one) => one.label === label).map(({ words }) => meanUnder(rule, words))),
  ];
  const head = ['mail', 'under the rule', 'items', 'mean', 'sdev', 'min', 'median', 'max'];
  return {
    title: 'Central-limit populations',
    blocks: [
      {
        text: "The mean over each test message's extreme words. Mail should be near 0 under its own rule alone.",
      },
      { table: [head, ...LABELS.flatMap((rule) => LABELS.map((label) => row(label, rule)))] },
    ],
  };
}

/** Scores from 0 to 100, as SpamBayes prints them. */
export function scoresSection(name: string, outcomes: Outcome[]): Section {
  const scores = ranked(outcomes);
  const blocks = LABELS.map((label) => {
    const [items, mean, sdev] = summary(Array.from(scores[label], (score) => 100 * score));
    const counts = binned(scores[label], 4);
    const perStar = Math.ceil(Math.max(...counts) / STARS);
    const bars = counts.map((count, bin) =>
      `${String(25 * bin).padStart(3)} ${String(count).padStart(6)} ${'*'.repeat(Math.ceil(count / perStar))}`.trimEnd(),
    );
    return {
      code: [`${label}: ${items} items; mean ${mean}; sdev ${sdev}; * = ${perStar}`, ...bars].join('\n'),
    };
  });
  return { title: `Score histograms of ${name}`, blocks };
}
