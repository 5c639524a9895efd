// Accuracy beside the real bogofilter, as Markdown tables: one of present-day scenarios, and one for each corpus.
// The figures do not depend on the machine or its load.
import { program } from 'commander';
import { parse } from 'valibot';
import { type CorpusFile, indexedCorpus } from '../scripts/corpus.ts';
import { countArgument } from '../src/cli/arguments.ts';
import { scoring } from '../src/config/sections/scoring.ts';
import type { Sample } from '../src/lab/corpus.ts';
import { dealt, sizeOf } from '../src/lab/splits.ts';
import { listMailFiles } from '../src/mailbox/listing.ts';
import { loadMethod } from '../src/scoring/methods.ts';
import { type Comparison, fromImport, inReplay, onSplits } from './accuracy/comparisons.ts';
import { Corpora } from './accuracy/corpora.ts';
import { MessageFiles } from './accuracy/files.ts';
import { presentDayScenarios } from './accuracy/present-day.ts';
import { scenarios } from './accuracy/scenarios.ts';
import { CORPUS_HEAD, corpusLine, SCENARIO_HEAD, scenarioLine, teachersText } from './accuracy/tables.ts';

interface Flags {
  data?: string;
  index?: string[];
  spam?: string[];
  ham?: string[];
  only?: string;
  draws?: number;
}

const OWN_CORPUS = 'SpamAssassin';

const flags = program
  .name('npm run bench:accuracy --')
  .description('Compare with bogofilter: on the SpamAssassin corpus, or on the corpora that are named.')
  .option(
    '--data <folder>',
    'adds the first table: it holds today.tar.xz and recent.tar.xz, or their folders',
  )
  .option('--index <folder...>', 'a corpus whose file "index" has lines of "spam PATH" and "ham PATH"')
  .option('--spam <path...>', 'Maildirs or folders of spam, with one message a file')
  .option('--ham <path...>', 'the same of ham')
  .option('--only <pattern>', 'only the rows whose names match')
  .option(
    '--draws <n>',
    'how many random draws a small training is averaged over (8; household 20)',
    countArgument,
  )
  .parse()
  .opts<Flags>();

function namedCorpora(): [name: string, files: CorpusFile[]][] {
  const named = (flags.index ?? []).map((folder): [string, CorpusFile[]] => [folder, indexedCorpus(folder)]);
  const listed = (['spam', 'ham'] as const).flatMap((label) =>
    listMailFiles(flags[label] ?? [], (name, reason) => console.error(`${name}: ${reason}`)).map((path) => ({
      path,
      label,
    })),
  );
  if (listed.length > 0) named.push(['The named mail', listed]);
  return named;
}

const files = new MessageFiles();
const publicCorpora = new Corpora(files, flags.data);
const settings = parse(scoring, {});
const fisher = { method: await loadMethod('fisher'), settings };

function wanted<Row extends [string, unknown]>(rows: Row[]): Row[] {
  return rows.filter(([name]) => new RegExp(flags.only ?? '').test(name));
}

function compareScenarios(): void {
  const rows = wanted(presentDayScenarios(publicCorpora, flags.draws));
  if (rows.length === 0) return;
  console.log(
    '\nWhat a user sees. In percent but for the count, as bogogate / bogofilter, both at their defaults.\n',
  );
  console.log(SCENARIO_HEAD);
  for (const [name, makeSplits] of rows) {
    const splits = makeSplits();
    const { method, teachers } = publicCorpora.marginFor(splits.flatMap(({ test }) => test));
    console.log(scenarioLine(name, onSplits({ method, settings }, splits, [[]]), splits, teachers));
  }
}

function compareOn(title: string, corpus: Sample[]): void {
  const { spam, ham } = sizeOf(corpus);
  if (Math.min(spam, ham) < 30)
    throw new Error(`${title} has ${spam} spam and ${ham} ham, and needs 30 of each`);
  const more = Math.min(100, Math.floor(Math.min(spam, ham) / 3));
  const { method, teachers } = publicCorpora.marginFor(corpus);
  const ours = { method, settings };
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
    const test = publicCorpora.whole(OWN_CORPUS);
    const other = publicCorpora.marginFor(test);
    rows.push([
      `all trains, and ${OWN_CORPUS} tests (starting weights from ${teachersText(other.teachers)})`,
      () => onSplits({ method: other.method, settings }, [{ train: corpus, test }]),
    ]);
  }
  if (wanted(rows).length === 0) return;
  console.log(`\n${title}: ${spam} spam and ${ham} ham. In percent, as bogogate / bogofilter.`);
  console.log(`bogogate's starting weights are from ${teachersText(teachers)}.`);
  console.log("bogofilter's last three figures are each its best of four tunings, but in rows marked (*).\n");
  console.log(CORPUS_HEAD);
  for (const [name, compare] of wanted(rows)) console.log(corpusLine(name, compare()));
}

try {
  const named = namedCorpora();
  if (flags.data) compareScenarios();
  for (const [title, paths] of named) compareOn(title, files.corpus(paths));
  if (named.length === 0) compareOn(OWN_CORPUS, publicCorpora.whole(OWN_CORPUS));
} finally {
  files.remove();
}
