// Accuracy beside the real bogofilter, as a Markdown table for each corpus. The figures do not depend on
// the machine or its load.
import { program } from 'commander';
import { parse } from 'valibot';
import { type CorpusFile, indexedCorpus, spamAssassinCorpus } from '../scripts/corpus.ts';
import { countArgument } from '../src/cli/arguments.ts';
import { scoring } from '../src/config/sections/scoring.ts';
import type { Figures } from '../src/lab/metrics.ts';
import { dealt, sizeOf } from '../src/lab/splits.ts';
import { listMailFiles } from '../src/mailbox/listing.ts';
import { loadMethod } from '../src/scoring/methods.ts';
import { type Comparison, fromImport, inReplay, onSplits } from './accuracy/comparisons.ts';
import { MessageFiles } from './accuracy/files.ts';
import { scenarios } from './accuracy/scenarios.ts';

interface Flags {
  index?: string[];
  spam?: string[];
  ham?: string[];
  only?: string;
  draws: number;
}

const OWN_CORPUS = 'SpamAssassin';

const flags = program
  .name('npm run bench:accuracy --')
  .description('Compare with bogofilter: on the SpamAssassin corpus, or on the corpora that are named.')
  .option('--index <folder...>', 'a corpus whose file "index" has lines of "spam PATH" and "ham PATH"')
  .option('--spam <path...>', 'Maildirs or folders of spam, with one message a file')
  .option('--ham <path...>', 'the same of ham')
  .option('--only <pattern>', 'only the rows whose names match')
  .option('--draws <n>', 'how many random draws a small training is averaged over', countArgument, 8)
  .parse()
  .opts<Flags>();

function corpora(): [name: string, files: CorpusFile[]][] {
  const named = (flags.index ?? []).map((folder): [string, CorpusFile[]] => [folder, indexedCorpus(folder)]);
  const listed = (['spam', 'ham'] as const).flatMap((label) =>
    listMailFiles(flags[label] ?? [], (name, reason) => console.error(`${name}: ${reason}`)).map((path) => ({
      path,
      label,
    })),
  );
  if (listed.length > 0) named.push(['The named mail', listed]);
  return named.length > 0 ? named : [[OWN_CORPUS, spamAssassinCorpus()]];
}

function lineOf(name: string, { ours, theirs }: Comparison): string {
  const best = (figure: keyof Figures): number => Math.min(...theirs.map((figures) => figures[figure]));
  const cell = (figure: keyof Figures, digits: number, peer: number): string =>
    `${(100 * ours[figure]).toFixed(digits)} / ${(100 * peer).toFixed(digits)}`;
  const cells = [
    name,
    cell('rankError', 3, best('rankError')),
    cell('missedAt1', 2, best('missedAt1')),
    cell('missedAt01', 1, best('missedAt01')),
    cell('hamAsSpam', 2, theirs[0].hamAsSpam),
    cell('unsureOrMissed', 1, theirs[0].unsureOrMissed),
  ];
  return `| ${cells.join(' | ')} |`;
}

const settings = parse(scoring, {});
const ours = { method: await loadMethod(settings.scorer), settings };
const fisher = { method: await loadMethod('fisher'), settings };

function compareOn(title: string, paths: CorpusFile[], files: MessageFiles): void {
  const corpus = files.corpus(paths);
  const { spam, ham } = sizeOf(corpus);
  if (Math.min(spam, ham) < 30)
    throw new Error(`${title} has ${spam} spam and ${ham} ham, and needs 30 of each`);
  const more = Math.min(100, Math.floor(Math.min(spam, ham) / 3));
  const rows: [string, () => Comparison][] = [
    ...scenarios(corpus, files, flags.draws).map(([name, splits]): [string, () => Comparison] => [
      name,
      () => onSplits(ours, splits()),
    ]),
    ['replay', () => inReplay(ours, corpus)],
    ['imported wordlist alone (*)', () => fromImport(ours, corpus, 0)],
    [`imported, then ${more} a class (*)`, () => fromImport(ours, corpus, more)],
    ['`fisher`, dealt (*)', () => onSplits(fisher, dealt(corpus), [[]])],
  ];
  if (title !== OWN_CORPUS) {
    rows.push([
      `all trains, and ${OWN_CORPUS} tests`,
      () => onSplits(ours, [{ train: corpus, test: files.corpus(spamAssassinCorpus()) }]),
    ]);
  }
  console.log(`\n${title}: ${spam} spam and ${ham} ham. In percent, as bogogate / bogofilter.`);
  console.log(
    "bogofilter's first three figures are each its best of four tunings, but in rows marked (*).\n",
  );
  console.log('| training | 1−AUC | missed at 1% | missed at 0.1% | ham as Spam | Unsure, or spam as Ham |');
  console.log('| --- | --- | --- | --- | --- | --- |');
  for (const [name, compare] of rows)
    if (new RegExp(flags.only ?? '').test(name)) console.log(lineOf(name, compare()));
}

const files = new MessageFiles();
try {
  for (const [title, paths] of corpora()) compareOn(title, paths, files);
} finally {
  files.remove();
}
