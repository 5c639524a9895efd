import { copyFileSync, readdirSync, statSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test, vi } from 'vitest';
import { measure } from '../../../src/store/pages.ts';
import { openStore, storeFile } from '../../../src/store/store.ts';
import { bogogate } from '../../support/bogogate.ts';
import { clear, clearFolder, fileOf, run, trainedData } from '../../support/mail.ts';
import { proxied } from '../../support/proxied.ts';
import { scratch } from '../../support/scratch.ts';

let trained: string;
beforeAll(async () => {
  trained = await trainedData();
});

function copyOfTrained() {
  const data = scratch();
  copyFileSync(storeFile(trained), storeFile(data));
  return data;
}

test.each([
  ['cut in half', (file) => truncateSync(file, statSync(file).size >> 1), /is truncated/],
  ['cut to its first pages', (file) => truncateSync(file, 8192), /is truncated/],
  ['cut within its first page', (file) => truncateSync(file, 100), /is damaged/],
  ['something else', (file) => writeFileSync(file, 'not a store\n'.repeat(1000)), /is damaged/],
])('a store that is %s gives a clear message', async (_, damage, message) => {
  const data = copyOfTrained();
  damage(storeFile(data));
  for (const args of [['status'], ['train', '--ham', '-']]) {
    const { code, stderr } = await bogogate(['--data', data, ...args], { input: clear('ham', 1) });
    expect([code, stderr]).toEqual([1, expect.stringMatching(message)]);
    expect(stderr).toContain('bogogate restore');
  }
});

test('a store that only lacks free pages at its end is whole', async () => {
  const data = copyOfTrained();
  const store = openStore(data);
  store.write(() => store.tables.meta.putSync('small', 1));
  store.write(() => {
    store.tables.meta.putSync('filler', Buffer.alloc(4_000_000));
    store.tables.meta.removeSync('filler');
  });
  await store.close();
  const { actual, expected } = measure(storeFile(data));
  expect(actual).toBeLessThan(expected);
  expect((await run(data, 'status', '--json')).json()[0].examples).toEqual({ spam: 200, ham: 200 });
});

test('an empty file, as a kill at the first start leaves it, is a new store', async () => {
  const data = scratch();
  writeFileSync(storeFile(data), '');
  expect((await run(data, 'train', '--ham', clearFolder('ham', 2))).stdout).toContain('2 ham examples');
});

test('a store of a newer format is refused, and left as it is', async () => {
  const data = copyOfTrained();
  const store = openStore(data);
  store.write(() => {
    store.state = { ...store.state, format: 99 };
  });
  const { code, stderr } = await bogogate(['--data', data, 'rebuild']);
  expect([code, stderr]).toEqual([1, expect.stringMatching(/format 99.*upgrade bogogate/)]);
  expect(store.state.format).toBe(99);
});

test('a model of another release is not read, and the daemon fits a new one by itself', async () => {
  const data = copyOfTrained();
  const { tables } = openStore(data);
  tables.models.putSync('margin', Buffer.from('another layout'));
  tables.modelStamps.putSync('margin', { ...tables.modelStamps.get('margin'), version: 0 });
  expect((await run(data, 'classify', fileOf(clear('spam', 900)))).stdout).toMatch(/^Spam/);

  const { daemon, send } = await proxied({ data });
  await daemon.logged((line) => line.msg === 'model fitted');
  expect((await send(clear('spam', 900))).band).toBe('Spam');
});

test('on a damaged store mail passes as Unsure whatever the actions, until a restore mends it', async () => {
  const data = copyOfTrained();
  const backup = join(scratch(), 'backup.mdb');
  await run(data, 'backup', backup);
  truncateSync(storeFile(data), 16_384);

  const { daemon, send } = await proxied({ data, args: ['--on-spam', 'reject'] });
  expect((await send(clear('spam', 900))).band).toBe('Unsure');
  expect((await daemon.logged((line) => line.msg === 'message')).reason).toMatch(/is truncated/);

  await run(data, 'restore', backup);
  await vi.waitUntil(async () => /^550/.test((await send(clear('spam', 900))).reply), {
    timeout: 60_000,
    interval: 300,
  });
  expect(readdirSync(data).some((name) => name.includes('damaged'))).toBe(true);
});

test('a backup is taken and brought back while the daemon runs', async () => {
  const data = copyOfTrained();
  const { send } = await proxied({ data });
  const folder = scratch();
  await run(data, 'backup', folder);
  expect(statSync(storeFile(folder)).mode & 0o777).toBe(0o600);

  await run(data, 'forget', '--source', 'train');
  expect((await send(clear('spam', 900))).band).toBe('Unsure');
  await run(data, 'restore', folder);
  expect((await send(clear('spam', 901))).band).toBe('Spam');
  expect(readdirSync(folder)).toEqual(['store.mdb']);
});

test('a backup never overwrites the store, and a bad backup never replaces it', async () => {
  const data = copyOfTrained();
  expect((await bogogate(['--data', data, 'backup', data])).stderr).toMatch(/is the store itself/);
  const bad = storeFile(copyOfTrained());
  truncateSync(bad, 16_384);
  expect((await bogogate(['--data', data, 'restore', bad])).code).toBe(1);
  expect((await run(data, 'status', '--json')).json()[0].examples).toEqual({ spam: 200, ham: 200 });
});

test('a value that does not decode is reported as damage, and not as a bug', async () => {
  const data = copyOfTrained();
  const ledger = openStore(data).root.openDB({ name: 'ledger', encoding: 'binary' });
  const [fingerprint] = ledger.getKeys();
  ledger.putSync(fingerprint, ledger.get(fingerprint).subarray(0, 20));
  const { code, stderr } = await bogogate(['--data', data, 'status']);
  expect([code, stderr]).toEqual([
    1,
    expect.stringMatching(/^bogogate: .* is damaged in its table of ledger/),
  ]);
});
