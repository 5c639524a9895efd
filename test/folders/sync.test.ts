import { execFileSync, spawnSync } from 'node:child_process';
import {
  appendFileSync,
  lchownSync,
  mkdirSync,
  readdirSync,
  renameSync,
  rmSync,
  statSync,
  symlinkSync,
  truncateSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { loadConfig } from '../../src/config/load.ts';
import { openRegular } from '../../src/folders/disk/guard.ts';
import { layoutOf } from '../../src/folders/disk/layout.ts';
import { folderProblems } from '../../src/folders/health.ts';
import { Quarantine } from '../../src/store/quarantine.ts';
import { openStore } from '../../src/store/store.ts';
import { BIN, bogogate, configFile } from '../support/bogogate.ts';
import { describeWith } from '../support/needs.ts';
import { scratch } from '../support/scratch.ts';
import { delivery, labelsIn, makeMaildir, newSite } from './site.ts';

const ANN = 61001;
const FILTER = 61002;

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
      flagged: 'Spam',
      rescued: 'Spam',
    })) {
      ids[name] = await quarantine.hold([Buffer.from(delivery(name, band))], { time: Date.now(), band });
    }
    expect(await site.pass()).toEqual({});
    site.flag(quarantine.get(ids.left).file, 'S');
    site.flag(quarantine.get(ids.flagged).file, 'F');
    renameSync(
      quarantine.get(ids.rescued).file,
      join(makeMaildir(join(site.homes, 'held/.Ham')), 'cur/1.a:2,S'),
    );
    expect(await site.pass()).toEqual({ flagged: 'spam', rescued: 'ham' });
  });

  test('mbox files are followed as they are rewritten', async () => {
    const site = newSite({ spam: ['*/mail/Junk'], ham: ['*/mail/*'] });
    const [moved, answered] = [delivery('moved', 'Ham'), delivery('answered', 'Ham')];
    const forged = delivery('forged', 'Ham', 'X-Status: F\n');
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
    truncateSync(huge, 2 ** 36);
    expect(await site.pass()).toEqual({ packed: 'spam', crlf: 'spam' });
    expect(site.problems.map(({ name }) => name).sort()).toEqual([zstd, huge].sort());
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
  ])('the Maildir %s belongs to %s, and is an inbox: %s', (path, user, isInbox) => {
    const layout = layoutOf(makeMaildir(join(scratch(), path)));
    expect([layout.user, layout.isLone ?? layout.uses.at(-1) === '\\Inbox']).toEqual([user, isInbox]);
  });
});

describeWith(['root', 'setpriv', 'mkfifo'], "users' private folders", () => {
  const AS_TIMER = [
    `--reuid=${FILTER}`,
    `--regid=${FILTER}`,
    '--clear-groups',
    '--inh-caps=+dac_read_search',
    '--ambient-caps=+dac_read_search',
  ];
  /** Root without its powers can still read the checkout, wherever that lies. */
  const POWERLESS = ['--bounding-set=-all', '--inh-caps=-all'];
  const runAs = (who, ...args) =>
    spawnSync('setpriv', [...who, process.execPath, BIN, ...args], { encoding: 'utf8', timeout: 60_000 });

  function privateSite() {
    const site = newSite();
    site.put('ann/.Junk', delivery('private', 'Ham'));
    site.put('ann', delivery('delivered', 'Ham'));
    execFileSync('chown', ['-R', `${ANN}`, join(site.homes, 'ann')]);
    execFileSync('chmod', ['-R', 'go=', join(site.homes, 'ann')]);
    return site;
  }

  function linkAsAnn(target, path) {
    rmSync(path, { recursive: true, force: true });
    symlinkSync(target, path);
    lchownSync(path, ANN, ANN);
  }

  test("are read with the timer's one capability, and the store stays its owner's", async () => {
    const { globs } = privateSite();
    const data = scratch();
    execFileSync('chown', [`${FILTER}:${FILTER}`, data]);
    const file = configFile({ data, folders: globs });
    expect(runAs(AS_TIMER, 'train', '--sync', '--config', file)).toMatchObject({ status: 0 });
    const store = openStore(data);
    expect(labelsIn(store)).toEqual({ private: 'spam' });
    expect(readdirSync(data).filter((name) => statSync(join(data, name)).uid !== FILTER)).toEqual([]);

    const config = await loadConfig({ config: file });
    execFileSync('chmod', ['755', dirname(dirname(dirname(globs.spam[0])))]);
    process.seteuid(FILTER);
    try {
      expect(folderProblems(config, store)).toEqual([]);
      expect(folderProblems({ ...config, folders: { ...globs, ham: [] } }, store)).toMatchObject([
        { reason: 'permission denied' },
      ]);
    } finally {
      process.seteuid(0);
    }
  });

  test('are named with the mend where they cannot be read, and learnt once they can', async () => {
    const site = privateSite();
    const file = configFile({ data: site.data, folders: site.globs });
    const { stderr, status } = runAs(POWERLESS, 'train', '--sync', '--config', file);
    expect(stderr).toMatch(/\/ann: permission denied; .*bogogate-sync\.timer/);
    expect(status).toBe(1);
    const problems = async () => {
      const config = await loadConfig({ config: file });
      site.store.refresh();
      return folderProblems(config, site.store);
    };
    expect(await problems()).toMatchObject([{ name: join(site.homes, 'ann') }]);
    await bogogate(['train', '--sync', '--config', file]);
    expect(await problems()).toEqual([]);
    expect(site.labels()).toEqual({ private: 'spam' });
  });

  test("lead nowhere through a user's links and FIFOs", async () => {
    const site = privateSite();
    const elsewhere = makeMaildir(scratch());
    const secret = join(elsewhere, 'cur', '1.secret:2,S');
    writeFileSync(secret, delivery('secret', 'Ham'));
    linkAsAnn(secret, join(site.folder('ann/.Junk'), 'cur/2.link:2,S'));
    execFileSync('mkfifo', [join(site.folder('ann/.Junk'), 'cur/3.fifo:2,S')]);
    linkAsAnn(elsewhere, site.folder('ann/.Archive'));
    linkAsAnn(join(elsewhere, 'cur'), join(site.folder('bob/.Junk'), 'cur'));
    linkAsAnn(secret, join(site.folder('bob'), '.Archive'));
    execFileSync('mkfifo', [join(site.folder('carol'), '.Junk')]);
    const { stderr } = await sync(site);
    expect(site.labels()).toEqual({ private: 'spam' });
    expect(stderr.match(/symbolic link leads|not a directory|neither a file/g)).toHaveLength(4);
  });

  test('are not left through a link or FIFO that takes the place of what was listed', () => {
    const folder = scratch();
    writeFileSync(join(makeMaildir(folder), 'cur/file'), 'text');
    symlinkSync(join(folder, 'cur'), join(folder, 'swapped'));
    execFileSync('mkfifo', [join(folder, 'fifo')]);
    expect(() => openRegular(join(folder, 'swapped/file'))).toThrow('moved');
    expect(() => openRegular(join(folder, 'fifo'))).toThrow('not a regular file');
  });

  test("are reached through root's links, and a user's own to what is that user's", async () => {
    const site = privateSite();
    const disk = scratch();
    renameSync(join(site.homes, 'ann'), join(disk, 'ann'));
    symlinkSync(join(disk, 'ann'), join(site.homes, 'ann'));
    renameSync(join(disk, 'ann/Maildir'), join(disk, 'ann/post'));
    linkAsAnn('post', join(disk, 'ann/Maildir'));
    expect(await site.pass()).toEqual({ private: 'spam' });
  });
});

describeWith(['systemd-analyze'], 'the timer', () => {
  const shipped = (name) => fileURLToPath(new URL(`../../systemd/bogogate-sync.${name}`, import.meta.url));

  test('gives systemd-analyze verify nothing to say', () => {
    const result = spawnSync('systemd-analyze', ['verify', shipped('service'), shipped('timer')], {
      encoding: 'utf8',
    });
    expect(result).toMatchObject({ status: 0, stdout: '', stderr: '' });
  });
});
