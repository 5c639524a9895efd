// The first table of `npm run bench:accuracy`, on fewer splits and without bogofilter.
import { readFileSync } from 'node:fs';
import { parse } from 'valibot';
import { afterAll, expect, test } from 'vitest';
import { Corpora } from '../../../bench/accuracy/corpora.ts';
import { MessageFiles } from '../../../bench/accuracy/files.ts';
import { presentDayScenarios } from '../../../bench/accuracy/present-day.ts';
import { scoring } from '../../../src/config/sections/scoring.ts';
import { MemoryWordlist, trainingOf } from '../../../src/lab/memory.ts';
import { meanFigures } from '../../../src/lab/metrics.ts';
import { trial } from '../../../src/lab/trials.ts';
import { describeWithData } from '../../support/needs.ts';

/** How many splits to run, the corpora that the starting weights may come from, and the bounds in percent. */
const SCENARIOS = {
  mixture: [1, 'SpamAssassin', { caught: 91, hamAsSpam: 0.22, unsure: 6, rankError: 0.06 }],
  household: [6, 'SpamAssassin,campaigns', { caught: 78, hamAsSpam: 0.5, unsure: 15, rankError: 1 }],
  later: [1, 'SpamAssassin,campaigns', { caught: 76, hamAsSpam: 0, unsure: 14, rankError: 1 }],
  'first shop mail': [1, 'SpamAssassin,campaigns', { caught: 75, hamAsSpam: 8, unsure: 58, rankError: 5 }],
  'first campaign mail': [
    1,
    'SpamAssassin,household',
    { caught: 91, hamAsSpam: 1.7, unsure: 31, rankError: 0.8 },
  ],
  'careless user, before': [1, 'SpamAssassin', { caught: 87, hamAsSpam: 0.22, unsure: 8, rankError: 0.08 }],
  'careless user, after': [1, 'SpamAssassin', { caught: 87, hamAsSpam: 0.22, unsure: 8, rankError: 0.08 }],
  'SpamAssassin, dealt': [
    1,
    'household,campaigns',
    { caught: 92, hamAsSpam: 0.15, unsure: 4, rankError: 0.04 },
  ],
  'trained on recent alone': [1, 'SpamAssassin', { caught: 90, hamAsSpam: 7.5, unsure: 40, rankError: 3.2 }],
  'recent, dealt': [
    1,
    'SpamAssassin,household,campaigns',
    { caught: 94, hamAsSpam: 0.1, unsure: 3, rankError: 0.01 },
  ],
};

/** `margin` reads no wordlist, so none is counted. */
function withoutWordlist(split) {
  return { ...split, training: trainingOf(split.train, [], new MemoryWordlist()) };
}

describeWithData('what a user sees of present-day mail', (data) => {
  const files = new MessageFiles();
  const corpora = new Corpora(files, data);
  const settings = parse(scoring, {});
  afterAll(() => files.remove());

  test.each(presentDayScenarios(corpora))('%s', (name, makeSplits) => {
    const [count, allowedTeachers, { caught, ...highest }] = SCENARIOS[name];
    const splits = makeSplits().slice(0, count);
    const { method, teachers } = corpora.marginFor(splits.flatMap((split) => split.test));
    expect(teachers.join()).toBe(allowedTeachers);
    const figures = meanFigures(splits.map((split) => trial(method, withoutWordlist(split), settings)));
    expect.soft(100 * figures.caught, 'caught').toBeGreaterThanOrEqual(caught);
    for (const [figure, bound] of Object.entries(highest))
      expect.soft(100 * figures[figure], figure).toBeLessThanOrEqual(bound);
  });

  test('the files that bogofilter reads are cut too, and keep their bodies', () => {
    const cut = corpora.cut('household', 'campaigns');
    const headers = cut.map(({ name }) => readFileSync(name, 'latin1').split('\n\n', 1)[0].toLowerCase());
    expect(new Set(headers.flatMap((header) => header.match(/^[^\s:]+/gm)))).toEqual(
      new Set(['from', 'subject', 'mime-version', 'content-type', 'content-transfer-encoding']),
    );
    const whole = [...corpora.whole('household'), ...corpora.whole('campaigns')];
    expect(cut.map(({ fingerprint }) => fingerprint)).toEqual(whole.map(({ fingerprint }) => fingerprint));
  });
});
