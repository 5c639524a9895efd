// `npm run bench`: each figure as a ratio, in one run, beside the real peer. docs/speed.md has the method.
import { Command } from 'commander';
import { indexedCorpus, spamAssassinCorpus } from '../scripts/corpus.ts';
import { benchClassify, benchOneMessage, benchTrain } from './speed/commands.ts';
import type { Corpus } from './speed/corpora.ts';
import { benchDaemons } from './speed/daemons.ts';
import { benchBigMail, benchScale, benchSoak } from './speed/steady.ts';

const PARTS: Record<string, (corpora: Corpus[], rspamd?: string) => Promise<void>> = {
  classify: benchClassify,
  train: benchTrain,
  one: benchOneMessage,
  daemons: benchDaemons,
  scale: benchScale,
  big: benchBigMail,
  soak: benchSoak,
};

const program = new Command('npm run bench --')
  .argument('[part...]', Object.keys(PARTS).join(', '), ['classify', 'train', 'one', 'daemons'])
  .option('--corpus <folder...>', 'more mail: a folder whose file `index` has lines of label and path')
  .option('--rspamd <file>', "rspamd's configuration; without it, rspamd is left out")
  .parse();
const { corpus = [], rspamd } = program.opts<{ corpus?: string[]; rspamd?: string }>();
const corpora: Corpus[] = [
  { name: 'SpamAssassin', files: spamAssassinCorpus() },
  ...corpus.map((folder) => ({
    name: folder.split('/').findLast(Boolean) ?? folder,
    files: indexedCorpus(folder),
  })),
];

for (const part of program.processedArgs[0] as string[]) {
  if (!Object.hasOwn(PARTS, part)) program.error(`there is no part "${part}"`);
  await PARTS[part](corpora, rspamd);
}
process.exit(0);
