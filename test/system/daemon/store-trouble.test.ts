// Whatever befalls the store or its disk, mail flows, held mail is within reach, and the daemon recovers by itself.
import { execFileSync } from 'node:child_process';
import {
  copyFileSync,
  cpSync,
  existsSync,
  readdirSync,
  renameSync,
  rmSync,
  statSync,
  truncateSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test, vi } from 'vitest';
import { seeded } from '../../../src/scoring/random.ts';
import { storeFile } from '../../../src/store/store.ts';
import { bogogate, configFile } from '../../support/bogogate.ts';
import { harmLeaves, overwrite, PAGE, smallDisk } from '../../support/disk.ts';
import { clear, clearFolder, fileOf, mail, run as runPlain } from '../../support/mail.ts';
import { describeWith } from '../../support/needs.ts';
import { proxied } from '../../support/proxied.ts';
import { startRecorder } from '../../support/recorder.ts';
import { freePort, scratch } from '../../support/scratch.ts';

const PATIENCE = { timeout: 30_000, interval: 100 };
/** With this, all ham is Unsure, and so is queued. */
const SETTINGS = ['--config', configFile({ scoring: { ham_cutoff: 0 } })];
const run = (data, ...args) => runPlain(data, ...SETTINGS, ...args);
const backup = join(scratch(), 'backup.mdb');
let trained: string;
/** A data folder that holds one message for two recipients. */
let holding: string;

beforeAll(async () => {
  trained = scratch();
  await run(trained, 'train', '--spam', clearFolder('spam', 200), '--ham', clearFolder('ham', 200));
  await run(trained, 'backup', backup);
  holding = copyOf(trained);
  const { daemon, send } = await proxied({ data: holding, args: [...SETTINGS, '--on-spam', 'quarantine'] });
  await send(clear('spam', 900), { to: ['ann@example.test', 'bob@example.test'] });
  await daemon.stop();
});

function copyOf(from, data = scratch()) {
  cpSync(from, data, { recursive: true });
  return data;
}

async function watched(data) {
  const [metrics, web] = [`127.0.0.1:${await freePort()}`, `127.0.0.1:${await freePort()}`];
  const site = await proxied({ data, args: [...SETTINGS, '--metrics', metrics, '--web', web] });
  const health = async () => (await fetch(`http://${metrics}/health`)).status;
  const band = async () => (await site.send(clear('spam', 901))).band;

  async function expectUnsure(reason) {
    await vi.waitUntil(async () => (await health()) === 503, PATIENCE);
    expect(await band()).toBe('Unsure');
    expect((await site.daemon.logged((line) => reason.test(line.msg))).level).toBe('error');
  }

  /** The writer writes to the file that commands see, and the page reads it. */
  async function expectWhole() {
    expect([await band(), await health()]).toEqual(['Spam', 200]);
    const token = (await run(data, 'link', '--token')).stdout.trim();
    await vi.waitFor(async () => {
      await site.send(clear('ham', 902).replace('Subject:', 'Subject: Puzzling'));
      expect((await run(data, 'queue', 'list')).stdout).toContain('Puzzling');
      const page = await fetch(`http://${web}/api/queue`, { headers: { authorization: `Bearer ${token}` } });
      expect(await page.text()).toContain('Puzzling');
    }, PATIENCE);
  }
  return { ...site, health, band, expectUnsure, expectWhole };
}

describe('a daemon passes mail as Unsure until a restore', () => {
  test.each([
    ['a zeroed page of the ledger', (file) => harmLeaves(file, 'decisions')],
    ['a scrambled list of tables', (file) => harmLeaves(file, 'modelStamps', seeded(1))],
  ])('if it starts on %s', async (_, harm) => {
    const data = copyOf(trained);
    harm(storeFile(data));
    const site = await watched(data);
    await site.expectUnsure(/is damaged.*bogogate restore/);
    await run(data, 'restore', backup);
    await site.expectWhole();
    expect(await site.daemon.stop()).toBe(0);
  });

  test.each([
    ['a page is zeroed', (file) => harmLeaves(file, 'decisions'), /is damaged.*bogogate restore/],
    ['the file is cut short', (file) => truncateSync(file, 4 * PAGE), /is truncated.*bogogate restore/],
    ['the file is moved aside', (file) => renameSync(file, `${file}.old`), /no store.*bogogate restore/],
  ])('if %s under it', async (_, harm, reason) => {
    const data = copyOf(trained);
    let site = await watched(data);
    harm(storeFile(data));
    // A thread that touches the damage first kills the daemon, which systemd then starts again.
    await site.band().catch(() => {});
    const { child } = site.daemon;
    await vi.waitUntil(
      async () => child.signalCode || (await site.health().catch(() => {})) === 503,
      PATIENCE,
    );
    if (child.signalCode) site = await watched(data);
    await site.expectUnsure(reason);
    await run(data, 'restore', backup);
    await site.expectWhole();
    expect(await site.daemon.stop()).toBe(0);
  });
});

describe('a running daemon takes up the new store on every thread', () => {
  test('after the old one is moved aside, and restore and train follow at once', async () => {
    const data = copyOf(trained);
    const site = await watched(data);
    renameSync(storeFile(data), join(data, 'aside.mdb'));
    await run(data, 'restore', backup);
    await run(data, 'train', '--ham', clearFolder('ham', 5, 500));
    await site.expectWhole();
    expect((await run(data, 'status', '--json')).json()[0].examples).toEqual({ spam: 200, ham: 205 });
    expect(await site.daemon.stop()).toBe(0);
  });

  test('after a backup is renamed into place, with no mail let through meanwhile', async () => {
    const data = scratch();
    const site = await watched(data);
    copyFileSync(backup, join(data, 'new'));
    renameSync(join(data, 'new'), storeFile(data));
    await site.expectWhole();
    expect(await site.daemon.stop()).toBe(0);
  });

  // The daemon is stopped meanwhile, so that the command meets its lock file as it was.
  test.each([
    ['renamed', renameSync],
    ['copied', copyFileSync],
  ])('after a backup is %s into place and trained before the daemon has noticed', async (_, put) => {
    const data = scratch();
    const site = await watched(data);
    await vi.waitUntil(() => existsSync(`${storeFile(data)}-reserve`), PATIENCE);
    await run(data, 'train', '--ham', clearFolder('ham', 1, 600));
    site.daemon.child.kill('SIGSTOP');
    copyFileSync(backup, join(data, 'new'));
    put(join(data, 'new'), storeFile(data));
    const { stdout } = await run(data, 'train', '--ham', clearFolder('ham', 5, 500));
    site.daemon.child.kill('SIGCONT');
    expect(stdout).toContain('200 spam examples and 205 ham');
    await site.expectWhole();
  });

  test('after a restore past a lock file that was scrambled under it', async () => {
    const data = copyOf(trained);
    const site = await watched(data);
    site.daemon.child.kill('SIGSTOP');
    overwrite(`${storeFile(data)}-lock`, 0, PAGE, seeded(1));
    expect((await run(data, 'restore', backup)).stdout).toContain('200 spam examples');
    site.daemon.child.kill('SIGCONT');
    await site.expectWhole();
  });
});

test('a lock file that nobody holds may have any content', async () => {
  const data = copyOf(trained);
  for (const content of ['', 'short', 'x'.repeat(100_000)]) {
    writeFileSync(`${storeFile(data)}-lock`, content);
    expect((await run(data, 'restore', backup)).stdout).not.toContain('damaged');
  }
});

describeWith(['prlimit'], 'a daemon that runs out of file descriptors', () => {
  test('keeps its store, and outlives a fit and a check that cannot start', async () => {
    const data = copyOf(trained);
    const { daemon, band } = await watched(data);
    const limit = (most) => execFileSync('prlimit', ['--pid', String(daemon.child.pid), `--nofile=${most}:`]);
    limit(3);
    await run(data, 'bogofilter', '-n', '-B', fileOf(clear('ham', 500)));
    await daemon.logged(({ level, msg }) => level === 'warn' && /^spawn .*EMFILE/.test(msg));
    limit(1024);
    expect(await band()).toBe('Spam');
    expect(daemon.log.filter(({ msg }) => /opened anew|as Unsure/.test(msg))).toEqual([]);
    expect(await daemon.stop()).toBe(0);
  });
});

describeWith(['faketime'], 'a lock file that is held, with a mutex that nobody will give up', () => {
  test('does not keep restore waiting for ever', async () => {
    const data = copyOf(trained);
    const { daemon } = await watched(data);
    // The readers' mutex, in LMDB's `MDB_txninfo`.
    overwrite(`${storeFile(data)}-lock`, 24, 1, () => 1 / 256);
    const env = {
      LD_PRELOAD: execFileSync('faketime', ['-f', '+0', 'printenv', 'LD_PRELOAD']).toString().trim(),
      FAKETIME: '+0 x100',
    };
    // The backup is checked first, and may be what runs out of time on a slow machine.
    const { code, stderr } = await bogogate(['--data', data, 'restore', backup], { env });
    expect([code, stderr]).toEqual([1, expect.stringContaining('stop every process that has it open')]);
    await daemon.stop('SIGKILL');
    expect((await run(data, 'restore', backup)).stdout).not.toContain('damaged');
  });
});

async function expectHeldMailInReach(data, reason) {
  const [{ id }] = (await run(data, 'quarantine', 'list', '--json')).json();
  expect((await run(data, 'quarantine', 'show', id)).stdout).toContain('Number 900');
  const picky = await startRecorder({
    answer: (line) => (/^RCPT.*bob/.test(line) ? '450 later' : undefined),
  });
  const first = await bogogate(['--data', data, 'quarantine', 'release', id, '--upstream', picky.address]);
  expect(first.stderr).toMatch(reason);
  expect([first.stdout, picky.messages.map(({ to }) => to)]).toEqual([
    'Delivered to ann@example.test.\n',
    [['ann@example.test']],
  ]);

  const recorder = await startRecorder();
  await run(data, 'quarantine', 'release', id, '--upstream', recorder.address);
  expect(recorder.messages.map(({ to }) => to)).toEqual([['bob@example.test']]);
  expect((await run(data, 'quarantine', 'list', '--json')).json()).toEqual([]);
}

describe('held mail is listed, shown and released', () => {
  test.each([
    ['scrambled', (file) => harmLeaves(file, 'decisions', seeded(1)), /not stored.*is damaged/],
    ['truncated', (file) => truncateSync(file, 4 * PAGE), /not stored.*is truncated/],
    ['missing', rmSync, /not stored.*no store/],
  ])('with the store %s', async (_, harm, reason) => {
    const data = copyOf(holding);
    harm(storeFile(data));
    await expectHeldMailInReach(data, reason);
  });
});

describeWith(['unshare', 'nsenter', 'root'], 'on a disk of its own', () => {
  const removeFiles = (data, pattern) => {
    for (const name of readdirSync(data)) if (pattern.test(name)) rmSync(join(data, name));
  };

  test('that is full, held mail is released, and nobody gets it twice', async () => {
    const { data, fill } = await smallDisk(16);
    copyOf(holding, data);
    // A backup has no free pages to write in.
    copyFileSync(backup, storeFile(data));
    removeFiles(data, /reserve/);
    await run(data, 'status');
    fill();
    await expectHeldMailInReach(data, /not stored.*No space left/i);
  });

  test('that is full, a missing lock file is made from the reserve', async () => {
    const { data, fill } = await smallDisk(16);
    copyOf(holding, data);
    removeFiles(data, /lock/);
    fill();
    expect(await (await watched(data)).band()).toBe('Spam');
  });

  test.each([
    ['missing', () => {}],
    [
      'a hole',
      (lock) => {
        writeFileSync(lock, '');
        truncateSync(lock, 65_744);
        expect(statSync(lock).blocks).toBe(0);
      },
    ],
  ])(
    'that is full, with a lock file that is %s and no reserve, all say why until there is room',
    async (_, make) => {
      const { data, fill } = await smallDisk(16);
      copyOf(trained, data);
      removeFiles(data, /lock/);
      make(`${storeFile(data)}-lock`);
      const filler = fill();
      const { code, stderr } = await bogogate(['--data', data, 'classify', fileOf(mail())]);
      expect([code, stderr]).toEqual([1, expect.stringContaining('no space left')]);
      const site = await watched(data);
      await site.expectUnsure(/no space left/);
      rmSync(filler);
      await vi.waitUntil(async () => (await site.health()) === 200, PATIENCE);
      await site.expectWhole();
    },
  );

  test('that is read-only, health returns once it is writable', async () => {
    const { data, remount } = await smallDisk(16);
    copyOf(trained, data);
    remount('ro');
    const site = await watched(data);
    await site.expectUnsure(/read-only/i);
    remount('rw');
    await vi.waitUntil(async () => (await site.health()) === 200, PATIENCE);
    await site.expectWhole();
  });
});
