// Hosts for the cluster's tests: built daemons, each with a next hop and a data folder of its own.
import { createHash, randomUUID } from 'node:crypto';
import { inflateRawSync } from 'node:zlib';
import { jetstreamManager } from '@nats-io/jetstream';
import { connect } from '@nats-io/transport-node';
import { afterAll, expect, onTestFinished, vi } from 'vitest';
import { hostLags } from '../../../src/cluster/lag.ts';
import { readMessage } from '../../../src/message/reader.ts';
import { labelOf, NO_ENTRY } from '../../../src/store/entry.ts';
import { ledgerEntries } from '../../../src/store/ledger.ts';
import { queueItems } from '../../../src/store/queue.ts';
import { openStore } from '../../../src/store/store.ts';
import { wordlistRows } from '../../../src/store/wordlist.ts';
import { labelMessages } from '../../../src/training/label.ts';
import { serve } from '../../support/bogogate.ts';
import { run } from '../../support/mail.ts';
import { natsServers } from '../../support/nats.ts';
import { startRecorder } from '../../support/recorder.ts';
import { freePort, scratch } from '../../support/scratch.ts';
import { sendMail } from '../../support/smtp-client.ts';

const servers = [];
afterAll(() => Promise.all(servers.map((nats) => nats.stop())));

export const eventually = (check) => vi.waitFor(check, { timeout: 90_000, interval: 100 });

export const readingOf = (message) => readMessage(Buffer.from(message));

export async function natsFor(options) {
  servers.push(await natsServers(scratch(), freePort, options));
  return servers.at(-1);
}

export async function startNats(options) {
  const nats = await natsFor(options);
  await nats.start();
  return nats;
}

/** Runs `use` with JetStream's API, as an administrator would. */
export async function administer(url, use) {
  const connection = await connect({ servers: url.split(',') });
  try {
    return await use(await jetstreamManager(connection));
  } finally {
    await connection.close();
  }
}

/** Every record in the stream, by subject, as text. */
export function streamText(url, stream = 'bogogate') {
  return administer(url, async (api) => {
    const { state } = await api.streams.info(stream, { subjects_filter: '>' });
    const found = {};
    for (const subject of Object.keys(state.subjects ?? {})) {
      const record = await api.streams.getMessage(stream, { last_by_subj: subject });
      if (record) found[subject] = subject.includes('.part.') ? '' : inflateRawSync(record.data).toString();
    }
    return found;
  });
}

/** A host whose daemon is not yet started. */
export async function hostFor(name, url, { data = scratch(), config = {}, hop: hopOptions } = {}) {
  const hop = await startRecorder(hopOptions);
  const address = `127.0.0.1:${await freePort()}`;
  const store = openStore(data);
  const host = {
    name,
    data,
    hop,
    daemon: undefined,
    get store() {
      store.refresh();
      return store;
    },
    async start(args = ['--cluster', url]) {
      const settings = {
        ...config,
        cluster: { host: name, ...config.cluster },
        quarantine: { release: hop.address },
      };
      host.daemon = await serve(['--smtp', address, '--upstream', hop.address, ...args], {
        data,
        config: settings,
      });
      return host;
    },
    stop: (signal) => host.daemon.stop(signal),
    run: (...args) => run(data, ...args),
    send: (message, envelope) => sendMail(address, message, envelope),
    /** Sends the message through the daemon, and gives the header that it came out with. */
    async verdict(message) {
      expect(await host.send(message)).toMatch(/^250/);
      return /^X-Bogosity: (.*)/.exec(hop.messages.at(-1).data.toString())[1];
    },
    /** As a command would, without the wait for one to start. */
    label: (messages, label, user = name) =>
      labelMessages(store, messages.map(readingOf), label, { source: 'review', user }),
    labelOf: (message) => labelOf(host.store.tables.ledger.get(readingOf(message).fingerprint) ?? NO_ENTRY),
    queued: () => [...queueItems(host.store)].map(({ subject }) => subject).sort(),
    lags: () => hostLags(host.store),
  };
  return host;
}

/** Makes hosts that share a new stream, and stops them when the test ends. */
export function siteOn({ url }) {
  const stream = `test-${randomUUID().slice(0, 8)}`;
  const hosts = [];
  onTestFinished(() => Promise.all(hosts.map(({ daemon }) => daemon?.stop('SIGKILL'))));
  async function host(name, { config = {}, ...options } = {}) {
    const made = await hostFor(name, url, {
      ...options,
      config: { ...config, cluster: { ...config.cluster, stream } },
    });
    hosts.push(made);
    return made;
  }
  return {
    stream,
    host,
    start: async (...args) => (await host(...args)).start(),
    text: () => streamText(url, stream),
  };
}

export function trainingOf(store) {
  const ledger = [...ledgerEntries(store)].map(([fingerprint, entry]) => [
    fingerprint,
    entry.decisions.map(({ source, user, time, label }) => [source, user, time, label]),
    entry.clearedAt,
    entry.storedAt,
    entry.repeats?.count,
  ]);
  const digest = (value) => createHash('sha1').update(JSON.stringify(value)).digest('hex');
  const { totals, examples } = store.state;
  return { totals, examples, ledger: digest(ledger), wordlist: digest([...wordlistRows(store)]) };
}

/** Waits until the hosts have nothing to send or to read, and the same training. */
export function inStep(...hosts) {
  return eventually(() => {
    for (const host of hosts) {
      expect(host.lags()[0]).toMatchObject({ host: host.name, lagSeconds: 0, fault: undefined });
      expect(trainingOf(host.store)).toEqual(trainingOf(hosts[0].store));
    }
  });
}
