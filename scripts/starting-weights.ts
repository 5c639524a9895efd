// Writes the starting weights that the package ships. They come from the SpamAssassin corpus and from the named
// corpora of present-day mail, whose licences must allow that. docs/scoring.md names those that were used.
import { readFileSync, writeFileSync } from 'node:fs';
import { program } from 'commander';
import { corpusOf, type Sample } from '../src/lab/corpus.ts';
import { readMessage } from '../src/message/reader.ts';
import { type CorpusFile, indexedCorpus, spamAssassinCorpus } from './corpus.ts';
import { type Teacher, traitWeights, WORTH } from './trait-weights.ts';

const folders = program
  .name('npm run starting-weights --')
  .argument('<folder...>', 'a corpus whose file "index" has lines of "spam PATH" and "ham PATH"')
  .parse().args;

function read(files: CorpusFile[]): Sample[] {
  return corpusOf(
    files.map(({ path, label }) => ({ ...readMessage(readFileSync(path)), name: path, label })),
  );
}

const weights = traitWeights([
  [read(spamAssassinCorpus()), WORTH.old],
  ...folders.map((folder): Teacher => [read(indexedCorpus(folder)), WORTH.presentDay]),
]);
writeFileSync(
  new URL('../src/traits/starting-weights.json', import.meta.url),
  `${JSON.stringify(weights, null, 2)}\n`,
);
