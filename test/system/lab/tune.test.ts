import { mkdirSync, readFileSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { spamAssassinCorpus } from '../../../scripts/corpus.ts';
import { trainedScorer, trainingOf } from '../../../src/lab/memory.ts';
import { bestOf, MIN_DEVS, S_VALUES } from '../../../src/lab/tune/grid.ts';
import { reducedMail, spamicities, sumsAt } from '../../../src/lab/tune/leave-one-out.ts';
import { measured } from '../../../src/lab/tune/measure.ts';
import { fisher } from '../../../src/scoring/fisher.ts';
import { hasStore } from '../../../src/store/store.ts';
import { bogogate } from '../../support/bogogate.ts';
import { clearFolder, folderOf, run } from '../../support/mail.ts';
import { scratch } from '../../support/scratch.ts';
import { blurred, blurredPaths, blurredSamples } from './blurred-mail.ts';

test("the grid is the paper's", () => {
  expect([S_VALUES.length, S_VALUES[0], S_VALUES[7], S_VALUES.at(-1)]).toEqual([27, 4.64, 0.0215, 1e-8]);
  expect([MIN_DEVS.length, MIN_DEVS[0], MIN_DEVS.at(-1)]).toEqual([24, 0.02, 0.48]);
});

test('a reduced message scores as fisher does when it is trained on all the other messages', () => {
  const samples = blurredSamples(15).map((sample, at) => ({ ...sample, repeats: 1 + Number(at % 7 === 0) }));
  const reduced = reducedMail(samples, trainingOf(samples).wordlist);
  for (const [s, spam_esf] of [
    [1, 1],
    [1e-6, 0.4],
  ]) {
    const sums = sumsAt(reduced, s, 0.47, MIN_DEVS);
    for (const level of [0, 11, 23]) {
      const settings = { s, x: 0.47, min_dev: MIN_DEVS[level], spam_esf, ham_esf: 1 };
      const { spam, ham } = spamicities(sums[level], settings);
      const scores = [...spam, ...ham];
      for (const [at, { example }] of samples.entries()) {
        const scorer = trainedScorer(fisher, trainingOf(samples.toSpliced(at, 1)), { fisher: settings });
        expect(scores[at]).toBeCloseTo(scorer.score(example), 9);
      }
    }
  }
});

test('the cutoff flags the target number of ham, or fewer where scores tie', () => {
  const spam = Float64Array.of(0.9, 0.3, 0.7, 0.5);
  const at = (...ham) => measured({ spam, ham: Float64Array.from(ham) }, { runs: 2, target: 1 });
  expect(at(0.1, 0.8, 0.5, 0.2)).toMatchObject({
    cutoff: 0.6,
    falsePositives: 1,
    missed: 2,
    runs: [12.5, 62.5],
  });
  expect(at(0.1, 0.8, 0.8, 0.2)).toMatchObject({ falsePositives: 0, missed: 3, percent: 37.5 });
});

test('the compromise goes by worst rank, and leaves out a tiny s however good', () => {
  const grid = (...errors) =>
    errors.map((nearby, at) => ({ s: [1, 0.1, 0.01, 0.001][at], minDev: 0.4, cutoff: nearby / 10, nearby }));
  const [first, ...others] = bestOf([grid(1, 2, 3, 0), grid(5, 4, 3, 0)]);
  expect(first).toMatchObject({ s: 0.1, ranks: [2, 2], cutoff: 0.4 });
  expect(others.map(({ s }) => s)).toEqual([1, 0.01]);
});

test('tuned fisher settles more unseen real mail than default fisher, and no store is made', async () => {
  const paths = ['spam', 'ham'].flatMap((label) => [
    `--${label}`,
    ...spamAssassinCorpus()
      .filter((file) => file.label === label)
      .map(({ path }) => path),
  ]);
  const data = scratch();
  const found = JSON.parse((await run(data, 'tune', ...paths, '--json')).stdout);
  expect(found.best).toHaveLength(15);
  for (const { s, minDev, cutoff } of found.best)
    expect(s >= 0.01 && MIN_DEVS.includes(minDev) && cutoff > 0 && cutoff <= 1).toBe(true);
  expect(found.corpora[0].anova.map(({ df }) => df)).toEqual([26, 23, 598, 1296]);
  const [tuned, untuned] = found.unseen;
  expect(tuned.unsureOrMissed).toBeLessThan(untuned.unsureOrMissed);
  expect(tuned.hamAsSpam).toBeLessThan(0.003);
  expect(hasStore(data)).toBe(false);
});

test('several corpora give a compromise, and a report with surfaces for each', async () => {
  const corpora = [1, 2].map((seed) => {
    const folder = join(scratch(), '<b>&');
    mkdirSync(folder, { recursive: true });
    for (const label of ['spam', 'ham'])
      renameSync(folderOf(blurred(label, 40, { seed })), join(folder, label));
    return folder;
  });
  const report = join(scratch(), 'tune.html');
  const { stdout } = await run(scratch(), 'tune', '--corpus', ...corpora, '--html', report);
  expect(stdout).toContain('worst rank');
  const page = readFileSync(report, 'utf8');
  expect(page.match(/<figcaption>Cutoff/g)).toHaveLength(2);
  expect(page).not.toContain('<b>');
});

test('without paths it tunes on the ledger, and keeps a cautious cutoff on little ham', async () => {
  const data = scratch();
  await run(data, 'train', ...blurredPaths(50));
  const [{ corpora, recommended }] = (await run(data, 'tune', '--json')).json();
  expect(corpora[0].size).toEqual({ spam: 40, ham: 40 });
  expect(recommended.spam_cutoff).toBeGreaterThanOrEqual(0.99);
});

test.each([
  ['an empty ledger', () => [], /0 spam and 0 ham.*--spam PATH/],
  ['one class', () => ['--spam', clearFolder('spam', 30)], /30 spam and 0 ham/],
  ['too little', () => blurredPaths(5), /needs 20 .* 5 spam and 5 ham/],
  ['a target above the ham', () => [...blurredPaths(20), '--target', '99'], /--target must be below/],
])('%s gets a clear message', async (_, flags, message) => {
  const result = await bogogate(['--data', scratch(), 'tune', '--json', ...flags()]);
  expect([result.code, result.stdout]).toEqual([1, '']);
  expect(result.stderr).toMatch(message);
});
