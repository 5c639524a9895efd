// Stores hold counts and models that only the same tokenizer and the same layout can read. If one of these
// fails after a change that you meant, raise the version that it names, and put in the new value.
import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { spamAssassinCorpus } from '../../../scripts/corpus.ts';
import { checkSettings } from '../../../src/config/parse.ts';
import { readMessage } from '../../../src/message/reader.ts';
import { MODEL_VERSION } from '../../../src/store/models.ts';
import { openStore } from '../../../src/store/store.ts';
import { wordlistRows } from '../../../src/store/wordlist.ts';
import { TOKENIZER_VERSION } from '../../../src/tokens/tokenize.ts';
import { labelMessages } from '../../../src/training/label.ts';
import { fitModel } from '../../../src/training/model.ts';
import { scratch } from '../../support/scratch.ts';

const digest = (bytes) => createHash('sha256').update(bytes).digest('hex').slice(0, 16);

const store = openStore(scratch());
const sample = spamAssassinCorpus().filter((_, at) => at % 50 === 0);
for (const label of ['spam', 'ham']) {
  const readings = sample
    .filter((file) => file.label === label)
    .map(({ path }) => readMessage(readFileSync(path)));
  labelMessages(store, readings, label, { source: 'train', user: '' });
}

test('the same mail gives the same counts, under one TOKENIZER_VERSION', () => {
  expect([TOKENIZER_VERSION, digest([...wordlistRows(store)].join('\n'))]).toMatchInlineSnapshot(`
    [
      2,
      "1b2baab17e67ffb4",
    ]
  `);
});

test("margin's model keeps its layout and its features, under one MODEL_VERSION", async () => {
  await fitModel(store, checkSettings({}, 'the defaults').scoring);
  // Its size, and not its bytes: the last bits of a logarithm may differ between versions of Node.
  expect([MODEL_VERSION, store.tables.models.get('margin').length]).toMatchInlineSnapshot(`
    [
      3,
      273376,
    ]
  `);
});
