// `npm run bench:papers`: the classic methods in docs/benchmarks.md. Times are of whole commands.
import { spawnSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Argument, Command } from 'commander';
import { parse } from 'valibot';
import { type CorpusFile, indexedCorpus, spamAssassinCorpus } from '../scripts/corpus.ts';
import { type ScoringSettings, scoring } from '../src/config/sections/scoring.ts';
import type { Sample } from '../src/lab/corpus.ts';
import { meanFigures, type Outcome } from '../src/lab/metrics.ts';
import { percent } from '../src/lab/report/document.ts';
import { dealt, folds, type Split } from '../src/lab/splits.ts';
import { trial } from '../src/lab/trials.ts';
import { loadMethod } from '../src/scoring/methods.ts';
import { Bogofilter } from './accuracy/bogofilter.ts';
import { MessageFiles } from './accuracy/files.ts';
import { layOut } from './speed/corpora.ts';
import { BOGOGATE, heading, quantile, row, scratch } from './speed/measure.ts';

interface Options {
  corpus?: string;
  spambase?: string;
}

const DEFAULTS: ScoringSettings = parse(scoring, {});
const SEEDS = [1, 2, 3, 4, 5];

function timed(command: string[]): { stdout: string; seconds: number; cpu: number } {
  const { status, stdout, stderr } = spawnSync('/usr/bin/time', ['-f', '\n%e %U %S', ...command], {
    encoding: 'utf8',
    maxBuffer: 2 ** 28,
  });
  if (status !== 0) throw new Error(`${command.slice(0, 5).join(' ')} failed: ${stderr}`);
  const [seconds, user, system] = (stderr.trim().split('\n').at(-1) as string).split(' ').map(Number);
  return { stdout, seconds, cpu: user + system };
}

function bogogate(data: string, ...args: string[]): ReturnType<typeof timed> {
  return timed([...BOGOGATE, '--data', data, ...args]);
}

function foldersOf(files: CorpusFile[]): string[] {
  const { spam, ham } = layOut(files);
  return ['--spam', spam, '--ham', ham];
}

function pathsOf(samples: Sample[]): string[] {
  return foldersOf(samples.map(({ name, label }) => ({ path: name, label })));
}

async function withCorpus(measure: (corpus: Sample[]) => Promise<void>): Promise<void> {
  const files = new MessageFiles();
  await measure(files.corpus(spamAssassinCorpus())).finally(() => files.remove());
}

async function scored(split: Split<Sample>, changes: Partial<ScoringSettings>): Promise<Outcome[]> {
  const settings = { ...DEFAULTS, ...changes };
  return trial(await loadMethod(settings.scorer), split, settings);
}

function byBogofilter({ train, test }: Split<Sample>): Outcome[] {
  const peer = new Bogofilter();
  peer.train(train);
  const outcomes = peer.classify(test);
  peer.remove();
  return outcomes;
}

/** What the command line makes of the test part, after `train` with these flags. */
function afterTraining({ train, test }: Split<Sample>, ...flags: string[]): Outcome[] {
  const [data, config] = [scratch(), join(scratch(), 'fisher.toml')];
  writeFileSync(config, '[scoring]\nscorer = "fisher"\n');
  bogogate(data, '--config', config, 'train', ...pathsOf(train), ...flags);
  const { stdout } = bogogate(
    data,
    '--config',
    config,
    'classify',
    '--json',
    ...test.map(({ name }) => name),
  );
  const labels = new Map(test.map(({ name, label }) => [name, label]));
  const verdicts = stdout.trim().split('\n');
  return verdicts
    .map((line) => JSON.parse(line))
    .map(({ name, verdict, spamicity }) => ({
      label: labels.get(name) as Sample['label'],
      band: verdict,
      spamicity,
    }));
}

const METHODS: Record<string, (split: Split<Sample>) => Outcome[] | Promise<Outcome[]>> = {
  'bogofilter, defaults': byBogofilter,
  'fisher, defaults': (split) => scored(split, { scorer: 'fisher' }),
  'fisher, tuned': (split) => {
    const { recommended } = JSON.parse(bogogate(scratch(), 'tune', ...pathsOf(split.train), '--json').stdout);
    return scored(split, { scorer: 'fisher', fisher: recommended });
  },
  'fisher, after `--rounds`': (split) => afterTraining(split, '--rounds'),
  'fisher, `--on-error`': (split) => afterTraining(split, '--on-error'),
  'central-limit-2': (split) => scored(split, { scorer: 'central-limit-2' }),
  'central-limit-3': (split) => scored(split, { scorer: 'central-limit-3' }),
  evolved: (split) => scored(split, { scorer: 'evolved' }),
  margin: (split) => scored(split, { scorer: 'margin' }),
};

async function accuracy(corpus: Sample[]): Promise<void> {
  heading('method', '1−AUC', 'missed at 1%', 'missed at 0.1%', 'ham as Spam', 'Unsure or missed');
  for (const [name, method] of Object.entries(METHODS)) {
    const runs: Outcome[][] = [];
    for (const split of dealt(corpus)) runs.push(await method(split));
    const { rankError, ...others } = meanFigures(runs);
    row(name, percent(rankError, 3), ...Object.values(others).map((share) => percent(share)));
  }
}

/** bogotune wants 2,500 messages of each class, which is more spam than the SpamAssassin corpus has. */
function tune({ corpus }: Options): void {
  heading('command', 'messages', 'seconds', 'CPU seconds');
  const show = (name: string, files: CorpusFile[], { seconds, cpu }: ReturnType<typeof timed>): void =>
    row(name, files.length.toLocaleString('en'), seconds, cpu);
  const own = spamAssassinCorpus();
  show('bogogate tune', own, bogogate(scratch(), 'tune', ...foldersOf(own), '--json'));
  if (!corpus) {
    console.log('bogotune is left out: it needs more mail, from --corpus');
    return;
  }
  const more = [...own, ...indexedCorpus(corpus)];
  const [, spam, , ham] = foldersOf(more);
  show('bogogate tune', more, bogogate(scratch(), 'tune', '--spam', spam, '--ham', ham, '--json'));
  show('bogotune -D', more, timed(['bogotune', '-C', '-D', '-s', spam, '-n', ham]));
}

/** Every third row tests. */
function evolve({ spambase }: Options): void {
  if (!spambase) {
    console.log('\nevolve is left out: it needs --spambase');
    return;
  }
  const lines = readFileSync(spambase, 'utf8').trim().split(/\r?\n/);
  const rows = lines.map((line) => ({ line, label: line.endsWith('1') ? 'spam' : 'ham' }) as const);
  const [train, test] = Object.values(folds(rows, 3)[0]).map((part: typeof rows) => {
    const file = join(scratch(), 'rows.csv');
    writeFileSync(file, part.map(({ line }) => line).join('\n'));
    return file;
  });
  heading('seed', 'unseen rows right', 'nodes', 'seconds', 'CPU seconds');
  const accuracies = SEEDS.map((seed) => {
    const run = bogogate(
      scratch(),
      'evolve',
      '--csv',
      train,
      '--test-csv',
      test,
      '--seed',
      `${seed}`,
      '--json',
    );
    const { testAccuracy, nodes } = JSON.parse(run.stdout);
    row(seed, percent(testAccuracy, 1), nodes.length, run.seconds, run.cpu);
    return testAccuracy;
  });
  row('median', percent(quantile(accuracies, 0.5), 1), '', '', '');
}

const PARTS: Record<string, (options: Options) => void | Promise<void>> = {
  accuracy: () => withCorpus(accuracy),
  tune,
  evolve,
};

const program = new Command('npm run bench:papers --')
  .addArgument(new Argument('[part...]').choices(Object.keys(PARTS)).default(Object.keys(PARTS)))
  .option(
    '--corpus <folder>',
    'more mail, for bogotune: a folder whose file `index` has lines of label and path',
  )
  .option('--spambase <file>', "the UCI repository's spambase.data")
  .parse();
for (const part of program.processedArgs[0] as string[]) await PARTS[part](program.opts());
