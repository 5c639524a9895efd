import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { spamAssassinCorpus } from '../../../scripts/corpus.ts';
import { readCorpus } from '../../../src/cli/lab/read-corpus.ts';
import { trainingOf } from '../../../src/lab/memory.ts';
import { readStore } from '../../../src/store/store.ts';
import { bogogate } from '../../support/bogogate.ts';
import { clearFolder, run } from '../../support/mail.ts';
import { scratch } from '../../support/scratch.ts';

const files = spamAssassinCorpus().filter((_, index) => index % 25 === 0);
const paths = (wanted) => files.filter(({ label }) => label === wanted).map(({ path }) => path);
const mail = ['--spam', ...paths('spam'), '--ham', ...paths('ham')];

test.each([
  [[], 2],
  [['--folds', '4', '--scorer', 'fisher'], 1],
  [['--replay'], 1],
])('eval %j tests each message %i times, and makes no store', async (flags, times) => {
  const data = join(scratch(), 'none');
  const [result] = (await bogogate(['eval', '--data', data, '--json', ...flags, ...mail])).json();
  const { Ham, Unsure, Spam } = result.bands.ham;
  expect(Ham + Unsure + Spam).toBe(times * result.size.ham);
  expect(Object.keys(result.figures).slice(0, 3)).toEqual(['caught', 'hamAsSpam', 'unsure']);
  expect(result.figures.caught).toBeCloseTo(result.bands.spam.Spam / (times * result.size.spam), 2);
  expect(result.figures.rankError).toBeLessThan(0.15);
  expect(result.intervals.rankError[0]).toBeLessThanOrEqual(result.figures.rankError);
  expect(result.intervals.rankError[1]).toBeGreaterThanOrEqual(result.figures.rankError);
  expect(files).toContainEqual({ path: result.worst[0].name, label: result.worst[0].label });
  expect(existsSync(data)).toBe(false);
});

test('the ledger gives the figures of its mail, and stays as it was', async () => {
  const data = scratch();
  // One source, since a fit judges several by each other, and named mail has none.
  await bogogate(['train', '--data', data, '--source', 'all', ...mail]);
  const before = readFileSync(join(data, 'store.mdb'));
  const fromLedger = await bogogate(['eval', '--data', data, '--worst', '0']);
  expect(fromLedger.stdout).toMatch(
    /interval\nspam caught .*\nham marked Spam .*\nall mail marked Unsure .*\n1-AUC +\d+\.\d+% +\d+\.\d+% to/,
  );
  expect(fromLedger.stdout).toBe((await bogogate(['eval', '--data', data, '--worst', '0', ...mail])).stdout);
  expect(readFileSync(join(data, 'store.mdb')).equals(before)).toBe(true);
});

test("the ledger's samples bring their labellers to the fit", async () => {
  const data = scratch();
  await run(data, 'train', '--source', 'trap', '--spam', clearFolder('spam', 3));
  await run(data, 'train', '--source', 'archive', '--ham', clearFolder('ham', 3));
  const store = readStore(data);
  const examples = trainingOf(await readCorpus({}, { data }, store, 1)).examples();
  await store.close();
  expect(new Set(examples.map(({ label, labeller }) => `${label} by ${labeller}`))).toEqual(
    new Set(['spam by source trap', 'ham by source archive']),
  );
});

test('too little mail is refused, with what there is', async () => {
  const { code, stderr } = await bogogate(['eval', '--data', scratch(), '--spam', paths('spam')[0]]);
  expect(code).not.toBe(0);
  expect(stderr).toContain('has 1 spam and 0 ham');
});
