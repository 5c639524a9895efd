import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { rankError, ranked } from '../../../src/lab/metrics.ts';
import { bogogate } from '../../support/bogogate.ts';
import { describeWith } from '../../support/needs.ts';
import { scratch } from '../../support/scratch.ts';
import { exported, importedStore, pathsOf, real, realDump, realWordlist } from './real.ts';

const DUMP =
  '.ENCODING 2 0 20240101\n.MSG_COUNT 30 40 20240101\ncafé 1 2 20240101\nsubj:Offer 9 0 20240101\n';
const head = (spam, ham) => `.ENCODING 2 0\n.MSG_COUNT ${spam} ${ham}\n.WORDLIST_VERSION 20040500 0\n`;
const EXPORTED = `${head(30, 40)}café 1 2\nsubj:Offer 9 0\n`;

function saved(content, name = 'wordlist.txt') {
  const file = join(scratch(), name);
  writeFileSync(file, content);
  return file;
}

const importInto = (data, ...args) => bogogate(['import', '--data', data, ...args]);

const windows = DUMP.replaceAll('\n', '\r\n');
test.each([
  ['clean', DUMP],
  ['saved by Notepad', `\ufeff${windows}`],
  ["written by PowerShell's >", Buffer.from(`\ufeff${windows}`, 'utf16le')],
])('a dump that is %s gives its counts', async (_, content) => {
  const data = scratch();
  const { code, stdout } = await importInto(data, saved(content));
  expect([code, stdout]).toEqual([0, expect.stringContaining(data)]);
  expect(await exported(data)).toBe(EXPORTED);
});

test('a dump in a charset that it does not name is not guessed at', async () => {
  const { stderr } = await importInto(scratch(), saved(Buffer.from(windows, 'latin1')));
  expect(stderr).toMatch(/left out 1 token not in UTF-8.*iconv/);
});

test('an import replaces one of its name, adds to others, and can be taken out', async () => {
  const data = scratch();
  await importInto(data, saved('.MSG_COUNT 5 5\nolder 1 1\ncafé 5 5\n'));
  expect((await importInto(data, saved(DUMP))).stdout).toMatch(/"wordlist.txt", in place of/);
  expect(await exported(data)).toBe(EXPORTED);

  const second = await importInto(data, '--name', 'ann', saved('.MSG_COUNT 1 2\ncafé 1 1\n'));
  expect(second.stderr).toMatch(/adds to wordlist.txt/);
  expect(await exported(data)).toBe(`${head(31, 42)}café 2 3\nsubj:Offer 9 0\n`);

  expect(await importInto(data, '--remove', 'bob')).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/no import named "bob"; it has ann, wordlist.txt/),
  });
  await importInto(data, '--remove', 'ann');
  expect(await exported(data)).toBe(EXPORTED);
});

test('a dump with a fault changes nothing, and makes no store', async () => {
  const data = await importedStore(DUMP);
  const bad = saved(`${DUMP}new 1 1\ncut 1`);
  expect(await importInto(data, '--name', 'stdin', bad)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining(`${bad}, line 6`),
  });
  expect(await exported(data)).toBe(EXPORTED);
  const fresh = join(scratch(), 'fresh');
  for (const file of [bad, scratch(), join(scratch(), 'absent')])
    expect((await importInto(fresh, file)).code).toBe(1);
  expect(existsSync(fresh)).toBe(false);
});

test('imports that together pass 32 bits are refused', async () => {
  const huge = '.MSG_COUNT 50 50\nfirst 1 1\nword 2147483647 0\n';
  const data = await importedStore(huge);
  await importInto(data, saved(huge, 'second'));
  const before = await exported(data);
  expect((await importInto(data, saved(huge, 'third'))).stderr).toMatch(/pass 32 bits/);
  expect(await exported(data)).toBe(before);
});

describeWith(['bogofilter', 'bogoutil'], 'with the real bogofilter', () => {
  const [spam, ham] = [pathsOf('spam', 12), pathsOf('ham', 12)];
  const tests = { spam: pathsOf('spam', 12, 5), ham: pathsOf('ham', 12, 5) };

  async function rankErrorOf(scoresOf) {
    const outcomes = [];
    for (const [label, paths] of Object.entries(tests))
      outcomes.push(...(await scoresOf(paths)).map((spamicity) => ({ label, spamicity })));
    return rankError(ranked(outcomes));
  }

  test('its database, given by mistake, is named as such', async () => {
    const database = join(realWordlist(spam.slice(0, 1), ham.slice(0, 1)), 'wordlist.db');
    expect((await importInto(scratch(), database)).stderr).toMatch(/is a database.*bogoutil -d/);
  });

  test.each([
    ['a wordlist', []],
    ['a wordlist from before Unicode', ['--unicode=no']],
  ])('%s alone ranks mail, and training adds to it and comes off again', async (_, flags) => {
    const data = await importedStore(realDump(realWordlist(spam, ham, flags)));
    const classified = async (paths) =>
      (await bogogate(['classify', '--json', '--data', data, ...paths])).json().map((line) => line.spamicity);
    expect(await rankErrorOf(classified)).toBeLessThan(0.02);

    const imported = await exported(data);
    await bogogate(['train', '--data', data, '--spam', tests.spam[0]]);
    expect(await exported(data)).toContain(`.MSG_COUNT ${spam.length + 1} ${ham.length}\n`);
    await bogogate(['forget', '--data', data, tests.spam[0]]);
    expect(await exported(data)).toBe(imported);
  });

  test('an export is loaded whole by bogoutil and by import, and bogofilter scores with it', async () => {
    const data = scratch();
    await bogogate(['train', '--data', data, '--spam', ...spam, '--ham', ...ham]);
    const { bytes } = await bogogate(['export', '--data', data]);
    expect(await exported(await importedStore(bytes))).toBe(await exported(data));

    const folder = scratch();
    expect(real('bogoutil', ['-l', join(folder, 'wordlist.db')], bytes)).toMatchObject({
      code: 0,
      stderr: '',
    });
    expect(await exported(await importedStore(realDump(folder)))).toBe(await exported(data));
    const scored = (paths) =>
      real('bogofilter', ['-d', folder, '-TT', '-B', ...paths])
        .stdout.match(/\S+$/gm)
        .map(Number);
    expect(await rankErrorOf(scored)).toBeLessThan(0.02);
  });
});
