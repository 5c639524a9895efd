import { expect, test } from 'vitest';
import { repetition } from '../../../src/lab/rounds/repetition.ts';
import { repeatsOf } from '../../../src/store/entry.ts';
import { ledgerEntries } from '../../../src/store/ledger.ts';
import { readStore } from '../../../src/store/store.ts';
import { wordlistRows } from '../../../src/store/wordlist.ts';
import { bogogate, configFile } from '../../support/bogogate.ts';
import { clear, clearFolder, fileOf, run } from '../../support/mail.ts';
import { scratch } from '../../support/scratch.ts';
import { blurredPaths, blurredSamples } from './blurred-mail.ts';

async function contents(data) {
  const store = readStore(data);
  const repeats = [...ledgerEntries(store)].map(([, entry]) => repeatsOf(entry)).filter((count) => count > 1);
  const found = {
    rows: [...wordlistRows(store)],
    totals: store.state.totals,
    examples: store.state.examples,
    repeats,
  };
  await store.close();
  return found;
}

test('the best round is kept, not the last', () => {
  const corpus = blurredSamples(30);
  const spam = corpus.filter(({ label }) => label === 'spam').map(({ example }) => example);
  // Of the 30 spam, it misses so many in each round.
  const misses = [15, 9, 3, 12, 21];
  const scripted = {
    load() {
      const missed = spam.slice(0, misses.shift());
      const score = (example) => Number(spam.includes(example) && !missed.includes(example));
      return { cutoffs: { ham: 0.2, spam: 0.9 }, score };
    },
  };
  const { rounds, best, repeats } = repetition(scripted, { ham_as_spam: 0.001 }, { corpus, imports: [] }, 4);
  expect(rounds.map(({ missed }) => missed)).toEqual([5, 3, 1, 4, 7]);
  expect(rounds.map(({ wrong }) => wrong.spam)).toEqual([10, 6, 2, 8, 14]);
  expect(best).toBe(2);
  expect([...repeats.values()]).toEqual([3, 3, 3, 3, 3, 3, 2, 2, 2, 2]);
});

test('the ledger records repeats, so that a rerun, a rebuild, a relabel and a reset are exact', async () => {
  const [data, plain, paths] = [scratch(), scratch(), blurredPaths(200, { seed: 1 })];
  const config = ['--config', configFile({ scoring: { scorer: 'fisher', fisher: { min_dev: 0.3 } } })];
  const { stdout } = await run(data, ...config, 'train', ...paths, '--rounds');
  expect(stdout).toMatch(/run +testfn +trainfp +trainfn +testfnpc +trainfppc +trainfnpc/);
  expect(stdout.match(/^\d +\d+ /gm)).toHaveLength(5);
  const repeated = await contents(data);
  expect(repeated.repeats.length).toBeGreaterThan(0);
  const extra = repeated.repeats.reduce((sum, count) => sum + count - 1, 0);
  expect(repeated.totals.spam + repeated.totals.ham).toBe(400 + extra);

  for (const command of [['train', '--rounds'], ['rebuild']]) {
    await run(data, ...config, ...command);
    expect(await contents(data)).toEqual(repeated);
  }

  await run(plain, 'train', ...paths);
  await run(data, ...config, 'train', '--rounds', '0');
  expect(await contents(data)).toEqual(await contents(plain));

  await run(data, ...config, 'train', '--rounds');
  await run(data, ...config, 'train', '--ham', paths[1], '--spam', paths[3]);
  await run(data, ...config, 'train', ...paths);
  expect(await contents(data)).toEqual(await contents(plain));
});

test('taking back a run restores the repeats that it set, replaced or reset', async () => {
  const [data, paths] = [scratch(), blurredPaths(200, { seed: 1 })];
  const config = ['--config', configFile({ scoring: { scorer: 'fisher', fisher: { min_dev: 0.3 } } })];
  const swapped = ['--ham', paths[1], '--spam', paths[3]];
  const afterUndo = async (...args) => {
    await run(data, ...config, 'train', ...args);
    await run(data, ...config, 'forget', '--run', 'last');
    return contents(data);
  };
  await run(data, ...config, 'train', ...paths);
  const plain = await contents(data);
  expect(await afterUndo('--rounds', '4', '--ham', clearFolder('ham', 3))).toEqual(plain);

  await run(data, ...config, 'train', '--rounds');
  const repeated = await contents(data);
  expect(repeated).not.toEqual(plain);
  for (const args of [swapped, [...swapped, '--rounds'], ['--rounds', '0']])
    expect(await afterUndo(...args)).toEqual(repeated);
  await run(data, ...config, 'forget', '--run', 'last');
  expect(await contents(data)).toEqual(plain);
});

test.each(['margin', 'fisher'])(
  'training on errors with %s learns little of easy mail, and takes a correction',
  async (scorer) => {
    const data = scratch();
    const train = (...paths) =>
      run(data, '--config', configFile({ scoring: { scorer } }), 'train', '--on-error', ...paths);
    await train('--spam', clearFolder('spam', 200), '--ham', clearFolder('ham', 200));
    const { examples } = await contents(data);
    expect(Math.min(examples.spam, examples.ham)).toBeGreaterThanOrEqual(10);
    expect(Math.max(examples.spam, examples.ham)).toBeLessThanOrEqual(
      2 * Math.min(examples.spam, examples.ham) + 1,
    );
    expect(examples.spam + examples.ham).toBeLessThan(300);
    expect((await train('--ham', fileOf(clear('spam', 0)))).stdout).toContain(
      '1 message had the other label',
    );
  },
);

test('rounds on too little mail keep the training, and say what is lacking', async () => {
  const data = scratch();
  const result = await bogogate(['--data', data, 'train', ...blurredPaths(5), '--rounds']);
  expect(result.code).toBe(1);
  expect(result.stderr).toMatch(/needs 20 .* 5 spam and 5 ham/);
  expect((await contents(data)).examples).toEqual({ spam: 5, ham: 5 });
});
