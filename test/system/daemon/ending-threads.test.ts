// To end a thread while it opens the store can abort the process, so each must be past that, or end by itself.
import { rmSync } from 'node:fs';
import { Worker } from 'node:worker_threads';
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
// The threads' files exist only in the build.
vi.mock('node:worker_threads', async (original) => {
  const threads = await original();
  class Watched extends threads.Worker {
    static events = [];
    constructor(url, options) {
      super(new URL(`../../dist/${url.pathname.split('/').at(-1)}`, import.meta.url), options);
      this.once('message', () => Watched.events.push('spoke'));
      this.once('exit', () => Watched.events.push('ended'));
    }
    terminate() {
      Watched.events.push('terminated');
      return super.terminate();
    }
  }
  return { ...threads, Worker: Watched };
});

const LONG = { timeout: 30_000 };
const log = { info() {}, error: vi.fn() };
const config = await loadConfig({ data: scratch() });

beforeEach(async () => {
  Worker.events = [];
  log.error.mockClear();
  config.data = await trainedData();
});

/** Keeps this thread busy until one has been started to help. */
async function busyAssessors() {
  const assessors = new ScanWorkers(config, log);
  while (!assessors.areRunning) await new Promise(setImmediate);
  return assessors;
}

test('a helper with scoring ends by itself, though it has only just started', async () => {
  const assessors = await busyAssessors();
  await assessors.close();
  expect([Worker.events, assessors.areRunning]).toEqual([['spoke', 'ended'], false]);
});

test('a helper with scoring answers all that it was given before it ends, and takes no more', async () => {
  const assessors = await busyAssessors();
  await vi.waitUntil(() => Worker.events.length > 0, LONG);
  const assess = (label) => assessors.assess([Buffer.from(clear(label, 900))]);
  const answers = ['spam', 'ham', 'spam'].map(assess);
  const closed = assessors.close();
  expect(assess('ham')).toBeUndefined();
  expect((await Promise.all(answers)).map(({ verdict }) => verdict.band)).toEqual(['Spam', 'Ham', 'Spam']);
  await closed;
});

test('no helper scores by an empty store, where the file is gone', async () => {
  rmSync(storeFile(config.data));
  const assessors = await busyAssessors();
  await assessors.close();
  expect(Worker.events).toEqual(['ended']);
  expect(log.error).toHaveBeenCalledWith(expect.stringContaining('store.mdb is gone'));
});

test('a head start that is stopped at once is ended when it has listed the ledger', async () => {
  await HeadStart.for(openStore(config.data), config, []).stop();
  expect(Worker.events).toEqual(['spoke', 'terminated']);
  await vi.waitUntil(() => Worker.events.includes('ended'), LONG);
});

test('a head start that is left to finish leaves no fit to do', async () => {
  const store = openStore(config.data);
  const corpora = listCorpora({ spam: [clearFolder('spam', 150, 300)] }, expect.unreachable);
  const headStart = HeadStart.for(store, config, corpora);
  await trainCorpora(store, corpora, { user: '', batches: headStart.batches(), onProgress() {} });
  expect(isFitDue(store, config.scoring)).toBe(true);
  await headStart.switchToModel();
  expect(isFitDue(store, config.scoring)).toBe(false);
  await headStart.stop();
  await vi.waitUntil(() => Worker.events.includes('ended'), LONG);
});

test('classify writes nothing while a thread opens the store', async () => {
  const classifier = await new Classifier(openStore(config.data)).update(config.scoring);
  const files = listMailFiles([clearFolder('spam', 1)], expect.unreachable);
  const nextShare = new Int32Array(new SharedArrayBuffer(4));
  const job = { config, override: {}, json: false, files, nextShare };
  await reportOnThreads(job, classifier, 2, () => Worker.events.push('written'));
  expect(Worker.events.indexOf('written')).toBeGreaterThan(0);
});
