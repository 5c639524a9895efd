// `npm start`: trains on part of the SpamAssassin corpus, puts the real daemon before a stand-in for
// Postfix, sends it mail that it has not seen, and stays up until it is interrupted.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, rmSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { createInterface } from 'node:readline';
import { SMTPServer } from 'smtp-server';
import { printTable, shortened } from '../src/cli/output.ts';
import { fieldValue, type Label } from '../src/message/example.ts';
import { readMessage } from '../src/message/reader.ts';
import { deliver } from '../src/smtp/deliver.ts';
import { type CorpusFile, spamAssassinCorpus } from './corpus.ts';

const DATA = '.demo';
const HOST = '127.0.0.1';
const COMMAND = ['dist/bogogate.js', '--data', DATA];
const BANDS = ['Spam', 'Unsure', 'Ham'];
const SAMPLES_PER_BAND = 4;

interface Delivered {
  band: string;
  spamicity: string;
  subject: string;
}

function bogogate(...args: string[]): void {
  execFileSync(process.execPath, [...COMMAND, ...args], { stdio: 'inherit' });
}

/** The wanted port if it is free, or else any. */
async function freePort(wanted: number): Promise<number> {
  const server = createServer().listen(wanted, HOST);
  try {
    await once(server, 'listening');
    return (server.address() as AddressInfo).port;
  } catch (error) {
    if (wanted === 0) throw error;
    return freePort(0);
  } finally {
    await once(server.close(), 'close');
  }
}

/** Accepts everything, and notes the verdict that each message arrives with. */
async function startStandIn(delivered: Delivered[]): Promise<number> {
  const server = new SMTPServer({
    disabledCommands: ['AUTH', 'STARTTLS'],
    disableReverseLookup: true,
    async onData(stream, _session, done) {
      const { example } = readMessage(Buffer.concat(await stream.toArray()));
      const [, band, spamicity] = /^(\w+).*spamicity=([\d.]+)/.exec(fieldValue(example, 'x-bogosity')) ?? [];
      delivered.push({ band, spamicity, subject: fieldValue(example, 'subject') });
      done();
    },
  });
  const port = await freePort(0);
  await new Promise<void>((listening) => server.on('error', () => {}).listen(port, HOST, listening));
  return port;
}

/** Resolves once it is ready. The demo ends when the daemon does, and the other way round. */
function startDaemon(args: string[]): Promise<void> {
  const daemon = spawn(process.execPath, [...COMMAND, 'serve', ...args], {
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  daemon.on('exit', (code) => process.exit(code ?? 0));
  process.on('exit', () => daemon.kill());
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => daemon.kill());
  return new Promise((ready) => {
    createInterface({ input: daemon.stdout }).on('line', (line) => {
      const { level, msg } = JSON.parse(line);
      if (msg === 'ready') ready();
      else if (level !== 'info') console.error(msg);
    });
  });
}

async function send(port: number, files: CorpusFile[]): Promise<void> {
  const envelope = { from: 'demo@example.org', to: ['you@example.com'] };
  const settings = { upstream_timeout_seconds: 90, dns_servers: [] };
  // The stand-in waits before it greets, so they go side by side.
  const sender = async (): Promise<void> => {
    for (let file = files.pop(); file; file = files.pop()) {
      const bytes = readFileSync(file.path);
      const message =
        bytes.toString('latin1', 0, 5) === 'From ' ? bytes.subarray(bytes.indexOf('\n') + 1) : bytes;
      const { refused } = await deliver({ host: HOST, port }, envelope, [message], settings);
      if (refused.length > 0) throw new Error(`${file.path} was refused: ${refused[0].reply}`);
    }
  };
  await Promise.all(Array.from({ length: 20 }, sender));
}

const corpus = spamAssassinCorpus();
const share = (label: Label, every: number, from: number): CorpusFile[] =>
  corpus.filter((file) => file.label === label).filter((_, at) => at % every === from);
const paths = (files: CorpusFile[]): string[] => files.map((file) => file.path);

console.log('Training on a tenth of the SpamAssassin corpus.');
rmSync(DATA, { recursive: true, force: true });
bogogate(
  'train',
  '--source',
  'demo',
  '--spam',
  ...paths(share('spam', 10, 0)),
  '--ham',
  ...paths(share('ham', 10, 0)),
);

const delivered: Delivered[] = [];
const upstream = await startStandIn(delivered);
const [smtp, web] = [await freePort(2525), await freePort(8025)];
await startDaemon([
  '--smtp',
  `${HOST}:${smtp}`,
  '--upstream',
  `${HOST}:${upstream}`,
  '--web',
  `${HOST}:${web}`,
]);

console.log(`\nSending another tenth through the proxy on ${HOST}:${smtp}.\n`);
const totals = [['Sent', ...BANDS.map((band) => `as ${band}`)]];
for (const label of ['spam', 'ham'] as const) {
  const first = delivered.length;
  await send(smtp, share(label, 10, 5));
  const arrived = delivered.slice(first);
  totals.push([
    `${arrived.length} ${label}`,
    ...BANDS.map((band) => `${arrived.filter((one) => one.band === band).length}`),
  ]);
}
const samples = BANDS.flatMap((band) =>
  delivered.filter((one) => one.band === band).slice(0, SAMPLES_PER_BAND),
);
printTable([
  ['X-Bogosity', 'Spamicity', 'Subject'],
  ...samples.map(({ band, spamicity, subject }) => [band, spamicity, shortened(subject, 60)]),
]);
console.log();
printTable(totals);

console.log(`
The daemon stays up until you press Ctrl-C. The Unsure mail was delivered, and a copy waits for review:

  node ${COMMAND.join(' ')} queue list
  node ${COMMAND.join(' ')} review

or in your browser:
`);
bogogate('link');
