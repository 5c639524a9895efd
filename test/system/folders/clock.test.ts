// The wall clock steps, as when a wrong one is set right.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, expect, test, vi } from 'vitest';
import { noteTime } from '../../../src/store/clock.ts';
import { pruneFolders } from '../../../src/store/folders.ts';
import { DAY } from '../../../src/time.ts';
import { forget } from '../../../src/training/forget.ts';
import { serve } from '../../support/bogogate.ts';
import { scratch } from '../../support/scratch.ts';
import { delivery, newSite } from './site.ts';

const YEARS = 1000 * DAY;
const { now } = Date;
const setClock = (offset) => vi.spyOn(Date, 'now').mockImplementation(() => now() + offset);
afterEach(() => vi.restoreAllMocks());

test.each([
  [[YEARS, 0, 0, 0]],
  [[0, -YEARS, -YEARS, 0]],
  [[0, YEARS, YEARS, 0]],
  [[0, YEARS, -YEARS, YEARS]],
])('each move counts, and nothing else, where the passes run at %j', async ([first, ...offsets]) => {
  const site = newSite();
  let file = site.put('ann/.Junk', delivery('m', 'Spam'));
  site.put('ann/.Junk', delivery('forgotten', 'Ham'));
  site.put('ann', delivery('delivered', 'Spam'), 'S');
  noteTime(site.store);
  setClock(first);
  await site.pass();
  forget(site.store, { user: 'ann' });
  for (const [at, offset] of offsets.entries()) {
    setClock(offset);
    file = site.move(file, at % 2 ? 'ann/.Junk' : 'ann');
    expect(await site.pass()).toEqual({ m: at % 2 ? 'spam' : 'ham' });
  }
});

test('a move overrules a review that was dated by a clock far ahead', async () => {
  const site = newSite();
  const file = site.put('ann', delivery('m', 'Unsure'));
  await site.pass();
  setClock(YEARS);
  await site.review('m', 'ham');
  setClock(0);
  site.move(file, 'ann/.Junk');
  expect(await site.pass()).toEqual({ m: 'spam' });
});

test('mail in Trash is still known after a jump ahead', async () => {
  const site = newSite();
  const file = site.put('ann/.Junk', delivery('m', 'Spam'));
  await site.pass();
  const deleted = site.move(file, 'ann/.Trash');
  await site.pass();
  noteTime(site.store);
  pruneFolders(site.store, Date.now() + YEARS);
  site.move(deleted, 'ann');
  expect(await site.pass()).toEqual({ m: 'ham' });
});

test('the daemon goes on learning when the clock is set back', async () => {
  const site = newSite();
  const [step, preload] = [join(scratch(), 'step'), join(scratch(), 'clock.cjs')];
  writeFileSync(
    preload,
    `const { now } = Date;
     Date.now = () => now() - (require('node:fs').existsSync('${step}') ? ${DAY} : 0);`,
  );
  const file = site.put('ann/.Junk', delivery('m', 'Ham'));
  const daemon = await serve([], {
    data: site.data,
    config: { folders: site.globs },
    env: { NODE_OPTIONS: `--require ${preload}` },
  });
  const learnt = (m) => vi.waitFor(() => expect(site.labels()).toEqual({ m }), { timeout: 30_000 });
  await learnt('spam');
  await daemon.logged(({ msg }) => msg === 'learnt from folders');
  writeFileSync(step, '');
  site.move(file, 'ann');
  await learnt('ham');
});
