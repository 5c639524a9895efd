import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { beforeAll, expect, test, vi } from 'vitest';
import { BIN, bogogate, serve } from '../../support/bogogate.ts';
import { scratch } from '../../support/scratch.ts';
import { twoDoors } from './doors.ts';
import { trainedSite } from './trained.ts';

const KILLS = 100;
const BANDS = ['Spam', 'Ham', 'Unsure'];
const HOLD = ['--on-spam', 'quarantine'];

let site = null;
beforeAll(async () => {
  site = await trainedSite();
});

/** The mark is a message's last line, so only a whole message has it. */
const markOf = (text) => /^(mark\S+)\s*$/m.exec(text)?.[1];

test(`${KILLS} kills under load lose no acknowledged message, in either protocol`, {
  timeout: 600_000,
}, async () => {
  const data = site.copy();
  const doors = await twoDoors();
  const acknowledged = [];
  let sent = 0;

  async function keepSending(way, isAlive) {
    while (isAlive()) {
      const mark = `mark-${way}-${sent++}`;
      const code = await doors.send[way](site.mail(BANDS[sent % 3], mark)).catch(() => undefined);
      if (code === 250) acknowledged.push(mark);
      expect(code >= 500).toBe(false);
    }
  }

  for (const delay of fc.sample(fc.noBias(fc.nat(40)), KILLS)) {
    const daemon = await serve([...doors.flags, ...HOLD], { data });
    let alive = true;
    const clients = ['smtp', 'smtp', 'smtp', 'milter', 'milter', 'milter'].map((way) =>
      keepSending(way, () => alive),
    );
    const before = acknowledged.length;
    await vi.waitUntil(() => acknowledged.length > before + 5, { timeout: 60_000, interval: 2 });
    await sleep(delay);
    await daemon.stop('SIGKILL');
    alive = false;
    await Promise.all(clients);
  }

  const inbox = join(data, 'quarantine', 'new');
  const held = readdirSync(inbox).map((name) => markOf(readFileSync(join(inbox, name), 'latin1')));
  const safe = new Set([...held, ...doors.passedOn().map(markOf)]);
  console.info(`${acknowledged.length} of ${sent} messages were acknowledged, and ${held.length} are held`);
  expect(acknowledged.filter((mark) => !safe.has(mark))).toEqual([]);
  expect(safe).not.toContain(undefined);
  for (const way of ['smtp', 'milter'])
    expect(held.filter((mark) => mark.includes(way)).length).toBeGreaterThan(20);
  // Only a message with its envelope is listed, and can be released.
  expect((await bogogate(['quarantine', 'list', '--json', '--data', data])).json()).toHaveLength(held.length);
  expect((await bogogate(['queue', 'list', '--json', '--data', data])).json().length).toBeGreaterThan(0);
});

test('killed while it makes its store, it starts again', async () => {
  const doors = await twoDoors();
  const flags = [...doors.flags, ...HOLD];
  for (const delay of fc.sample(fc.noBias(fc.nat(40)), 8)) {
    const data = scratch();
    const child = spawn(process.execPath, [BIN, 'serve', '--data', data, ...flags], { stdio: 'ignore' });
    await vi.waitUntil(() => readdirSync(data).length > 0, { timeout: 60_000, interval: 1 });
    await sleep(delay);
    child.kill('SIGKILL');
    await once(child, 'close');

    const daemon = await serve(flags, { data });
    expect(await doors.send.milter(site.mail('Ham', 'mark'))).toBe(250);
    await daemon.stop();
    expect(daemon.log.filter(({ level }) => level === 'error')).toEqual([]);
  }
});

test('empty files in the quarantine stop neither the start nor the list', async () => {
  const data = site.copy();
  const doors = await twoDoors();
  const first = await serve([...doors.flags, ...HOLD], { data });
  expect(await doors.send.smtp(site.mail('Spam', 'mark-before'))).toBe(250);
  await first.stop('SIGKILL');
  const litter = [
    'tmp/draft',
    'envelopes/00000000000a.json',
    'envelopes/00000000000b.json',
    'new/1.R00000000000b.bogogate',
  ];
  for (const name of litter) writeFileSync(join(data, 'quarantine', name), '');

  await serve([...doors.flags, ...HOLD], { data });
  expect(await doors.send.milter(site.mail('Spam', 'mark-after'))).toBe(250);
  expect((await bogogate(['quarantine', 'list', '--json', '--data', data])).json()).toHaveLength(2);
});
