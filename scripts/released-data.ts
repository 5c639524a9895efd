// Has a built release write a data folder, a backup and a cluster stream, and notes what that release says of
// them. test/system/store/released.test.ts opens the result in every later release. It needs nats-server and tar.
//
//   tsx scripts/released-data.ts RELEASE/dist/bogogate.js fixtures/format-N
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { jetstreamManager } from '@nats-io/jetstream';
import { connect } from '@nats-io/transport-node';
import { connectMilter } from '../test/support/milter-client.ts';
import { natsServers } from '../test/support/nats.ts';

const [bin, out] = process.argv.slice(2).map((path) => resolve(path));
const site = mkdtempSync(join(tmpdir(), 'site-'));
const data = join(site, 'data');
const env = { ...process.env, SUDO_USER: 'postmaster' };
const MILTER = '127.0.0.1:18895';

const WORDS = {
  spam: 'jackpot voucher refund crypto wallet bargain clearance winner payout miracle',
  ham: 'rehearsal minutes allotment rota invoice timetable agenda choir recipe library',
};

function message(label: keyof typeof WORDS, n: number): string {
  const words = WORDS[label].split(' ').filter((_, at) => (at + n) % 4 !== 0);
  const header = `Received: from far.example by mx.example.org\nFrom: ${label}@far.example\nSubject: ${words[0]} ${n}`;
  return `${header}\n\n${words.join(' ')}\nNumber ${n}.\n`;
}

function write(path: string, content: string): string {
  mkdirSync(join(site, path, '..'), { recursive: true });
  writeFileSync(join(site, path), content);
  return join(site, path);
}

function run(...args: string[]): string {
  return execFileSync(process.execPath, [bin, '--data', data, ...args], { env, encoding: 'utf8' });
}

function lines(...args: string[]): unknown[] {
  const text = run(...args, '--json').trim();
  return text.split('\n').map((line) => JSON.parse(line));
}

/** The postmaster's training, and that of two users who disagree on one message. */
function train(): void {
  for (const label of ['spam', 'ham'] as const) {
    for (let n = 0; n < 20; n++) write(`${label}/${n}.eml`, message(label, n));
    run('train', `--${label}`, join(site, label));
  }
  for (const [user, label, folder] of [
    ['ann', 'ham', '.Archive'],
    ['ben', 'spam', '.Junk'],
  ] as const) {
    for (const part of ['new', 'tmp'])
      mkdirSync(join(site, user, 'Maildir', folder, part), { recursive: true });
    write(`${user}/Maildir/${folder}/cur/1.own:2,S`, message(label, 30));
    write(`${user}/Maildir/${folder}/cur/2.disputed:2,S`, message('ham', 31));
    run('train', '--sync', '--user', user, `--${label}`, join(site, user, 'Maildir', folder));
  }
  run('import', write('old.txt', '.MSG_COUNT 3 4 20260101\nlottery 3 0 20260101\nseedlings 0 4 20260101\n'));
  run('forget', join(site, 'spam', '0.eml'));
}

/** Gives the stream's records, by subject. */
async function filterMail(): Promise<Record<string, string>> {
  let port = 18_200;
  const nats = await natsServers(site, async () => port++);
  await nats.start();
  const config = write(
    'bogogate.toml',
    '[cluster]\nhost = "mx1"\n[scoring]\nham_cutoff = 0.01\nspam_cutoff = 0.9\n',
  );
  const flags = ['--config', config, '--milter', MILTER, '--on-spam', 'quarantine', '--cluster', nats.url];
  const daemon = spawn(process.execPath, [bin, '--data', data, 'serve', ...flags], { env, stdio: 'ignore' });
  await sleep(5000);
  const client = await connectMilter(MILTER);
  const envelope = { from: 'sender@far.example', to: ['ann@example.org', 'ben@example.org'] };
  const unsure = 'From: kim@elsewhere.example\nSubject: A question\n\nWhere can bicycles be parked?\n';
  for (const text of [message('spam', 41), unsure])
    await client.send(text.replaceAll('\n', '\r\n'), envelope);
  await client.quit();
  await sleep(5000);
  daemon.kill();
  await once(daemon, 'exit');

  const connection = await connect({ servers: nats.url });
  const { streams } = await jetstreamManager(connection);
  const { state } = await streams.info('bogogate', { subjects_filter: '>' });
  const records: Record<string, string> = {};
  for (const subject of Object.keys(state.subjects ?? {})) {
    const record = await streams.getMessage('bogogate', { last_by_subj: subject });
    if (record) records[subject] = Buffer.from(record.data).toString('base64');
  }
  await connection.close();
  await nats.stop();
  return records;
}

train();
write('stream.json', JSON.stringify(await filterMail()));
run('backup', join(site, 'backup.mdb'));
const [{ examples, imports, sources }] = lines('status') as Record<string, unknown>[];
const said = {
  examples,
  imports,
  sources,
  queue: lines('queue', 'list'),
  held: lines('quarantine', 'list'),
  wordlist: run('export')
    .replace(/ \d{8}$/gm, '')
    .split('\n'),
};
write('forgotten.eml', message('spam', 0));
write('disputed.eml', message('ham', 31));
mkdirSync(out, { recursive: true });
writeFileSync(join(out, 'said.json'), `${JSON.stringify(said, null, 1)}\n`);
const packed = ['data', 'backup.mdb', 'stream.json', 'forgotten.eml', 'disputed.eml'];
execFileSync('tar', ['-czf', join(out, 'site.tar.gz'), '--owner=0', '--group=0', '-C', site, ...packed]);
rmSync(site, { recursive: true });
