// What `eval` shows: its figures and worst mistakes, the central-limit report, and the page with scorers
// side by side.
import { SCORERS, type ScoringSettings } from '../../config/sections/scoring.ts';
import type { Sample } from '../../lab/corpus.ts';
import { type Evaluation, type Protocol, runsOf } from '../../lab/evaluation.ts';
import type { Figures } from '../../lab/metrics.ts';
import { type Contender, comparison } from '../../lab/report/comparison.ts';
import { percent, type Section } from '../../lab/report/document.ts';
import { populationsSection, scoresSection } from '../../lab/report/populations.ts';
import { dealt, sizeOf } from '../../lab/splits.ts';
import type { Tested } from '../../lab/trials.ts';
import { fieldValue, type Label } from '../../message/example.ts';
import { loadMethod } from '../../scoring/methods.ts';
import type { Band } from '../../scoring/scorer.ts';
import { print, printTable, shortened } from '../output.ts';
import { startProgress } from '../progress.ts';
import { printSections, writeReport } from './findings.ts';

interface Flags {
  scorer?: ScoringSettings['scorer'];
  html?: string;
  json?: boolean;
}

interface Evaluated {
  corpus: Sample[];
  protocol: Protocol;
  /** The protocol in words. */
  how: string;
  settings: ScoringSettings;
  runs: Tested[][];
}

interface Mistake {
  name: string;
  label: Label;
  verdict: Band;
  spamicity: number;
  subject: string;
}

const TITLES: Record<keyof Figures, string> = {
  rankError: '1-AUC',
  missedAt1: 'spam missed at 1% of ham',
  missedAt01: 'spam missed at 0.1% of ham',
  hamAsSpam: 'ham marked Spam',
  unsureOrMissed: 'Unsure, or spam marked Ham',
};

export function mistakeOf({ sample, label, band, spamicity }: Tested): Mistake {
  return {
    name: sample.name,
    label,
    verdict: band,
    spamicity,
    subject: fieldValue(sample.example, 'subject'),
  };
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
    if (worst[label].length === 0) continue;
    print();
    print(label === 'ham' ? 'The ham that scored highest' : 'The spam that scored lowest');
    printTable(
      worst[label]
        .map(mistakeOf)
        .map(({ verdict, spamicity, subject, name }) => [
          verdict,
          spamicity.toFixed(6),
          shortened(subject, 40),
          name,
        ]),
    );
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

/** Its bands are those of its last fit. The scorer that was evaluated does not run again. */
async function contenderOf(
  scorer: ScoringSettings['scorer'],
  { corpus, protocol, settings, runs: done }: Evaluated,
): Promise<Contender> {
  const runs =
    scorer === settings.scorer
      ? done
      : runsOf(await loadMethod(scorer), corpus, protocol, { ...settings, scorer });
  const [{ cutoffs }] = runs.flat().slice(-1);
  return { name: scorer, runs, cutoffs };
}

export async function reportOn(evaluated: Evaluated, flags: Flags): Promise<void> {
  const { corpus, protocol, how, settings, runs } = evaluated;
  const own = flags.json ? [] : centralLimitSections(corpus, [{ name: settings.scorer, runs }]);
  if (own.length > 0) print();
  printSections(own);
  if (!flags.html) return;

  // A replay refits over a hundred times, and each fit of `evolved` takes seconds.
  const all = SCORERS.filter((name) => name !== 'evolved' || protocol.name !== 'replay');
  const names = flags.scorer ? [flags.scorer] : all;
  const progress = await startProgress('Comparing', names.length);
  const contenders: Contender[] = [];
  for (const name of names) progress.update(contenders.push(await contenderOf(name, evaluated)));
  progress.stop();

  const { spam, ham } = sizeOf(corpus);
  const blocks = [{ text: `${spam} spam and ${ham} ham, ${how}.` }, ...comparison(contenders)];
  const sections = [
    { title: 'On mail that they did not train on', blocks },
    ...centralLimitSections(corpus, contenders),
  ];
  await writeReport(flags.html, 'Scorers side by side', sections);
}
