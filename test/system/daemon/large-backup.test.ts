import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { copyFileSync, readdirSync, readFileSync, watch } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { spamAssassinCorpus } from '../../../scripts/corpus.ts';
import { readStore, storeFile } from '../../../src/store/store.ts';
import { BIN } from '../../support/bogogate.ts';
import { fileOf, mail, run } from '../../support/mail.ts';
import { scratch } from '../../support/scratch.ts';

const data = scratch();
beforeAll(async () => {
  const sample = spamAssassinCorpus().filter((_, at) => at % 4 === 0);
  const paths = (wanted) => sample.filter(({ label }) => label === wanted).map(({ path }) => path);
  await run(data, 'train', '--spam', ...paths('spam'), '--ham', ...paths('ham'));
});

test('a compacted copy, as every release writes a backup, takes a large first write once it is in place', async () => {
  const [file, placed, restored] = [join(scratch(), 'backup'), scratch(), scratch()];
  await readStore(data).root.backup(file, true);
  copyFileSync(file, storeFile(placed));
  expect((await run(placed, 'rebuild')).stdout).toContain('Rebuilt');
  copyFileSync(file, storeFile(restored));
  expect((await run(restored, 'restore', file)).stdout).toContain('Restored');
});

test('a backup holds nothing of mail that was forgotten', async () => {
  const message = fileOf(mail({ body: 'xylophonic' }));
  const file = join(scratch(), 'backup');
  await run(data, 'train', '--ham', message);
  expect(readFileSync(storeFile(data)).includes('xylophonic')).toBe(true);
  await run(data, 'forget', message);
  await run(data, 'backup', file);
  expect(readFileSync(file).includes('xylophonic')).toBe(false);
});

/** Signals a backup as soon as it has made its scratch folder, and gives the folder that it wrote in. */
async function interrupted(signal) {
  const folder = scratch();
  const watcher = watch(folder);
  const child = spawn(process.execPath, [BIN, '--data', data, 'backup', folder]);
  await once(watcher, 'change');
  child.kill(signal);
  watcher.close();
  expect(await once(child, 'exit')).toEqual([null, signal]);
  return folder;
}

test.each(['SIGINT', 'SIGTERM', 'SIGHUP'])('a backup that gets %s leaves nothing', async (signal) => {
  expect(readdirSync(await interrupted(signal))).toEqual([]);
});

test('the next backup removes what a killed one left', async () => {
  const folder = await interrupted('SIGKILL');
  expect(readdirSync(folder)).toHaveLength(1);
  await run(data, 'backup', folder);
  expect(readdirSync(folder)).toEqual(['store.mdb']);
});
