// Ten times the usual: a large store, much big mail at once, and a long run with training going on.
import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { connect } from 'node:net';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { modelStamp } from '../../src/store/models.ts';
import { readStore } from '../../src/store/store.ts';
import { trainOurs } from './commands.ts';
import { asSent, type Corpus, deal, layOut } from './corpora.ts';
import { PORTS, startOurs, startSink } from './daemons.ts';
import { CLIENTS, load, milterSender, type Sender, smtpSender } from './load.ts';
import { BOGOGATE, folderMegabytes, heading, row, type Server, scratch, timed } from './measure.ts';

const SMALL_BYTES = 50_000;
const SOAK = { messages: 500_000, stages: 10, examples: 20_000, trainEvery: 10_000, trainEach: 50 };
const METRICS = '127.0.0.1:21343';

/** With the environment that the systemd unit sets. */
function startAsInstalled(data: string, ...args: string[]): Promise<Server> {
  const unit = readFileSync('systemd/bogogate.service', 'utf8');
  return startOurs(data, args, unit.match(/(?<=^Environment=).*/gm) ?? []);
}

function smallMail({ files }: Corpus): Buffer[] {
  return deal(files)
    .test.map(asSent)
    .filter((bytes) => bytes.length < SMALL_BYTES);
}

function trained({ files }: Corpus, count?: number): string {
  const data = scratch();
  trainOurs(data, layOut(deal(files).train, count));
  return data;
}

/** Watches a server's own memory. The function that it gives ends that, and gives the peak. */
function watchMemory(server: Server): () => number {
  let peak = server.megabytes().heap;
  const timer = setInterval(() => {
    peak = Math.max(peak, server.megabytes().heap);
  }, 200);
  return () => {
    clearInterval(timer);
    return peak;
  };
}

/** How long the daemon takes to fit after `label`, and its peak memory meanwhile. */
async function timeRefit(daemon: Server, data: string, label: () => void): Promise<number[]> {
  const store = readStore(data);
  const fittedAt = (): number | undefined => modelStamp(store, 'margin')?.time;
  const [before, started, peak] = [fittedAt(), performance.now(), watchMemory(daemon)];
  label();
  while (fittedAt() === before) await sleep(100);
  return [(performance.now() - started) / 1000, peak()];
}

export async function benchScale([corpus]: Corpus[]): Promise<void> {
  const messages = smallMail(corpus);
  const sink = await startSink();
  const rows: (string | number)[][] = [];
  for (const count of [20_000, 200_000]) {
    const [data, folders] = [scratch(), layOut(deal(corpus.files).train, count)];
    const limits = join(scratch(), 'bogogate.toml');
    writeFileSync(limits, `[ledger]\nmax_per_class = ${count}\n`);
    const ours = (...args: string[]): string[] => [...BOGOGATE, ...args, '--data', data, '--config', limits];
    const training = timed(ours('train', '--spam', folders.spam, '--ham', folders.ham));
    rmSync(dirname(folders.spam), { recursive: true });

    const daemon = await startAsInstalled(data, '--config', limits);
    // The first message waits for the check of the store.
    const first = await load(smtpSender(PORTS.smtp, messages), 1, 1);
    const idle = Array.from({ length: 1000 }, () => connect(PORTS.smtp, '127.0.0.1'));
    await Promise.all(idle.map((socket) => once(socket, 'data')));
    const peak = watchMemory(daemon);
    const { perSecond } = await load(smtpSender(PORTS.smtp, messages), 10_000);
    const memory = peak();
    for (const socket of idle) socket.destroy();
    const refit = await timeRefit(daemon, data, () =>
      timed(ours('bogofilter', '-s'), 'Subject: new\n\nA label.'),
    );
    await daemon.stop();

    const others = [
      ['status'],
      ['export'],
      ['backup', scratch()],
      ['forget', '--user', 'nobody'],
      ['rebuild'],
    ];
    const seconds = others.map((args) => timed(ours(...args)).seconds);
    const tokens = readStore(data).size('wordlist');
    rows.push([
      count,
      tokens,
      folderMegabytes(data),
      training.seconds,
      training.megabytes,
      first.seconds,
      perSecond,
      memory,
      ...refit,
      ...seconds,
    ]);
  }
  await sink.stop();

  heading('scale', 'usual', 'ten times');
  const names = [
    ...['examples', 'tokens', 'store, MB', 'train, s', 'train, MB with mapped files'],
    'the first message after a start, s',
    ...['proxy beside 1,000 open connections, messages/s', "the daemon's own memory then, MB"],
    ...["from a label to the daemon's refit, s", "the daemon's own memory then, MB"],
    ...['status, s', 'export, s', 'backup, s', 'forget --user, s', 'rebuild, s'],
  ];
  for (const [at, name] of names.entries()) row(name, ...rows.map((own) => own[at]));
}

export async function benchBigMail([corpus]: Corpus[]): Promise<void> {
  const line = `${Buffer.alloc(57, 'big').toString('base64')}\r\n`;
  const header =
    'From: a@far.test\r\nContent-Type: application/zip\r\nContent-Transfer-Encoding: base64\r\n\r\n';
  const big = Buffer.from(header + line.repeat(25_000_000 / line.length));
  const [sink, daemon] = [await startSink(), await startOurs(trained(corpus))];
  const small = smtpSender(PORTS.smtp, smallMail(corpus));
  await load(small, 1000);

  const peak = watchMemory(daemon);
  const flood = load(smtpSender(PORTS.smtp, [big]), 100, 100);
  const beside = await load(small, 10, 1);
  const { seconds } = await flood;
  heading(
    '100 messages of 25 MB at once, s',
    "the daemon's own memory, MB",
    'small mail beside them, median ms',
  );
  row(seconds, peak(), beside.median);
  await Promise.all([daemon.stop(), sink.stop()]);
}

async function acceptedSoFar(): Promise<number> {
  const metrics = await (await fetch(`http://${METRICS}/metrics`)).text();
  const counts = metrics.matchAll(/^bogogate_messages_total.*accepted="true"} (\d+)/gm);
  return [...counts].reduce((sum, [, count]) => sum + Number(count), 0);
}

/** Half of full load, by turns through proxy and milter, while training, expiry, refits and reloads go on. */
export async function benchSoak([corpus]: Corpus[]): Promise<void> {
  const [data, messages, limits] = [
    trained(corpus, SOAK.examples),
    smallMail(corpus),
    join(scratch(), 'bogogate.toml'),
  ];
  // Tight enough that each training expires as much as it adds.
  writeFileSync(limits, `[ledger]\nmax_per_class = ${readStore(data).state.examples.spam}\n`);
  const [sink, daemon] = [
    await startSink(),
    await startAsInstalled(data, '--config', limits, '--metrics', METRICS),
  ];
  const senders = [smtpSender(PORTS.smtp, messages), await milterSender(PORTS.milter, messages)];
  const send: Sender = (n) => senders[n % 2](n >> 1);
  await load(send, 5000);
  const rate = (await load(send, 10_000)).perSecond / 2;
  const before = await acceptedSoFar();

  const each = SOAK.messages / SOAK.stages;
  const lessons = Array.from({ length: Math.ceil(SOAK.messages / rate / (SOAK.trainEvery / 1000)) }, (_, n) =>
    layOut(deal(corpus.files).train, SOAK.trainEach, 1000 + n),
  );
  const training = setInterval(async () => {
    const { spam, ham } = lessons.pop() ?? {};
    if (!spam || !ham) return;
    // By turns the command fits, and leaves that to the daemon.
    const command =
      lessons.length % 2 ? ['train', '--spam', spam, '--ham', ham] : ['bogofilter', '-n', '-B', ham];
    const [node, ...args] = [...BOGOGATE, '--data', data, '--config', limits, ...command];
    await promisify(execFile)(node, args);
    process.kill(daemon.pid, 'SIGHUP');
  }, SOAK.trainEvery);

  heading(
    'soak, messages',
    'messages/s',
    'median, ms',
    'p99, ms',
    'own memory at its peak, MB',
    'descriptors',
    'store, MB',
  );
  for (let stage = 1; stage <= SOAK.stages; stage++) {
    const [started, peak] = [performance.now(), watchMemory(daemon)];
    const pace: Sender = async (n) => {
      const early = started + (1000 * n) / rate - performance.now();
      if (early > 0) await sleep(early);
    };
    const { perSecond, median, p99 } = await load(send, each, CLIENTS, pace);
    await sleep(100);
    const descriptors = readdirSync(`/proc/${daemon.pid}/fd`).length;
    row(stage * each, perSecond, median, p99, peak(), descriptors, folderMegabytes(data));
  }
  clearInterval(training);
  console.log(
    `\nAll ${SOAK.messages} were acknowledged; the daemon counts ${(await acceptedSoFar()) - before} as passed on.`,
  );
  await Promise.all([daemon.stop(), sink.stop()]);
}
