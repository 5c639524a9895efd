// Three daemons on three NATS servers, all on this machine: how long a new host takes to catch up, how
// soon a label is in use on the other hosts, and what mail notices of it. Needs nats-server.
// Usage: npm run bench:cluster [-- EXAMPLES]
import { execFileSync } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { spamAssassinCorpus } from '../scripts/corpus.ts';
import { hostLags } from '../src/cluster/lag.ts';
import { checkSettings } from '../src/config/parse.ts';
import { readMessage } from '../src/message/reader.ts';
import { openStore, type Store } from '../src/store/store.ts';
import { labelMessages } from '../src/training/label.ts';
import { isFitDue } from '../src/training/model.ts';
import { connectMilter, messageFrames } from '../test/support/milter-client.ts';
import { natsServers } from '../test/support/nats.ts';
import { trainOurs } from './speed/commands.ts';
import { asSent, copyOf, layOut } from './speed/corpora.ts';
import { milterSender } from './speed/load.ts';
import { BOGOGATE, heading, quantile, row, type Server, scratch, startServer } from './speed/measure.ts';

const EXAMPLES = Number(process.argv[2] ?? 50_000);
const LABELS = 50;
const QUIET_MS = 5000;

interface Host {
  store: Store;
  port: number;
  daemon: Server;
}

let lastPort = 21_400;
const corpus = spamAssassinCorpus();
const traffic = corpus.filter((_, at) => at % 12 === 0).map(asSent);
const nats = await natsServers(scratch(), () => ++lastPort, { size: 3 });

async function until(condition: () => boolean | Promise<boolean>): Promise<void> {
  while (!(await condition())) await sleep(10);
}

async function seconds(work: () => Promise<unknown>): Promise<number> {
  const started = performance.now();
  await work();
  return (performance.now() - started) / 1000;
}

async function startHost(data = scratch()): Promise<Host> {
  const port = ++lastPort;
  const flags = ['--data', data, '--milter', `127.0.0.1:${port}`, '--cluster', nats.url];
  const daemon = await startServer([...BOGOGATE, 'serve', ...flags], port);
  return { store: openStore(data), port, daemon };
}

const isInStep = ({ store }: Host): boolean => hostLags(store)[0]?.lagSeconds === 0;

/** The milliseconds that each message takes through a host's milter, at 20 a second, while `work` lasts. */
async function mailDuring({ port }: Host, work: Promise<unknown>): Promise<number[]> {
  const send = await milterSender(port, traffic);
  const times: number[] = [];
  const ended = work.then(() => true);
  do times.push(1000 * (await seconds(() => send(times.length))));
  while (!(await Promise.race([ended, sleep(50, false)])));
  return times;
}

async function givesBandOfLabel({ port }: Host, message: Buffer): Promise<boolean> {
  const client = await connectMilter(`127.0.0.1:${port}`);
  await client.steps(messageFrames(message, client.options));
  const ending = await client.end();
  await client.quit();
  return JSON.stringify(ending).includes('Spam, tests=bogofilter, spamicity=1.000000');
}

/** From a label on one host until both others give that message its band. It is good mail, labelled spam. */
async function labelTimes(hosts: Host[]): Promise<number[]> {
  const times: number[] = [];
  for (let n = 0; n < LABELS; n++) {
    const message = copyOf(traffic[n], 1000, n);
    const reading = readMessage(message);
    // At no fixed point of the daemons' own rhythm.
    await sleep(200 + 7 * n);
    const spread = async (): Promise<void> => {
      labelMessages(hosts[n % hosts.length].store, [reading], 'spam', { source: 'review', user: '' });
      for (const host of hosts) await until(() => givesBandOfLabel(host, message));
    };
    times.push(1000 * (await seconds(spread)));
  }
  return times;
}

try {
  const data = scratch();
  const trained = trainOurs(data, layOut(corpus, EXAMPLES, 1));
  await nats.start();
  const first = await startHost(data);
  const examples = first.store.size('examples');
  await until(() => hostLags(first.store)[0]?.isInTouch);
  const sent = await seconds(() => until(() => isInStep(first)));

  const { scoring } = checkSettings({}, 'the defaults');
  const isFitted = ({ store }: Host): boolean => !isFitDue(store, scoring);
  const hasAll = ({ store }: Host): boolean => store.size('examples') === examples;
  const hosts = [first];
  const caughtUp = await seconds(async () => {
    hosts.push(await startHost());
    await until(() => hasAll(hosts[1]));
  });
  const memory = hosts[1].daemon.megabytes().heap;
  const fitted = caughtUp + (await seconds(() => until(() => isFitted(hosts[1]))));

  heading(`${examples.toLocaleString('en')} examples`, 'seconds');
  row('`train` on the first host, with its fit', trained.seconds);
  row('the first host sends them', sent);
  row('a new host has them, from its start', caughtUp);
  row('and has fitted its model', fitted);
  const streamMegabytes = Number.parseInt(
    execFileSync('du', ['-sm', nats.nodes[0].store], { encoding: 'utf8' }),
    10,
  );
  console.log(
    `\nThe new host used ${Math.round(memory)} MB, and each NATS server ${streamMegabytes} MB of disk.`,
  );

  const third = await startHost();
  hosts.push(third);
  const whileCatchingUp = await mailDuring(
    third,
    until(() => hasAll(third)),
  );
  await until(() => hosts.every((host) => isInStep(host) && isFitted(host)));
  const whileInStep = await mailDuring(third, sleep(QUIET_MS));
  const labels = await labelTimes(hosts);
  await until(() => hosts.every(isFitted));
  await nats.stop();
  const whileDown = await mailDuring(third, sleep(QUIET_MS));

  heading('milliseconds', 'count', 'median', 'longest');
  for (const [what, times] of Object.entries({
    'a label is in use on all three hosts': labels,
    'a message, in step': whileInStep,
    'a message, while its host catches up': whileCatchingUp,
    'a message, with NATS down': whileDown,
  })) {
    row(what, times.length, quantile(times, 0.5), Math.max(...times));
  }
  await Promise.all(hosts.map(({ daemon }) => daemon.stop()));
} finally {
  await nats.stop();
}
