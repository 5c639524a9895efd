// LMDB reuses no page behind a reader's snapshot, so a command that waits must hold none.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { statSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { openStore } from '../../../src/store/store.ts';
import { BIN } from '../../support/bogogate.ts';
import { clear, fileOf, mail, run, trainedData } from '../../support/mail.ts';

let data: string;
beforeAll(async () => {
  data = await trainedData();
  const words = Array.from({ length: 40_000 }, (_, n) => `word${n.toString(36)} 1 0 20260101\n`);
  await run(data, 'import', fileOf(`.MSG_COUNT 1 1 20260101\n${words.join('')}`));
});

function start(...args) {
  const child = spawn(process.execPath, [BIN, '--data', data, ...args]);
  onTestFinished(() => child.kill('SIGKILL'));
  return child;
}

/** How much the file grows over many small transactions. */
async function growth() {
  const store = openStore(data);
  await sleep(200);
  const before = statSync(store.file).size;
  for (let n = 0; n < 400; n++)
    store.write(() => store.tables.meta.putSync('scribble', Buffer.alloc(20_000, n)));
  const grown = statSync(store.file).size - before;
  await store.close();
  return grown;
}

test('an export whose reader has stopped does not grow the store, and comes whole in the end', async () => {
  const whole = (await run(data, 'export')).stdout;
  const { stdout } = start('export');
  await once(stdout, 'readable');
  expect(await growth()).toBeLessThan(2 ** 20);
  expect(Buffer.concat(await stdout.toArray()).toString()).toBe(whole);
});

test('nor does a classify that waits for more mail', async () => {
  const { stdin, stdout } = start('classify', '-');
  const from = 'From a@example.org Thu Jan  1 00:00:00 2026\n';
  for (let n = 0; n < 2000; n++) stdin.write(`${from}${n % 2 ? clear('ham', n) : mail()}\n`);
  await once(stdout, 'readable');
  stdout.resume();
  await sleep(1000);
  expect(await growth()).toBeLessThan(2 ** 20);
});
