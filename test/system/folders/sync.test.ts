import {
  appendFileSync,
  mkdirSync,
  readdirSync,
  renameSync,
  rmSync,
  statSync,
  truncateSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { Quarantine } from '../../../src/quarantine/maildir.ts';
import { discover } from '../../../src/training/folders/disk/discover.ts';
import { layoutOf } from '../../../src/training/folders/disk/layout.ts';
import { Learner } from '../../../src/training/folders/learner.ts';
import { bogogate, configFile } from '../../support/bogogate.ts';
import { scratch } from '../../support/scratch.ts';
import { delivery, makeMaildir, newSite } from './site.ts';

const inMbox = (text) => `From someone@example.org Thu Jan  1 00:00:00 2026\n${text}\n`;
const flagsFor = ({ data, globs }) => ['--data', data, '--spam', ...globs.spam, '--ham', ...globs.ham];
const sync = (site, options) => bogogate(['train', '--sync', ...flagsFor(site)], options);

function write(site, path, text) {
  const file = join(site.homes, path);
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, text);
  return file;
}

describe('train --sync', () => {
  test('takes nothing from Junk to Trash, and ham from Junk to Archive', async () => {
    const site = newSite({ ham: ['*/Maildir', '*/Maildir/.*'] });
    const [deleted, archived] = ['deleted', 'archived'].map((name) =>
      site.put('ann/.Junk', delivery(name, 'Spam')),
    );
    await sync(site);
    site.move(deleted, 'ann/.Trash', 'S');
    site.move(archived, 'ann/.Archive', 'S');
    const { stdout, code } = await sync(site);
    expect(site.labels()).toEqual({ archived: 'ham' });
    expect(stdout).toContain('Learnt 0 spam and 1 ham');
    expect(code).toBe(0);
  });

  test('takes nothing from mail that was only delivered or read', async () => {
    const site = newSite();
    const files = ['Ham', 'Unsure', 'Spam', undefined].map((verdict) =>
      site.put('ann', delivery(`${verdict}`, verdict)),
    );
    await sync(site);
    for (const file of files) site.flag(file, 'S');
    await sync(site);
    expect(site.labels()).toEqual({});
  });

  test('opens no message that it has seen, even one that was read since, and changes none', async () => {
    const site = newSite({ spam: ['*/Maildir/.Junk', '*/Mail/junk'], ham: ['*/Maildir', '*/Mail/kept'] });
    const files = Array.from({ length: 600 }, (_, at) =>
      site.put(at % 2 ? 'ann' : 'ann/.Junk', delivery(`m${at}`, 'Ham')),
    );
    write(site, 'ann/Mail/junk', inMbox(delivery('in mbox', 'Ham')));
    write(site, 'ann/Mail/kept/1', delivery('in MH', 'Ham'));
    const spy = join(scratch(), 'spy.cjs');
    writeFileSync(
      spy,
      `const fs = require('node:fs');
       const { openSync } = fs;
       fs.openSync = (path, ...rest) => (console.error('opens', path), openSync(path, ...rest));`,
    );
    const opened = async () => {
      const { stderr } = await sync(site, { env: { NODE_OPTIONS: `--require ${spy}` } });
      return stderr.split('\n').filter((line) => line.startsWith(`opens ${site.homes}`)).length;
    };
    const state = () =>
      readdirSync(site.homes, { recursive: true }).map((name) => [
        name,
        statSync(join(site.homes, name)).ctimeMs,
      ]);

    const before = state();
    expect(await opened()).toBe(602);
    expect(await opened()).toBe(0);
    expect(state()).toEqual(before);
    for (const file of files) site.flag(file, 'S');
    site.put('ann', delivery('new', 'Ham'));
    expect(await opened()).toBe(1);
  });

  test('is a run that can be taken back, unless it gave no label', async () => {
    const site = newSite();
    const file = site.put('ann/.Junk', delivery('m', 'Ham'));
    await sync(site);
    site.move(file, 'ann');
    await sync(site);
    await sync(site);
    expect(site.labels()).toEqual({ m: 'ham' });
    await bogogate(['forget', '--data', site.data, '--run', 'last']);
    await sync(site);
    expect(site.labels()).toEqual({ m: 'spam' });
  });

  test('is the last run though it was interrupted', async () => {
    const site = newSite();
    site.put('ann/.Junk', delivery('earlier', 'Ham'));
    await sync(site);
    site.put('ann/.Junk', delivery('later', 'Ham'));
    const folders = discover(site.globs, () => {});
    const onProgress = () => Promise.reject(new Error('interrupted'));
    await expect(
      new Learner(site.store, () => {}, '0123abcd').scan(folders, { onProgress }),
    ).rejects.toThrow();
    expect(site.labels()).toEqual({ earlier: 'spam', later: 'spam' });
    await bogogate(['forget', '--data', site.data, '--run', 'last']);
    expect(site.labels()).toEqual({ earlier: 'spam' });
  });

  test('takes folders from the configuration, relative to it', async () => {
    const site = newSite();
    site.put('ann/.Junk', delivery('m', 'Ham'));
    const config = configFile(
      { data: site.data, folders: { spam: ['*/Maildir/.Junk'] } },
      join(site.homes, 'b.toml'),
    );
    await bogogate(['train', '--sync', '--config', config]);
    expect(site.labels()).toEqual({ m: 'spam' });
    await bogogate(['forget', '--config', config, '--source', `folder:${site.homes}/ann`]);
    expect(site.labels()).toEqual({});
  });

  test.each([
    [[], 'no folders to learn from'],
    [['--spam', '-'], '--sync reads folders'],
    [['--spam', '/nonexistent/Junk'], '/nonexistent/Junk: no folder matches'],
  ])('with %j fails, and says why', async (flags, why) => {
    const result = await bogogate(['train', '--sync', '--data', scratch(), ...flags]);
    expect(result).toMatchObject({ code: 1, stderr: expect.stringContaining(why) });
  });
});

describe('folders of other kinds', () => {
  test('held mail is no label until a person sorts it', async () => {
    const site = newSite({ spam: ['held'], ham: ['held/.Ham'] });
    const quarantine = new Quarantine({ quarantine: { directory: join(site.homes, 'held') } });
    const ids = {};
    for (const [name, band] of Object.entries({
      left: 'Spam',
      unsure: 'Unsure',
      rescued: 'Spam',
    })) {
      ids[name] = await quarantine.hold([Buffer.from(delivery(name, band))], { time: Date.now(), band });
    }
    expect(await site.pass()).toEqual({});
    site.flag(quarantine.get(ids.left).file, 'S');
    renameSync(
      quarantine.get(ids.rescued).file,
      join(makeMaildir(join(site.homes, 'held/.Ham')), 'cur/1.a:2,S'),
    );
    expect(await site.pass()).toEqual({ rescued: 'ham' });
  });

  test('mbox files are followed as they are rewritten', async () => {
    const site = newSite({ spam: ['*/mail/Junk'], ham: ['*/mail/*'] });
    const [moved, answered] = [delivery('moved', 'Ham'), delivery('answered', 'Ham')];
    const forged = delivery('forged', 'Ham', 'X-Status: A\n');
    const junk = write(site, 'ann/mail/Junk', inMbox(delivery('filed', 'Spam')));
    write(site, 'ann/mail/Trash', inMbox(delivery('deleted', 'Ham')));
    write(site, 'ann/mail/Inbox.msf', 'an index');
    write(site, 'ann/mail/Inbox', [moved, answered, forged].map(inMbox).join(''));
    expect(await site.pass()).toEqual({});
    appendFileSync(junk, inMbox(moved));
    write(
      site,
      'ann/mail/Inbox',
      [answered.replace('\n\n', '\nStatus: RO\nX-Status: A\n\n'), forged].map(inMbox).join(''),
    );
    expect(await site.pass()).toEqual({ moved: 'spam', answered: 'ham' });
    write(site, 'ann/mail/Junk', '');
    appendFileSync(join(site.homes, 'ann/mail/Inbox'), inMbox(moved));
    expect(await site.pass()).toEqual({ moved: 'ham', answered: 'ham' });
    expect(site.problems).toEqual([]);
  });

  test('an mbox is not learnt from while it is locked, and a pass that stops in it goes on', async () => {
    const site = newSite({ spam: ['*/mail/Junk'], ham: [] });
    const whole = Array.from({ length: 700 }, (_, at) => inMbox(delivery(`m${at}`, 'Ham'))).join('');
    const lock = write(site, 'ann/mail/Junk.lock', '');
    write(site, 'ann/mail/Junk', whole.slice(0, -10));
    expect(await site.pass()).toEqual({});
    write(site, 'ann/mail/Junk', whole);
    rmSync(lock);
    const onProgress = () => Promise.reject(new Error('stopped'));
    await expect(
      new Learner(site.store, () => {}).scan(discover(site.globs), { onProgress }),
    ).rejects.toThrow('stopped');
    expect(site.store.size('examples')).toBe(500);
    await site.pass();
    expect(site.store.size('examples')).toBe(700);
  });

  test('mail that a pass could not read goes behind review when it can', async () => {
    const site = newSite();
    await site.review('m', 'ham');
    const file = site.put('ann/.Junk', Buffer.from('28b52ffd00', 'hex'));
    await site.pass();
    writeFileSync(file, delivery('m', 'Ham'));
    expect(await site.pass()).toEqual({ m: 'ham' });
    expect(site.tally.read).toBe(1);
  });

  test("an inbox's messages, given one by one, are not taken for folders", async () => {
    const site = newSite({ spam: [], ham: ['*/Maildir/cur/*', '*/Mail/inbox/*'] });
    site.put('ann', delivery('Maildir', 'Ham'), 'S');
    write(site, 'ann/Mail/inbox/1', delivery('MH', 'Ham', 'Status: R\n'));
    expect(await site.pass()).toEqual({});
    expect(site.problems).toHaveLength(2);
  });

  test('a message is known again whatever its file is called', async () => {
    const site = newSite();
    const names = ['\x01', '\x01\x02\x04\x1b\n'.repeat(30), 'é😀'.repeat(40), '1', `${'x'.repeat(70)}\x03`];
    for (const [at, name] of names.entries())
      write(site, `ann/Maildir/.Junk/new/${name}`, delivery(`m${at}`, 'Ham'));
    expect(Object.keys(await site.pass())).toHaveLength(names.length);
    site.put('ann/.Junk', delivery('new', 'Ham'));
    await site.pass();
    expect(site.tally.read).toBe(1);
  });

  test('MH folders are followed through sequences and renumbering', async () => {
    const site = newSite({ spam: ['*/Mail/spam'], ham: ['*/Mail/inbox'] });
    const at = (name) => join(site.homes, 'ann/Mail', name);
    for (const [number, name] of ['moved', 'read', 'answered'].entries())
      write(site, `ann/Mail/inbox/${number + 1}`, delivery(name, 'Ham'));
    write(site, 'ann/Mail/inbox/.mh_sequences', 'unseen: 1-3\n');
    write(site, 'ann/Mail/spam/,1', delivery('removed', 'Ham'));
    expect(await site.pass()).toEqual({});
    renameSync(at('inbox/1'), at('spam/1'));
    renameSync(at('inbox/3'), at('inbox/1'));
    write(site, 'ann/Mail/inbox/.mh_sequences', 'replied: 1\n');
    expect(await site.pass()).toEqual({ moved: 'spam', answered: 'ham' });
  });

  test('a message that cannot be read is named, and the rest goes on', async () => {
    const site = newSite();
    site.put('ann/.Junk', gzipSync(delivery('packed', 'Ham')));
    site.put('ann/.Junk', delivery('crlf', 'Ham').replaceAll('\n', '\r\n'));
    site.put('ann/.Junk', '');
    const zstd = site.put('ann/.Junk', Buffer.from('28b52ffd00', 'hex'));
    const huge = site.put('ann/.Junk', delivery('huge', 'Ham'));
    const sparse = write(site, 'bob/Maildir/.Junk', inMbox(delivery('sparse', 'Ham')));
    for (const file of [huge, sparse]) truncateSync(file, 2 ** 36);
    expect(await site.pass()).toEqual({ packed: 'spam', crlf: 'spam' });
    expect(site.problems.map(({ name }) => name).sort()).toEqual([zstd, huge, sparse].sort());
  });

  test.each([
    ['home/ann/Maildir', 'ann', true],
    ['home/ann/Maildir/.Archive', 'ann', false],
    ['vmail/example.org/ann', 'ann@example.org', true],
    ['vmail/example.org/archive', 'archive@example.org', true],
    ['vmail/example.org/ann/.Archive', 'ann@example.org', false],
    ['vmail/example.org/ann/Maildir/.Archive', 'ann@example.org', false],
    ['var/mail/ann', 'ann', true],
    ['mbsync/ann/Inbox', 'ann', true],
    ['mbsync/ann/Archive', 'ann', false],
  ])('the Maildir %s belongs to %s, and may get deliveries: %s', (path, user, isInbox) => {
    const layout = layoutOf(makeMaildir(join(scratch(), path)));
    expect([layout.user, layout.uses.includes('\\Archive')]).toEqual([user, !isInbox]);
  });
});
