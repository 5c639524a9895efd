import { execFileSync, spawnSync } from 'node:child_process';
import { lchownSync, readdirSync, renameSync, rmSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { loadConfig } from '../../../src/config/load.ts';
import { openStore } from '../../../src/store/store.ts';
import { openRegular } from '../../../src/training/folders/disk/safe-open.ts';
import { folderProblems } from '../../../src/training/folders/health.ts';
import { BIN, bogogate, configFile } from '../../support/bogogate.ts';
import { describeWith } from '../../support/needs.ts';
import { configurePostfix } from '../../support/postfix.ts';
import { scratch } from '../../support/scratch.ts';
import { delivery, labelsIn, makeMaildir, newSite } from './site.ts';

const ANN = 61001;
const FILTER = 61002;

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
    const problems = async () => (await bogogate(['status', '--json', '--config', file])).json()[0].folders;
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
    const { stderr } = await bogogate([
      'train',
      '--sync',
      '--data',
      site.data,
      '--config',
      configFile({ folders: site.globs }),
    ]);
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
  const shipped = (name) => fileURLToPath(new URL(`../../../systemd/bogogate-sync.${name}`, import.meta.url));

  test('gives systemd-analyze verify nothing to say', () => {
    const result = spawnSync('systemd-analyze', ['verify', shipped('service'), shipped('timer')], {
      encoding: 'utf8',
    });
    expect(result).toMatchObject({ status: 0, stdout: '', stderr: '' });
  });
});

describeWith(['postfix', 'root'], 'status and check', () => {
  test('name a folder that is not there, with the mend', async () => {
    const file = configFile({ data: scratch(), folders: { spam: ['/nonexistent/*/Junk'] } });
    for (const command of [['status'], ['check', '--postfix', (await configurePostfix()).config]]) {
      const { stdout } = await bogogate([...command, '--config', file]);
      expect(stdout).toMatch(/nonexistent.*no folder matches.*disk is mounted/s);
    }
  });
});
