// The proxy in this process, between a raw client and a recorder, with a filter that only keeps the bytes.
import { networkInterfaces } from 'node:os';
import { pino } from 'pino';
import * as v from 'valibot';
import { onTestFinished } from 'vitest';
import { schema } from '../../src/config/schema.ts';
import { startProxy } from '../../src/smtp/proxy.ts';
import { startRecorder } from './recorder.ts';
import { freePort } from './scratch.ts';
import { dial } from './smtp-client.ts';

export const TAG = 'X-Bogosity: Unsure\r\n';
export const NOTE = 'Subject: note\r\n\r\nHello.\r\n';
export const hasIpv6 = Object.values(networkInterfaces()).some((list) =>
  list.some(({ address }) => address === '::1'),
);

function keepingFilter(decide) {
  const tasks = [];
  function open(envelope) {
    const seen = { envelope, chunks: [], outcomes: [] };
    tasks.push(seen);
    return {
      write: (chunk) => seen.chunks.push(chunk),
      async decide(unscored) {
        seen.unscored = unscored;
        return (await decide?.(seen)) ?? { action: 'tag', header: 'Unsure' };
      },
      tagged: () => seen.tagged ?? [Buffer.from(TAG), ...seen.chunks],
      close: (outcome) => seen.outcomes.push(outcome),
    };
  }
  return { tasks, open };
}

/**
 * `smtp` holds settings, `hop` the recorder's options, and `decide` may replace the decision to tag.
 * A concurrent test gives its context.
 */
export async function proxied({ smtp = {}, hop: hopOptions, decide } = {}, context = { onTestFinished }) {
  const hop = await startRecorder(hopOptions);
  const port = await freePort();
  const settings = {
    listen: `127.0.0.1:${port}`,
    upstream: hop.address,
    hostname: 'mx.example.test',
    ...smtp,
  };
  const configWith = (changes) => v.parse(schema, { smtp: { ...settings, ...changes } });
  const filter = keepingFilter(decide);
  const log = [];
  const logger = pino({}, { write: (line) => log.push(JSON.parse(line)) });
  const service = await startProxy({ config: configWith({}), filter, log: logger });
  const clients = [];
  context.onTestFinished(async () => {
    for (const client of clients) client.close();
    await hop.stop();
    await service.close();
  });

  async function connect(options) {
    clients.push(await dial(options?.address ?? settings.listen, options));
    return clients.at(-1);
  }

  /** A client that has said EHLO. */
  async function greeted(options) {
    const client = await connect(options);
    await client.play('S: 220\nC: EHLO client.example.org\nS: 250');
    return client;
  }

  /** A client that has been told 354. */
  async function inData(options) {
    const client = await greeted(options);
    await client.play(
      'C: MAIL FROM:<a@example.org>\nS: 250\nC: RCPT TO:<b@example.test>\nS: 250\nC: DATA\nS: 354',
    );
    return client;
  }

  const reload = (changes) => service.reload(configWith(changes));
  return {
    address: settings.listen,
    hop,
    tasks: filter.tasks,
    log,
    service,
    connect,
    greeted,
    inData,
    reload,
  };
}

/** An `answer` for the recorder, from replies by the start of the command. '' is the greeting. */
export function answering(replies) {
  return (line) => Object.entries(replies).find(([start]) => (start ? line.startsWith(start) : !line))?.[1];
}

/** A promise with its `open`, to hold a step back until the test is ready. */
export function gate() {
  let open = () => {};
  const opened = new Promise((resolve) => {
    open = resolve;
  });
  return { opened, open };
}
