import { appendFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { configFile, serve } from '../../support/bogogate.ts';
import { delivery, newSite } from './site.ts';

const learnt = (site, labels) => vi.waitFor(() => expect(site.labels()).toEqual(labels), { timeout: 30_000 });

test('the daemon follows moves, new users and replaced folders with no rescan', async () => {
  const site = newSite({ spam: ['*/Maildir/.Junk', '*/junk'] });
  const mbox = join(site.homes, 'ann/junk');
  writeFileSync(mbox, '');
  const file = site.put('ann/.Junk', delivery('old', 'Ham'));
  const daemon = await serve([], {
    data: site.data,
    config: { folders: { ...site.globs, rescan_seconds: 3600 } },
  });
  const labels = { old: 'spam' };
  await learnt(site, labels);

  site.move(file, 'ann');
  await learnt(site, Object.assign(labels, { old: 'ham' }));
  site.put('bob/.Junk', delivery('new user', 'Ham'));
  await learnt(site, Object.assign(labels, { 'new user': 'spam' }));
  rmSync(site.folder('bob/.Junk'), { recursive: true });
  site.put('bob/.Junk', delivery('replaced', 'Ham'));
  await learnt(site, Object.assign(labels, { replaced: 'spam' }));
  site.put('bob/.Junk', delivery('later', 'Ham'));
  await learnt(site, Object.assign(labels, { later: 'spam' }));
  appendFileSync(mbox, `From a@example.org Thu Jan  1 00:00:00 2026\n${delivery('mbox', 'Ham')}`);
  await learnt(site, Object.assign(labels, { mbox: 'spam' }));
  expect(await daemon.stop()).toBe(0);
  expect(daemon.log.filter(({ level }) => level === 'error')).toEqual([]);
});

test('the daemon names a missing folder, and follows other folders after a reload', async () => {
  const site = newSite();
  site.put('ann/.Junk', delivery('m', 'Ham'));
  const file = configFile({ folders: { spam: [join(site.homes, 'misspelt')] } });
  const daemon = await serve(['--config', file], { data: site.data });
  await daemon.logged(({ level, msg }) => level === 'warn' && msg.includes('misspelt: no folder matches'));
  configFile({ folders: site.globs }, file);
  daemon.child.kill('SIGHUP');
  await learnt(site, { m: 'spam' });
});
