// A long `train` fits on another thread as it writes. Its model must be the one that the ledger gives.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { checkSettings } from '../../../src/config/parse.ts';
import { margin } from '../../../src/scoring/margin/margin.ts';
import { readStore } from '../../../src/store/store.ts';
import { isFitDue, storedTraining } from '../../../src/training/model.ts';
import { configFile } from '../../support/bogogate.ts';
import { clearFolder, run, trainedData } from '../../support/mail.ts';
import { scratch } from '../../support/scratch.ts';

const { scoring } = checkSettings({}, 'the defaults');
const [spam, ham] = [clearFolder('spam', 900, 100), clearFolder('ham', 900, 100)];

async function expectTheLedgersModel(data, examples) {
  const store = readStore(data);
  expect(store.state.examples).toEqual(examples);
  expect(isFitDue(store, scoring)).toBe(false);
  const model = margin.fit(storedTraining(store), scoring);
  expect(Buffer.compare(store.tables.models.get('margin'), model)).toBe(0);
  await store.close();
}

test('on top of earlier training and an import, and after a rebuild', async () => {
  const data = await trainedData();
  const dump = join(scratch(), 'dump.txt');
  writeFileSync(dump, '.MSG_COUNT 500 500 20260101\nwinner 400 2 20260101\nagenda 1 300 20260101\n');
  await run(data, 'import', dump);
  await run(data, 'train', '--spam', spam, '--ham', ham);
  await expectTheLedgersModel(data, { spam: 1000, ham: 1000 });
  await run(data, 'rebuild');
  await expectTheLedgersModel(data, { spam: 1000, ham: 1000 });
});

test('where the run relabels mail that the store had', async () => {
  const data = await trainedData();
  await run(data, 'train', '--spam', ham, '--ham', spam);
  await expectTheLedgersModel(data, { spam: 1000, ham: 1000 });
});

test('where examples expire at its end', async () => {
  const data = await trainedData();
  const config = configFile({ ledger: { max_per_class: 950 } });
  await run(data, 'train', '--config', config, '--spam', spam, '--ham', ham);
  await expectTheLedgersModel(data, { spam: 950, ham: 950 });
});
