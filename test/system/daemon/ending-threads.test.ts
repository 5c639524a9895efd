// To end a thread while it opens the store can abort the process, so each must be past that before it is ended.
import { rmSync } from 'node:fs';
import { Piscina } from 'piscina';
import { beforeEach, expect, test, vi } from 'vitest';
import { reportOnThreads } from '../../../src/cli/classify/threads.ts';
import { loadConfig } from '../../../src/config/load.ts';
import { ScanWorkers } from '../../../src/daemon/scan-workers.ts';
import { Classifier } from '../../../src/filter/classifier.ts';
import { listMailFiles } from '../../../src/mailbox/listing.ts';
import { openStore, storeFile } from '../../../src/store/store.ts';
import { HeadStart } from '../../../src/training/head-start.ts';
import { listCorpora, trainCorpora } from '../../../src/training/mailboxes.ts';
import { isFitDue } from '../../../src/training/model.ts';
import { clear, clearFolder, trainedData } from '../../support/mail.ts';
import { scratch } from '../../support/scratch.ts';

vi.mock('node:os', async (original) => ({ ...(await original()), availableParallelism: () => 2 }));
vi.mock('piscina', async (original) => {
  class Watched extends (await original()).Piscina {
    static events = [];
    constructor(options) {
      // The threads' file exists only in the build.
      super({ ...options, filename: new URL('../../../dist/job.worker.js', import.meta.url).href });
      Watched.events.push('made');
      for (const thread of this.threads) thread.once('exit', () => Watched.events.push('ended'));
    }
    async run(input, options) {
      const output = await super.run(input, options);
      if (options?.name === 'prepare') Watched.events.push('prepared');
      if (output?.type === 'fitting') Watched.events.push('listed');
      return output;
    }
  }
  return { Piscina: Watched };
});

const LONG = { timeout: 30_000 };
const ENVELOPE = { from: '', to: ['bob@example.test'] };
const log = { info: vi.fn(), error: vi.fn() };
const config = await loadConfig({ data: scratch() });

beforeEach(async () => {
  Piscina.events = [];
  vi.clearAllMocks();
  config.data = await trainedData();
});

/** Keeps this thread busy until a scan worker has been started to help. */
async function startedWorkers() {
  const workers = new ScanWorkers({ config, log });
  while (Piscina.events.length === 0) await new Promise(setImmediate);
  return workers;
}

test('a scan worker that has only just started is ended once it is prepared', async () => {
  await (await startedWorkers()).close();
  expect(Piscina.events).toEqual(['made', 'prepared', 'ended']);
});

test('a scan worker answers all that it was given before it ends, and takes no more', async () => {
  const workers = await startedWorkers();
  await vi.waitUntil(() => log.info.mock.calls.length > 0, LONG);
  const scan = (label) => workers.scan(ENVELOPE, Buffer.from(clear(label, 900)));
  const answers = ['spam', 'ham', 'spam'].map(scan);
  const closed = workers.close();
  expect(scan('ham')).toBeUndefined();
  expect((await Promise.all(answers)).map(({ result }) => result.verdict.band)).toEqual([
    'Spam',
    'Ham',
    'Spam',
  ]);
  await closed;
});

test('each reload ends the scan worker before another is started', async () => {
  const workers = await startedWorkers();
  workers.reload();
  while (Piscina.events.lastIndexOf('made') === 0) await new Promise(setImmediate);
  workers.reload();
  await workers.close();
  expect(Piscina.events).toEqual(['made', 'prepared', 'ended', 'made', 'prepared', 'ended']);
});

test('no scan worker scores by an empty store, where the file is gone', async () => {
  rmSync(storeFile(config.data));
  await (await startedWorkers()).close();
  expect(Piscina.events).toEqual(['made', 'ended']);
  expect(log.error).toHaveBeenCalledWith(expect.stringContaining('store.mdb is gone'));
});

test('a head start that is stopped at once is ended when it has listed the ledger', async () => {
  await (await HeadStart.for(openStore(config.data), config, [])).stop();
  expect(Piscina.events).toEqual(['made', 'prepared', 'listed']);
  await vi.waitUntil(() => Piscina.events.includes('ended'), LONG);
});

test('a head start that is left to finish leaves no fit to do', async () => {
  const store = openStore(config.data);
  const corpora = listCorpora({ spam: [clearFolder('spam', 150, 300)] }, expect.unreachable);
  const headStart = await HeadStart.for(store, config, corpora);
  await trainCorpora(store, corpora, { maker: { user: '' }, batches: headStart.batches(), onProgress() {} });
  expect(isFitDue(store, config.scoring)).toBe(true);
  await headStart.switchToModel();
  expect(isFitDue(store, config.scoring)).toBe(false);
  await headStart.stop();
  await vi.waitUntil(() => Piscina.events.includes('ended'), LONG);
});

test('classify writes nothing while a thread opens the store', async () => {
  const classifier = await new Classifier(openStore(config.data)).update(config.scoring);
  const files = listMailFiles([clearFolder('spam', 1)], expect.unreachable);
  const setup = { config, flags: {} };
  await reportOnThreads(files, setup, classifier, 2, () => Piscina.events.push('written'));
  expect(Piscina.events).toEqual(['made', 'prepared', 'written', 'ended']);
});
