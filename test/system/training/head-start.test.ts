// A long `train` fits on another thread as it writes. Its model must be the one that the ledger gives.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { loadConfig } from '../../../src/config/load.ts';
import { margin } from '../../../src/scoring/margin/margin.ts';
import { rebuildWordlist } from '../../../src/store/amend.ts';
import { storedModel } from '../../../src/store/models.ts';
import { openStore } from '../../../src/store/store.ts';
import { expire } from '../../../src/training/expiry.ts';
import { HeadStart } from '../../../src/training/head-start.ts';
import { listCorpora, trainCorpora } from '../../../src/training/mailboxes.ts';
import { isFitDue, storedTraining } from '../../../src/training/model.ts';
import { configFile } from '../../support/bogogate.ts';
import { clearFolder, run, trainedData } from '../../support/mail.ts';
import { scratch } from '../../support/scratch.ts';

vi.mock('node:os', async (original) => ({ ...(await original()), availableParallelism: () => 2 }));
// The threads' file exists only in the build.
vi.mock('piscina', async (original) => ({
  Piscina: class extends (await original()).Piscina {
    constructor(options) {
      super({ ...options, filename: new URL('../../../dist/job.worker.js', import.meta.url).href });
    }
  },
}));

const { scoring, ledger } = await loadConfig({ data: scratch() });
const [spam, ham] = [clearFolder('spam', 900, 100), clearFolder('ham', 900, 100)];

/** Trains as the command does, but with no fit of its own to fall back on. */
async function withHeadStart(data, paths, atEnd = () => {}) {
  const store = openStore(data);
  const corpora = listCorpora(paths, expect.unreachable);
  const headStart = await HeadStart.for(store, { data, scoring }, corpora);
  await trainCorpora(store, corpora, { maker: { user: '' }, batches: headStart.batches(), onProgress() {} });
  atEnd(store);
  expect(isFitDue(store, scoring)).toBe(true);
  await headStart.switchToModel();
  await headStart.stop();
  return store;
}

function expectTheLedgersModel(store, examples) {
  expect(store.state.examples).toEqual(examples);
  expect(isFitDue(store, scoring)).toBe(false);
  const model = margin.fit(storedTraining(store), scoring);
  expect(Buffer.compare(storedModel(store, 'margin'), model)).toBe(0);
}

test('on top of earlier training and an import, and after a rebuild', async () => {
  const data = await trainedData();
  const dump = join(scratch(), 'dump.txt');
  writeFileSync(dump, '.MSG_COUNT 500 500 20260101\nwinner 400 2 20260101\nagenda 1 300 20260101\n');
  await run(data, 'import', dump);
  expectTheLedgersModel(await withHeadStart(data, { spam: [spam], ham: [ham] }), { spam: 1000, ham: 1000 });
  expectTheLedgersModel(await withHeadStart(data, {}, rebuildWordlist), { spam: 1000, ham: 1000 });
});

test('where the run relabels mail that the store had', async () => {
  const store = await withHeadStart(await trainedData(), { spam: [ham], ham: [spam] });
  expectTheLedgersModel(store, { spam: 1000, ham: 1000 });
});

test('where examples expire at its end, its model is dropped', async () => {
  const store = await withHeadStart(await trainedData(), { spam: [spam], ham: [ham] }, (written) =>
    expire(written, { ...ledger, max_per_class: 950 }, Date.now()),
  );
  expect(isFitDue(store, scoring)).toBe(true);
});

test('and the command then fits again', async () => {
  const data = await trainedData();
  const config = configFile({ ledger: { max_per_class: 950 } });
  await run(data, 'train', '--config', config, '--spam', spam, '--ham', ham);
  expectTheLedgersModel(openStore(data), { spam: 950, ham: 950 });
});
