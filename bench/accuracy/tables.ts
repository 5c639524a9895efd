// The lines of the Markdown tables. Each cell is bogogate / bogofilter.
import type { Sample } from '../../src/lab/corpus.ts';
import { type Figures, mean } from '../../src/lab/metrics.ts';
import { type Split, sizeOf } from '../../src/lab/splits.ts';
import type { Comparison } from './comparisons.ts';

function line(cells: string[]): string {
  return `| ${cells.join(' | ')} |`;
}

function head(...columns: string[]): string {
  return `${line(columns)}\n${line(columns.map(() => '---'))}`;
}

function cell(figure: keyof Figures, digits: number, ours: Figures, theirs: Figures): string {
  return [ours, theirs].map((figures) => (100 * figures[figure]).toFixed(digits)).join(' / ');
}

export function teachersText(teachers: string[]): string {
  return teachers.join(', ') || 'the prior alone';
}

export const SCENARIO_HEAD = head(
  'scenario',
  'caught',
  'ham as Spam, count',
  'ham as Spam',
  'Unsure',
  '1−AUC',
  'starting weights from',
);

export function scenarioLine(
  name: string,
  { ours, theirs: [defaults] }: Comparison,
  splits: Split<Sample>[],
  teachers: string[],
): string {
  const ham = mean(splits.map(({ test }) => sizeOf(test).ham));
  const counts = [ours, defaults].map(({ hamAsSpam }) => Number((hamAsSpam * ham).toFixed(2)));
  return line([
    name,
    cell('caught', 1, ours, defaults),
    `${counts.join(' / ')} of ${Math.round(ham).toLocaleString('en')}`,
    cell('hamAsSpam', 2, ours, defaults),
    cell('unsure', 1, ours, defaults),
    cell('rankError', 3, ours, defaults),
    teachersText(teachers),
  ]);
}

export const CORPUS_HEAD = head(
  'training',
  'caught',
  'ham as Spam',
  'Unsure',
  '1−AUC',
  'missed at 1%',
  'missed at 0.1%',
);

export function corpusLine(name: string, { ours, theirs }: Comparison): string {
  const atBest = (figure: keyof Figures, digits: number): string =>
    cell(figure, digits, ours, theirs.toSorted((a, b) => a[figure] - b[figure])[0]);
  return line([
    name,
    cell('caught', 1, ours, theirs[0]),
    cell('hamAsSpam', 2, ours, theirs[0]),
    cell('unsure', 1, ours, theirs[0]),
    atBest('rankError', 3),
    atBest('missedAt1', 2),
    atBest('missedAt01', 1),
  ]);
}
