// `npm run bench`: each figure as a ratio, in one run, beside the real peer. docs/benchmarks.md has the method.
import { Argument, Command } from 'commander';
import { indexedCorpus, spamAssassinCorpus } from '../scripts/corpus.ts';
import { countFrom } from '../src/cli/arguments.ts';
import { benchClassify, benchOneMessage, benchTrain } from './speed/commands.ts';
import type { Corpus } from './speed/corpora.ts';
import { benchDaemons } from './speed/daemons.ts';
import { benchOthers } from './speed/others.ts';
import { benchBigMail, benchScale, benchSoak } from './speed/steady.ts';

interface Options {
  corpus?: string[];
  rspamd?: string;
  size: number;
}

const PARTS: Record<string, (corpora: Corpus[], options: Options) => Promise<void>> = {
  classify: benchClassify,
  train: benchTrain,
  one: benchOneMessage,
  daemons: (corpora, { rspamd }) => benchDaemons(corpora, rspamd),
  others: (corpora, { size }) => benchOthers(corpora, size),
  scale: benchScale,
  big: benchBigMail,
  soak: benchSoak,
};

const program = new Command('npm run bench --')
  .addArgument(
    new Argument('[part...]').choices(Object.keys(PARTS)).default(['classify', 'train', 'one', 'daemons']),
  )
  .option('--corpus <folder...>', 'more mail: a folder whose file `index` has lines of label and path')
  .option('--rspamd <file>', "rspamd's configuration; without it, rspamd is left out")
  .option('--size <count>', 'the messages in the large inputs of `others`', countFrom(1000, 100_000), 20_000)
  .parse();
const options = program.opts<Options>();
const corpora: Corpus[] = [
  { name: 'SpamAssassin', files: spamAssassinCorpus() },
  ...(options.corpus ?? []).map((folder) => ({
    name: folder.split('/').findLast(Boolean) ?? folder,
    files: indexedCorpus(folder),
  })),
];

for (const part of program.processedArgs[0] as string[]) await PARTS[part](corpora, options);
process.exit(0);
