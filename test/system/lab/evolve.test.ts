import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { seeded } from '../../../src/scoring/random.ts';
import { hasStore } from '../../../src/store/store.ts';
import { bogogate } from '../../support/bogogate.ts';
import { clear, clearFolder, fileOf, run, trainedData } from '../../support/mail.ts';
import { describeWithData } from '../../support/needs.ts';
import { proxied } from '../../support/proxied.ts';
import { scratch } from '../../support/scratch.ts';

function csvOf(lines) {
  const file = join(scratch(), 'rows.csv');
  writeFileSync(file, lines.join('\n'));
  return file;
}

function noisyRows(seed, flip = false) {
  const random = seeded(seed);
  return Array.from({ length: 300 }, () => {
    const [a, b, c] = [random(), random(), random()];
    return [a, b, c, Number(a + 0.3 * random() > b + 0.15 !== flip)].join(',');
  });
}

test('the seed fixes the program, and the test rows play no part in it', async () => {
  const [data, train] = [scratch(), csvOf(noisyRows(1))];
  const evolve = async (seed, rows) => {
    const flags = ['--csv', train, '--test-csv', csvOf(rows), '--seed', seed, '--generations', '8', '--json'];
    return JSON.parse((await run(data, 'evolve', ...flags)).stdout);
  };
  const [first, flipped] = [await evolve('4', noisyRows(2)), await evolve('4', noisyRows(2, true))];
  expect(flipped.program).toBe(first.program);
  expect(first.testAccuracy).toBeGreaterThan(0.85);
  expect(flipped.testAccuracy).toBeCloseTo(1 - first.testAccuracy, 9);
  expect((await evolve('5', noisyRows(2))).history).not.toEqual(first.history);
  expect(hasStore(data)).toBe(false);
});

describeWithData('on Spambase', (folder) => {
  test('the median of five seeds gets 92% of unseen rows right', async () => {
    const rows = readFileSync(join(folder, 'spambase/spambase.data'), 'utf8').trim().split('\n');
    const [train, unseen] = [rows.filter((_, at) => at % 3 !== 0), rows.filter((_, at) => at % 3 === 0)].map(
      csvOf,
    );
    // Three of five settle the median.
    let passed = 0;
    for (let seed = 1; seed <= 5 && passed < 3; seed++) {
      const result = await run(
        scratch(),
        'evolve',
        '--csv',
        train,
        '--test-csv',
        unseen,
        '--seed',
        `${seed}`,
        '--json',
      );
      expect(result.json()[0].program).toContain('word_freq_');
      if (result.json()[0].testAccuracy >= 0.92) passed++;
    }
    expect(passed).toBe(3);
  }, 300_000);
});

test('a rule evolved on the ledger is saved, classifies, explains and serves', async () => {
  const data = await trainedData();
  const [found] = (await run(data, 'evolve', '--json')).json();
  expect(found).toMatchObject({ saved: true, applied: false, testAccuracy: 1 });

  const messages = [clear('spam', 900), clear('ham', 900)];
  const verdicts = (
    await run(data, 'classify', '--json', '--scorer', 'evolved', ...messages.map(fileOf))
  ).json();
  expect(verdicts).toMatchObject([
    { verdict: 'Spam', spamicity: 1 },
    { verdict: 'Ham', spamicity: 0 },
  ]);
  expect(
    (await run(data, 'explain', '--terms', '--scorer', 'evolved', fileOf(messages[0]))).stdout,
  ).toContain('word_freq_');

  const { send } = await proxied({ data, config: { scoring: { scorer: 'evolved' } } });
  expect([(await send(messages[0])).band, (await send(messages[1])).band]).toEqual(['Spam', 'Ham']);
});

test('without a saved rule, the scorer evolves one from the training', async () => {
  const result = await run(
    await trainedData(),
    'classify',
    '--json',
    '--scorer',
    'evolved',
    fileOf(clear('spam', 900)),
  );
  expect(result.json()[0].spamicity).toBeGreaterThan(0.9);
});

test.each([
  ['one class of rows', () => ['--csv', csvOf(['1,2,1', '3,4,1'])], /2 spam and 0 ham rows/],
  ['a missing file', () => ['--csv', join(scratch(), 'none.csv')], /cannot read .*none\.csv/],
  ['test rows alone', () => ['--test-csv', csvOf(['1,1'])], /needs --csv/],
  ['rows with --apply', () => ['--csv', csvOf(['1,1']), '--apply'], /cannot be used with/],
  ['one class of mail', () => ['--ham', clearFolder('ham', 30)], /0 spam and 30 ham/],
])('%s gets a clear message', async (_, flags, message) => {
  const result = await bogogate(['--data', scratch(), 'evolve', '--json', ...flags()]);
  expect([result.code, result.stdout]).toEqual([1, '']);
  expect(result.stderr).toMatch(message);
});
