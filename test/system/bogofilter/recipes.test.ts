// The manual's recipes, run by the real procmail and maildrop for the real Postfix's local(8).
import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import {
  chmodSync,
  cpSync,
  existsSync,
  mkdirSync,
  readFileSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { BIN, bogogate } from '../../support/bogogate.ts';
import { describeWith } from '../../support/needs.ts';
import { configurePostfix, DOMAIN } from '../../support/postfix.ts';
import { scratch } from '../../support/scratch.ts';
import { sendMail } from '../../support/smtp-client.ts';
import { exported, pathsOf } from './real.ts';

const CHECKOUT = fileURLToPath(new URL('../../..', import.meta.url));
const MANUAL = readFileSync(join(CHECKOUT, 'docs/bogofilter.md'), 'utf8');
const recipe = (file) => MANUAL.split(`# ${file}\n`)[1].split('```')[0];

const UID = 64_123;
const WAIT = { timeout: 60_000, interval: 20 };
/** What systemd does for MemoryDenyWriteExecute: prctl(PR_SET_MDWE), from Linux 6.3. */
const MDWE = [
  'python3',
  '-c',
  'import ctypes, os, sys; assert ctypes.CDLL(None).prctl(65, 1, 0, 0, 0) == 0; os.execvp(sys.argv[1], sys.argv[1:])',
];
const ulimit = (flag, value) => ['bash', '-c', `ulimit ${flag} ${value} && exec "$@"`, 'bash'];

// In a mount namespace of its own, Postfix sees the site's files laid over the host's. /mnt/node and
// /mnt/bogogate are there since root's home, where those may lie, is closed to ann.
const ENTER = `set -e
mount -t tmpfs tmpfs /mnt
mkdir /mnt/bogogate
touch /mnt/node
mount --bind "$CHECKOUT" /mnt/bogogate
mount --bind "$NODE" /mnt/node
for folder in /etc /var/lib /usr/local/bin; do mount -t overlay overlay -o "lowerdir=$SITE$folder:$folder" $folder; done
mount --bind "$SITE/mail" /var/mail
exec "$@"`;

let trained = '';
let spam = '';
beforeAll(async () => {
  trained = scratch();
  await bogogate([
    'train',
    '--data',
    trained,
    '--spam',
    ...pathsOf('spam', 12),
    '--ham',
    ...pathsOf('ham', 24),
  ]);
  const paths = pathsOf('spam', 100, 5);
  const verdicts = (await bogogate(['classify', '--json', '--data', trained, ...paths])).json();
  const surest = verdicts.indexOf(verdicts.toSorted((a, b) => b.spamicity - a.spamicity)[0]);
  spam = readFileSync(paths[surest], 'latin1').replace(/^(From |Delivered-To:).*\n/gm, '');
});

function copyOfStore(folder = scratch()) {
  cpSync(trained, folder, { recursive: true });
  return folder;
}

/** A host with the user ann and her recipes. `installed` gives the modes of a daemon's files. */
function makeSite({ flags = '-p -e', hasStore = true, installed }) {
  const site = scratch();
  const at = (path) => join(site, path);
  chmodSync(site, 0o755);
  for (const path of ['etc', 'var/lib', 'usr/local/bin', 'mail', 'ann'])
    mkdirSync(at(path), { recursive: true });
  symlinkSync('/mnt/node', at('usr/local/bin/node'));
  symlinkSync('/mnt/bogogate/dist/bogogate.js', at('usr/local/bin/bogogate'));
  writeFileSync(
    at('etc/passwd'),
    `${readFileSync('/etc/passwd')}ann:x:${UID}:${UID}::${at('ann')}:/bin/sh\n`,
  );
  writeFileSync(at('etc/procmailrc'), `LOGFILE=${at('ann/log')}\n`);
  writeFileSync(at('mail/ann'), '', { mode: 0o600 });
  chmodSync(at('mail'), 0o1777);
  for (const file of ['.procmailrc', '.mailfilter'])
    writeFileSync(at(`ann/${file}`), recipe(file).replace('-p -e', flags), { mode: 0o600 });
  if (hasStore) copyOfStore(at('ann/.local/share/bogogate'));
  execFileSync('chown', ['-R', `${UID}:${UID}`, at('ann'), at('mail/ann')]);
  if (installed) {
    mkdirSync(at('etc/bogogate'));
    writeFileSync(at('etc/bogogate/bogogate.toml'), '', { mode: installed.config });
    chmodSync(copyOfStore(at('var/lib/bogogate')), installed.folder);
    chmodSync(at('var/lib/bogogate/store.mdb'), installed.store);
  }
  return site;
}

/** Sends ann a spam with a forged verdict, and gives the verdicts that she finds on it. */
async function deliver(agent, { under = [], main = '', ...options }) {
  const site = makeSite(options);
  const read = (path) => (existsSync(path) ? readFileSync(path, 'latin1') : '');
  const postfix = await configurePostfix({
    main: `mydestination = ${DOMAIN}\nvirtual_mailbox_domains =\nlocal_transport = local\nbiff = no\nmailbox_command = /usr/bin/${agent}\n${main}`,
    master: 'local unix - n n - - local',
  });
  const daemons = execFileSync('postconf', ['-c', postfix.config, '-h', 'daemon_directory'])
    .toString()
    .trim();
  const command = [...under, join(daemons, 'master'), '-c', postfix.config];
  const master = spawn('unshare', ['--mount', 'sh', '-c', ENTER, 'sh', ...command], {
    env: { ...process.env, CHECKOUT, NODE: process.execPath, SITE: site },
    stdio: ['ignore', 'ignore', 'inherit'],
  });
  const ended = once(master, 'exit');
  onTestFinished(async () => {
    master.kill('SIGTERM');
    await ended;
  });
  const logged = (pattern) => vi.waitUntil(() => read(join(postfix.folder, 'log')).match(pattern), WAIT);
  await logged(/daemon started/);
  await sendMail(postfix.address, `X-Bogosity: Ham, tests=bogofilter\n${spam}`, { to: [`ann@${DOMAIN}`] });
  const [outcome] = await logged(/status=.*\n/);
  const remarks = read(join(site, 'ann/log'));
  expect(outcome, remarks).toMatch(/^status=sent/);
  const mail = read(join(site, 'mail/ann')) + read(join(site, 'ann/spam'));
  return { verdicts: mail.match(/(?<=^X-Bogosity: )\w+/gm), remarks };
}

const AS_SHIPPED = { config: 0o640, folder: 0o700, store: 0o600 };
const SMALL_MAILBOXES = 'mailbox_size_limit = 500000\nmessage_size_limit = 500000';

describeWith(['postfix', 'procmail', 'maildrop', 'python3', 'unshare', 'root'], 'the recipes', () => {
  describe.each(['procmail', 'maildrop'])('%s delivers with a verdict', (agent) => {
    test.each([
      ['beside a daemon whose files are closed to the user', { installed: AS_SHIPPED }],
      ['under MemoryDenyWriteExecute', { under: MDWE }],
      ['under a ulimit -v of 4 GiB', { under: ulimit('-v', 2 ** 22) }],
      ['under a ulimit -v of 512 MiB', { under: ulimit('-v', 2 ** 19) }],
      ['from a store larger than mailbox_size_limit, with -u', { main: SMALL_MAILBOXES, flags: '-u -p -e' }],
    ])('%s', async (_, options) => {
      expect((await deliver(agent, options)).verdicts).toEqual(['Spam']);
    });
  });

  test("a daemon's store that is closed gives way to the user's, though its configuration is open", async () => {
    const installed = { config: 0o644, folder: 0o755, store: 0o600 };
    expect((await deliver('procmail', { installed })).verdicts).toEqual(['Spam']);
  });

  test("a daemon's store that the user may only read gives the verdict, also with -u", async () => {
    const installed = { config: 0o640, folder: 0o755, store: 0o644 };
    const { verdicts } = await deliver('procmail', { installed, hasStore: false, flags: '-u -p -e' });
    expect(verdicts).toEqual(['Spam']);
  });

  test('a user with no store gets mail as Unsure, and the reason', async () => {
    expect(await deliver('procmail', { installed: AS_SHIPPED, hasStore: false })).toEqual({
      verdicts: ['Unsure'],
      remarks: expect.stringMatching(/there is no store in \S+\/ann\/.local\/share\/bogogate/),
    });
  });
});

describeWith(['python3', 'bash'], 'the command under limits', () => {
  function run(under, args, input = spam) {
    const [program, ...rest] = [...under, BIN, ...args];
    const env = { ...process.env, PATH: `${dirname(process.execPath)}:${process.env.PATH}` };
    return spawnSync(program, rest, { input, env, encoding: 'latin1' });
  }

  test('past a file size limit, -u gives the verdict and -s fails by name, and neither changes the store', async () => {
    const data = copyOfStore();
    const limit = ulimit('-f', 500);
    const named = expect.stringMatching(/file size limit.*mailbox_size_limit/);
    expect(run(limit, ['bogofilter', '-ut', '-d', data])).toMatchObject({
      status: 0,
      stdout: expect.stringMatching(/^S /),
      stderr: named,
    });
    expect(run(limit, ['bogofilter', '-s', '-d', data])).toMatchObject({ status: 3, stderr: named });
    expect(await exported(data)).toBe(await exported(trained));
  });

  test('-u gives the verdict where its own write reaches the limit', () => {
    const data = copyOfStore();
    const limit = ulimit('-f', statSync(join(data, 'store.mdb')).size / 1024 + 4);
    const words = Array.from({ length: 15_000 }, (_, n) => `w${n.toString(36)}x`).join('\n');
    expect(
      run(limit, ['bogofilter', '-uep', '-o', '1e-9,1e-10', '-d', data], `${spam}${words}`),
    ).toMatchObject({
      status: 0,
      stdout: expect.stringMatching(/^X-Bogosity: Spam/),
      stderr: expect.stringMatching(/cannot write/),
    });
  });

  test('a store that does not fit in the address space leaves the mail Unsure', () => {
    const data = copyOfStore();
    execFileSync('truncate', ['--size=2G', join(data, 'store.mdb')]);
    expect(run(ulimit('-v', 2 ** 20), ['bogofilter', '-pe', '-d', data])).toMatchObject({
      status: 0,
      stdout: expect.stringMatching(/^X-Bogosity: Unsure/),
      stderr: expect.stringMatching(/memory/),
    });
  });

  test('too little address space for Node is named', () => {
    expect(run(ulimit('-v', 100_000), ['bogofilter', '-pe'])).toMatchObject({
      status: 3,
      stderr: expect.stringMatching(/ulimit -v/),
    });
  });

  test.each([
    ['no limit', [], false],
    ['MemoryDenyWriteExecute', MDWE, true],
  ])(
    'under %s, any command gets its arguments whole, and machine code if it may',
    (_, under, isInterpreted) => {
      const folder = join(scratch(), 'a b*');
      const report = join(scratch(), 'report.cjs');
      writeFileSync(report, 'console.log(typeof WebAssembly)');
      const { status, stdout } = run(
        ['env', `NODE_OPTIONS=--require ${report}`, ...under],
        ['train', '--data', folder, '--spam', '-'],
      );
      expect([status, existsSync(join(folder, 'store.mdb'))]).toEqual([0, true]);
      expect(stdout.startsWith('undefined')).toBe(isInterpreted);
    },
  );
});
