import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { advanced, ageCutoff, noteTime } from '../../../src/store/clock.ts';
import { openStore } from '../../../src/store/store.ts';
import { DAY, HOUR } from '../../../src/time.ts';
import { bogogate, configFile } from '../../support/bogogate.ts';
import { clear, clearFolder, mail, run, trainedData } from '../../support/mail.ts';
import { describeWith } from '../../support/needs.ts';
import { proxied } from '../../support/proxied.ts';
import { scratch } from '../../support/scratch.ts';

const START = Date.UTC(2030, 0, 1);

test('time that the uptime bears out is never skipped, nor is a reboot of some hours', () => {
  const clock = { time: START, uptime: 5 * DAY, skipped: [] };
  expect(advanced(clock, START + 400 * DAY, 405 * DAY).skipped).toEqual([]);
  expect(advanced(clock, START + 6 * HOUR, 0).skipped).toEqual([]);
});

test('whatever the clock does, nothing seems older than it is by more than a day for each step', () => {
  const step = fc.record({
    passes: fc.nat(20),
    jumps: fc.constantFrom(0, 0, 30, -30, 1000, -1000),
    reboots: fc.boolean(),
  });
  const store = openStore(scratch());
  const property = fc.property(fc.array(step, { maxLength: 12 }), (steps) => {
    let clock = { time: START, uptime: 0, skipped: [] };
    let real = 0;
    const dated = [{ time: START, real }];
    for (const { passes, jumps, reboots } of steps) {
      real += passes * DAY;
      clock = advanced(clock, clock.time + (passes + jumps) * DAY, reboots ? 0 : clock.uptime + passes * DAY);
      dated.push({ time: clock.time, real });
    }
    store.write(() => store.tables.meta.putSync('clock', clock));
    for (const item of dated)
      expect(ageCutoff(store, real - item.real + steps.length * DAY, clock.time)).toBeLessThanOrEqual(
        item.time,
      );
  });
  fc.assert(property, { numRuns: 300 });
});

test('a jump that is set right costs no time, and ageing goes on after one that stays', () => {
  const store = openStore(scratch());
  noteTime(store, START);
  expect(noteTime(store, START + 1000 * DAY)).toMatch(/1000 days/);
  expect(noteTime(store, START + 1000.5 * DAY)).toBeUndefined();
  expect(ageCutoff(store, DAY, START + 1000.5 * DAY)).toBe(START - DAY / 2);
  noteTime(store, START);
  expect(ageCutoff(store, DAY, START)).toBe(START - DAY);
});

describeWith(['faketime'], 'with a clock that is three years out', () => {
  const config = {
    actions: { spam: 'quarantine' },
    ledger: { min_per_class: 20 },
    quarantine: { max_age_days: 30 },
    scoring: { ham_cutoff: 0.01 },
  };
  const ahead = (offset = '+3y') => ({
    LD_PRELOAD: execFileSync('faketime', ['-f', '+0', 'printenv', 'LD_PRELOAD']).toString().trim(),
    FAKETIME: offset,
    FAKETIME_DONT_FAKE_MONOTONIC: '1',
  });
  const status = async (data) => (await run(data, 'status', '--json')).json()[0];

  test('neither the daemon nor a command deletes anything, on a second start either', async () => {
    const { data, daemon, send } = await proxied({ data: await trainedData(), config });
    await send(clear('spam', 900));
    await send(mail({ from: 'kim@elsewhere.example', subject: 'Bicycles', body: 'Where can one park?' }));
    await vi.waitFor(async () => expect(await status(data)).toMatchObject({ queued: 1, held: 1 }), 30_000);
    await daemon.stop();

    for (const isFirst of [true, false]) {
      const late = await proxied({ data, config, env: ahead() });
      if (isFirst) await late.daemon.logged(({ msg }) => msg.includes('count towards no age limit'));
      await late.daemon.stop();
    }
    const args = [
      '--data',
      data,
      '--config',
      configFile(config),
      'train',
      '--ham',
      clearFolder('ham', 1, 900),
    ];
    expect((await bogogate(args, { env: ahead() })).code).toBe(0);
    expect(await status(data)).toMatchObject({ examples: { spam: 200, ham: 201 }, queued: 1, held: 1 });
  });

  test('mail that came while a running daemon was behind stays once the clock is right', async () => {
    const offset = join(scratch(), 'offset');
    writeFileSync(offset, '+0');
    const env = { ...ahead(), FAKETIME: undefined, FAKETIME_TIMESTAMP_FILE: offset, FAKETIME_NO_CACHE: '1' };
    const { data, daemon, send } = await proxied({ data: await trainedData(), config, env });
    writeFileSync(offset, '-3y');
    await send(clear('spam', 900));
    await send(mail({ from: 'kim@elsewhere.example', subject: 'Bicycles', body: 'Where can one park?' }));
    await daemon.stop();

    await (await proxied({ data, config })).daemon.stop();
    expect(await status(data)).toMatchObject({ queued: 1, held: 1 });
  });

  test('a label that was given while it was behind does not expire', async () => {
    const data = await trainedData();
    const input = clear('ham', 900);
    await bogogate(['--data', data, 'bogofilter', '-n'], { input, env: ahead('-3y') });
    await run(data, '--config', configFile(config), 'train', '--ham', clearFolder('ham', 1, 901));
    expect((await status(data)).examples).toEqual({ spam: 200, ham: 202 });
  });
});
