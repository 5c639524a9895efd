import { expect, test } from 'vitest';
import { objection } from '../../../src/lab/holdout.ts';
import { bogogate, configFile } from '../../support/bogogate.ts';
import { clear, fileOf, run, trainedData } from '../../support/mail.ts';
import { proxied } from '../../support/proxied.ts';
import { scratch } from '../../support/scratch.ts';
import { blurredPaths } from './blurred-mail.ts';

/** Fisher with so high a min_dev that it counts no token, and is unsure of everything. */
const BLIND = { scoring: { scorer: 'fisher', fisher: { min_dev: 0.5 } } };

function outcomes(text, times = 10) {
  const all = Array(times)
    .fill(text.split(', '))
    .flat()
    .map((one) => one.split(' '));
  return { runs: [all.map(([label, spamicity, band]) => ({ label, spamicity: Number(spamicity), band }))] };
}

test.each([
  ['ham 0.1 Ham, ham 0.4 Ham, spam 0.6 Unsure, spam 0.9 Spam', undefined],
  ['ham 0.1 Ham, ham 0.4 Unsure, spam 0.6 Unsure, spam 0.9 Spam', 'it gives no better verdicts'],
  ['ham 0.1 Ham, ham 0.4 Spam, spam 0.6 Spam, spam 0.9 Spam', 'it marks more good mail as Spam'],
  ['ham 0.1 Ham, ham 0.4 Ham, spam 0.3 Ham, spam 0.9 Spam', 'it ranks mail worse (1-AUC)'],
  ['ham 0.1 Unsure, ham 0.4 Unsure, spam 0.6 Unsure, spam 0.9 Spam', 'it leaves more mail Unsure or missed'],
])('a challenger must be worse on no count: %s', (challenger, expected) => {
  const live = outcomes('ham 0.1 Ham, ham 0.4 Unsure, spam 0.6 Unsure, spam 0.9 Spam');
  expect(objection(outcomes(challenger), live, 0.001)).toBe(expected);
});

test('a lead of a few messages switches nothing', () => {
  const reason = (times) =>
    objection(
      outcomes('ham 0.1 Ham, spam 0.9 Spam', times),
      outcomes('ham 0.1 Ham, spam 0.9 Unsure', times),
      0.001,
    );
  expect(reason(5)).toBe('its lead may be luck (verdicts: 5 better, 0 worse)');
  expect(reason(6)).toBeUndefined();
});

test('a rule that wins on named mail is not applied where it harms the mail of the ledger', async () => {
  const [data, config] = [scratch(), configFile({ scoring: { ...BLIND.scoring, ham_as_spam: 0.1 } })];
  const [, spam, , ham] = blurredPaths(40, { lean: 6, seed: 2 });
  await run(data, 'train', '--spam', ham, '--ham', spam);
  const named = blurredPaths(200, { lean: 6 });
  const result = await run(data, '--config', config, 'evolve', ...named, '--apply', '--json');
  expect(result.json()[0].applied).toBe(false);
  expect(result.stderr).toContain("on the ledger's own mail");
});

test('without --apply, evolve leaves alone the fitted rule that gives the verdicts', async () => {
  const [data, config] = [await trainedData(), configFile({ scoring: { scorer: 'evolved' } })];
  const result = await run(data, '--config', config, 'evolve', '--generations', '1', '--json');
  expect(result.json()[0].saved).toBe(false);
});

test.each(['tune', 'evolve'])(
  '%s switches the running daemon only with --apply, and can be rolled back',
  async (command) => {
    const [data, config] = [await trainedData(), configFile(BLIND)];
    const { send } = await proxied({ data, config: BLIND });
    const band = async () => (await send(clear('spam', 900))).band;
    const search = async (...flags) =>
      (await run(data, '--config', config, command, '--json', ...flags)).json()[0];

    expect((await search()).applied).toBe(false);
    const { stdout } = await run(data, '--config', config, 'classify', fileOf(clear('spam', 900)));
    expect(stdout).toMatch(/^Unsure/);

    expect((await search('--apply')).applied).toBe(true);
    await expect.poll(band, { timeout: 60_000 }).toBe('Spam');

    const again = await search('--apply');
    expect([again.applied, again.saved ?? false]).toEqual([false, false]);

    expect((await run(data, '--config', config, 'rollback')).stdout).toContain('Took back the switch');
    await expect.poll(band, { timeout: 60_000 }).toBe('Unsure');
  },
);

test('saving rules again and again leaves one step to roll back', async () => {
  const data = await trainedData();
  for (const seed of ['1', '2']) await run(data, 'evolve', '--seed', seed);
  expect((await run(data, 'rollback')).stdout).toMatch(/saved evolved rule.*as configured/s);
});

test('with nothing applied, rollback says so', async () => {
  const result = await bogogate(['--data', scratch(), 'rollback']);
  expect(result.code).toBe(1);
  expect(result.stderr).toContain('nothing to roll back');
});
