import { copyFileSync, readFileSync, statSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { seeded } from '../../../src/scoring/random.ts';
import { checkPages } from '../../../src/store/pages.ts';
import { readStore, storeFile } from '../../../src/store/store.ts';
import { bogogate } from '../../support/bogogate.ts';
import { harmLeaves, overwrite, PAGE } from '../../support/disk.ts';
import { clear, clearFolder, fileOf, folderOf, mail, run, trainedData } from '../../support/mail.ts';
import { scratch } from '../../support/scratch.ts';

const SEED = Number(process.env.BOGOGATE_TEST_SEED ?? 20020816);
const DAMAGED = /^bogogate: \S+store.mdb is (damaged|truncated).*bogogate restore/;
const backup = join(scratch(), 'backup.mdb');
let trained: string;
beforeAll(async () => {
  trained = await trainedData();
  await run(trained, 'backup', backup);
});

function copyOf(file) {
  const data = scratch();
  copyFileSync(file, storeFile(data));
  return data;
}

function harmAtRandom(file, random) {
  const pick = (count) => Math.floor(random() * count);
  const { size } = statSync(file);
  if (pick(6) === 0) return truncateSync(file, 1 + pick(size));
  const length = [512, PAGE, 4 * PAGE][pick(3)];
  const bytes = pick(2) ? random : undefined;
  for (let left = 1 + pick(12); left > 0; left--)
    overwrite(file, pick(size / length) * length, length, bytes);
}

const ROUNDS = Array.from({ length: Number(process.env.BOGOGATE_TEST_ROUNDS ?? 10) }, (_, n) => SEED + n);

test.each(ROUNDS)(
  'after random damage %i, a command works or says so, and restore mends it',
  async (seed) => {
    const data = copyOf(storeFile(trained));
    harmAtRandom(storeFile(data), seeded(seed));
    for (const args of [['status'], ['rebuild']]) {
      const { code, stderr } = await bogogate(['--data', data, ...args]);
      if (code !== 0) expect([code, stderr]).toEqual([1, expect.stringMatching(DAMAGED)]);
    }
    expect((await run(data, 'restore', backup)).stdout).toContain('200 spam examples and 200 ham');
    expect((await run(data, 'train', '--ham', clearFolder('ham', 1, 500))).stdout).toContain('201 ham');
  },
);

test('every page of a backup counts: with any one harmed, the check finds it', () => {
  const random = seeded(SEED);
  const bytes = readFileSync(backup);
  const file = storeFile(scratch());
  let harmed = 0;
  for (let page = 0; page < bytes.length / PAGE; page++) {
    // The later pages of a long value have no header, and are left to the value's own check.
    if (bytes.readBigUInt64LE(page * PAGE) !== BigInt(page)) continue;
    copyFileSync(backup, file);
    overwrite(file, page * PAGE, PAGE, page % 2 ? random : undefined);
    expect(() => checkPages(file, true), `page ${page}`).toThrow(/is damaged/);
    harmed++;
  }
  expect(harmed).toBeGreaterThan(50);
});

test('the commands for one message say that a store is damaged, where its small tables are', async () => {
  const data = copyOf(backup);
  harmLeaves(storeFile(data), 'resetSerial', seeded(SEED));
  const message = clear('spam', 900);
  expect(await bogogate(['--data', data, 'classify', fileOf(message)])).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(DAMAGED),
  });
  const passed = await bogogate(['--data', data, 'bogofilter', '-p'], { input: message });
  expect(passed.stdout).toContain('X-Bogosity: Unsure');
});

async function harmModel(data) {
  const store = readStore(data);
  const model = store.tables.models.getBinary('margin');
  await store.close();
  const start = readFileSync(storeFile(data)).indexOf(model);
  overwrite(storeFile(data), start + PAGE, 512, seeded(SEED));
}

function harmTableName(data) {
  overwrite(storeFile(data), readFileSync(storeFile(data)).indexOf('traffic\0') + 3, 2);
}

/** Zeroes the second of two long examples, for which lmdb then gives what is left of the last value that it read. */
async function harmExample(data) {
  const random = seeded(SEED);
  const body = Array.from({ length: 1500 }, () => random().toString(36).slice(2, 9)).join(' ');
  await run(data, 'train', '--ham', folderOf(['one', 'two'].map((subject) => mail({ subject, body }))));
  const store = readStore(data);
  const packed = store.root.openDB({ name: 'examples', encoding: 'binary' });
  const { value } = [...packed.getRange()].findLast(({ value }) => value.length > PAGE);
  overwrite(storeFile(data), readFileSync(storeFile(data)).indexOf(value) + 4, value.length - 4);
  await store.close();
}

test.each(['rebuild', 'status'])(
  '%s refuses an example that does not unpack, and prints none of it',
  async (command) => {
    const data = copyOf(backup);
    await harmExample(data);
    const { code, stderr } = await bogogate(['--data', data, command]);
    expect([code, stderr]).toEqual([1, expect.stringMatching(DAMAGED)]);
  },
);

test.each([
  ['a compressed example that does not unpack', harmExample],
  ['a zeroed page', (data) => harmLeaves(storeFile(data), 'decisions')],
  ['a scrambled model', harmModel],
  ['a table that has lost its name', harmTableName],
])('with %s, a backup is not restored, and a store does not replace a good backup', async (_, harm) => {
  const bad = copyOf(backup);
  await harm(bad);
  const live = copyOf(backup);
  const refused = await bogogate(['--data', live, 'restore', storeFile(bad)]);
  expect([refused.code, refused.stderr]).toEqual([
    1,
    expect.stringContaining('is damaged, or is not a backup'),
  ]);
  const unwritten = await bogogate(['--data', bad, 'backup', storeFile(live)]);
  expect([unwritten.code, unwritten.stderr]).toEqual([1, expect.stringMatching(DAMAGED)]);
  expect(readFileSync(storeFile(live)).equals(readFileSync(backup))).toBe(true);
});
