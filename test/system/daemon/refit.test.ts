import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { readMessage } from '../../../src/message/reader.ts';
import { openStore } from '../../../src/store/store.ts';
import { labelMessages } from '../../../src/training/label.ts';
import { clear, run, trainedData } from '../../support/mail.ts';
import { describeWith } from '../../support/needs.ts';
import { proxied } from '../../support/proxied.ts';
import { scratch } from '../../support/scratch.ts';

function label(store, n) {
  labelMessages(store, [readMessage(Buffer.from(clear('ham', n)))], 'ham', { source: 'review', user: '' });
}

function fitOf(data) {
  return readdirSync('/proc').find((pid) => {
    try {
      return readFileSync(`/proc/${pid}/cmdline`, 'utf8').includes(`job.worker.js\0fit\0{"data":"${data}"`);
    } catch {
      return false;
    }
  });
}

test('SIGTERM during a fit kills its process, and the daemon stops in good order', async () => {
  const { daemon, data } = await proxied({ data: await trainedData() });
  label(openStore(data), 500);
  const fit = await vi.waitUntil(() => fitOf(data), { timeout: 30_000, interval: 5 });
  process.kill(Number(fit), 'SIGSTOP');
  expect(await daemon.stop()).toBe(0);
  expect(existsSync(`/proc/${fit}`)).toBe(false);
  expect(daemon.log.filter(({ level }) => level !== 'info')).toEqual([]);
  expect((await run(data, 'rebuild')).stdout).toContain('201 ham');
});

describeWith(['faketime'], 'after the clock steps back', () => {
  test('the model is still fitted', async () => {
    const offset = join(scratch(), 'offset');
    writeFileSync(offset, '+0');
    const env = {
      LD_PRELOAD: execFileSync('faketime', ['-f', '+0', 'printenv', 'LD_PRELOAD']).toString().trim(),
      FAKETIME_TIMESTAMP_FILE: offset,
      FAKETIME_NO_CACHE: '1',
      FAKETIME_DONT_FAKE_MONOTONIC: '1',
    };
    const { daemon, data } = await proxied({ data: await trainedData(), env });
    const store = openStore(data);
    const fitted = (ham) => daemon.logged((line) => line.msg === 'model fitted' && line.examples.ham === ham);
    label(store, 500);
    const before = await fitted(201);
    writeFileSync(offset, '-2d');
    label(store, 501);
    expect(Date.parse((await fitted(202)).time)).toBeLessThan(Date.parse(before.time));
  });
});
