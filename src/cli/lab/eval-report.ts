// What `eval` shows: its figures and worst mistakes, the central-limit report, and the page with scorers
// side by side.
import { SCORERS, type ScoringSettings } from '../../config/sections/scoring.ts';
import type { Sample } from '../../lab/corpus.ts';
import {
  type BandCounts,
  bandCounts,
  bootstrap,
  type Figures,
  type Intervals,
  meanFigures,
} from '../../lab/metrics.ts';
import { type Contender, comparison } from '../../lab/report/comparison.ts';
import { percent, type Section } from '../../lab/report/document.ts';
import { populationsSection, scoresSection } from '../../lab/report/populations.ts';
import { dealt } from '../../lab/splits.ts';
import { type Protocol, runsOf, type Tested } from '../../lab/trials.ts';
import { fieldValue, type Label } from '../../message/example.ts';
import type { Band } from '../../scoring/scorer.ts';
import type { ScoreFlags } from '../classifier.ts';
import { print, printTable, shortened, withProgress } from '../output.ts';
import { printSections, writeReport } from './show.ts';

export interface EvalFlags extends Protocol, ScoreFlags {
  worst: number;
  html?: string;
}

interface Evaluated {
  corpus: Sample[];
  /** The corpus and the protocol, in words. */
  description: string;
  settings: ScoringSettings;
  runs: Tested[][];
}

interface Evaluation {
  figures: Figures;
  intervals: Intervals;
  /** Summed over the runs. */
  bands: BandCounts;
  /** The ham that scored highest, and then the spam that scored lowest. */
  worst: Mistake[];
}

interface Mistake {
  name: string;
  label: Label;
  verdict: Band;
  spamicity: number;
  subject: string;
}

const TITLES: Record<keyof Figures, string> = {
  caught: 'spam caught',
  hamAsSpam: 'ham marked Spam',
  unsure: 'all mail marked Unsure',
  rankError: '1-AUC',
  missedAt1: 'spam missed at 1% of ham',
  missedAt01: 'spam missed at 0.1% of ham',
  unsureOrMissed: 'Unsure, or spam marked Ham',
};

function worstOf(outcomes: Tested[], label: Label, count: number): Mistake[] {
  const direction = label === 'spam' ? 1 : -1;
  const seen = new Set<Sample>();
  return outcomes
    .filter((one) => one.label === label && one.band.toLowerCase() !== label)
    .sort((a, b) => direction * (a.spamicity - b.spamicity))
    .filter(({ sample }) => !seen.has(sample) && seen.add(sample))
    .slice(0, count)
    .map(({ sample, band, spamicity }) => ({
      name: sample.name,
      label,
      verdict: band,
      spamicity,
      subject: fieldValue(sample.example, 'subject'),
    }));
}

export function evaluationOf(runs: Tested[][], worstCount: number): Evaluation {
  const outcomes = runs.flat();
  const worst = [...worstOf(outcomes, 'ham', worstCount), ...worstOf(outcomes, 'spam', worstCount)];
  return { figures: meanFigures(runs), intervals: bootstrap(runs), bands: bandCounts(outcomes), worst };
}

function shown(share: number): string {
  return percent(share, 3).padStart(8);
}

export function printEvaluation({ figures, intervals, bands, worst }: Evaluation): void {
  const names = Object.keys(TITLES) as (keyof Figures)[];
  print();
  printTable([
    ['', '', '95% interval'.padStart(20)],
    ...names.map((name) => [TITLES[name], shown(figures[name]), intervals[name].map(shown).join(' to ')]),
  ]);
  print();
  const cells = (values: (string | number)[]): string[] => values.map((value) => String(value).padStart(7));
  printTable([
    ['', ...cells(Object.keys(bands.ham))],
    ['ham', ...cells(Object.values(bands.ham))],
    ['spam', ...cells(Object.values(bands.spam))],
  ]);
  for (const label of ['ham', 'spam'] as const) {
    const rows = worst
      .filter((one) => one.label === label)
      .map((one) => [one.verdict, one.spamicity.toFixed(6), shortened(one.subject, 40), one.name]);
    if (rows.length === 0) continue;
    print();
    print(label === 'ham' ? 'The ham that scored highest' : 'The spam that scored lowest');
    printTable(rows);
  }
}

function centralLimitSections(corpus: Sample[], contenders: Omit<Contender, 'cutoffs'>[]): Section[] {
  const own = contenders.filter(({ name }) => name.startsWith('central-limit'));
  if (own.length === 0) return [];
  return [
    populationsSection(dealt(corpus)[0]),
    ...own.map(({ name, runs }) => scoresSection(name, runs.flat())),
  ];
}

export async function reportOn(
  { corpus, description, settings, runs }: Evaluated,
  flags: EvalFlags,
): Promise<void> {
  const own = flags.json ? [] : centralLimitSections(corpus, [{ name: settings.scorer, runs }]);
  if (own.length > 0) print();
  printSections(own);
  if (!flags.html) return;

  // A replay refits over a hundred times, and each fit of `evolved` takes seconds.
  const scorers = flags.scorer
    ? [flags.scorer]
    : SCORERS.filter((name) => name !== 'evolved' || !flags.replay);
  const contenders: Contender[] = [];
  await withProgress('Comparing', scorers.length, async (step) => {
    for (const scorer of scorers) {
      const its = scorer === settings.scorer ? runs : await runsOf(corpus, flags, { ...settings, scorer });
      // The cutoffs that are shown are those of its last fit.
      const [{ cutoffs }] = its.flat().slice(-1);
      contenders.push({ name: scorer, runs: its, cutoffs });
      step();
    }
  });
  const blocks = [{ text: `${description}.` }, ...comparison(contenders)];
  await writeReport(flags.html, 'Scorers side by side', [
    { title: 'On mail that they did not train on', blocks },
    ...centralLimitSections(corpus, contenders),
  ]);
}
