// The milter and the proxy under load, beside rspamd's milter and a bare smtp-sink.
import { chmodSync } from 'node:fs';
import { dirname } from 'node:path';
import { trainOurs } from './commands.ts';
import { asSent, type Corpus, deal, type Folders, layOut } from './corpora.ts';
import { load, milterSender, type Sender, smtpSender } from './load.ts';
import { BOGOGATE, heading, medians, row, type Server, scratch, startServer, timed } from './measure.ts';

const ROUNDS = 3;
const MESSAGES = 6000;
export const PORTS = { sink: 21340, smtp: 21341, milter: 21342 };
/** As rspamd's configuration must have them. */
const RSPAMD = { redis: 16379, milter: 21332, learn: 21334 };

interface Contender {
  name: string;
  send: Sender;
  servers: Server[];
}

export function startSink(): Promise<Server> {
  const user = process.getuid?.() === 0 ? ['-u', 'nobody'] : [];
  return startServer(['smtp-sink', ...user, '-m', '2000', `127.0.0.1:${PORTS.sink}`, '2000'], PORTS.sink);
}

export function startOurs(data: string, args: string[] = [], environment: string[] = []): Promise<Server> {
  const [smtp, upstream, milter] = [PORTS.smtp, PORTS.sink, PORTS.milter].map((port) => `127.0.0.1:${port}`);
  const listeners = ['--smtp', smtp, '--upstream', upstream, '--milter', milter];
  return startServer(
    ['env', ...environment, ...BOGOGATE, 'serve', '--data', data, ...listeners, ...args],
    PORTS.milter,
  );
}

async function startRspamd(configuration: string, training: Folders, messages: Buffer[]): Promise<Contender> {
  const folder = scratch();
  chmodSync(dirname(folder), 0o711);
  timed(['chown', '_rspamd', folder]);
  const redis = [
    'redis-server',
    '--port',
    `${RSPAMD.redis}`,
    '--bind',
    '127.0.0.1',
    '--save',
    '',
    '--dir',
    folder,
  ];
  const places = [`--var=DBDIR=${folder}`, `--var=RUNDIR=${folder}`];
  const rspamd = ['rspamd', '-f', '-u', '_rspamd', '-g', '_rspamd', '-c', configuration, ...places];
  const servers = [await startServer(redis, RSPAMD.redis), await startServer(rspamd, RSPAMD.learn)];
  for (const [label, path] of Object.entries(training)) {
    // It fails for each message that is too short to learn, which is no matter here.
    timed(['sh', '-c', `rspamc -h 127.0.0.1:${RSPAMD.learn} learn_${label} "$0" || true`, path]);
  }
  return { name: "rspamd's milter", send: await milterSender(RSPAMD.milter, messages), servers };
}

export async function benchDaemons(
  corpora: Corpus[],
  rspamdConfiguration: string | undefined,
): Promise<void> {
  heading('16 clients', 'server', 'messages/s', 'times rspamd', 'median, ms', 'p99, ms', 'memory, MB');
  for (const { name, files } of corpora) {
    const { train, test } = deal(files);
    const [training, data, messages] = [layOut(train), scratch(), test.map(asSent)];
    trainOurs(data, training);
    const [sink, ours] = [await startSink(), await startOurs(data)];
    const rspamd = rspamdConfiguration ? [await startRspamd(rspamdConfiguration, training, messages)] : [];
    const contenders: Contender[] = [
      ...rspamd,
      { name: 'bogogate, milter', send: await milterSender(PORTS.milter, messages), servers: [ours] },
      { name: 'bogogate, proxy to smtp-sink', send: smtpSender(PORTS.smtp, messages), servers: [ours] },
      { name: 'smtp-sink alone', send: smtpSender(PORTS.sink, messages), servers: [sink] },
    ];
    const loads = await medians(
      ROUNDS,
      contenders.map(
        ({ send }) =>
          () =>
            load(send, MESSAGES),
      ),
    );
    for (const [at, { perSecond, median, p99 }] of loads.entries()) {
      const memory = contenders[at].servers.reduce((sum, server) => sum + server.megabytes().all, 0);
      row(
        name,
        contenders[at].name,
        perSecond,
        rspamd[0] ? perSecond / loads[0].perSecond : '',
        median,
        p99,
        memory,
      );
    }
    for (const server of [...rspamd.flatMap(({ servers }) => servers.toReversed()), ours, sink])
      await server.stop();
  }
}
