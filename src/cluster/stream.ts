// One connection to NATS, and the stream on it. The stream keeps only the last record of each subject, so
// a record takes the place of the one before it, text and all. Nothing is tried twice here: after any
// failure the caller closes this and opens another.
import { subscribe, unsubscribe } from 'node:diagnostics_channel';
import type { Socket } from 'node:net';
import {
  JetStreamApiError,
  type JetStreamClient,
  type JetStreamManager,
  jetstreamManager,
  type StreamInfo,
} from '@nats-io/jetstream';
import { connect, type NatsConnection, RequestError } from '@nats-io/transport-node';
import type { Config } from '../config/schema.ts';
import { reasonOf } from '../errors.ts';
import { MINUTE, SECOND } from '../time.ts';
import type { Server } from './access.ts';

export interface Delivered {
  /** Without the stream's own prefix. */
  subject: string;
  /** Its sequence number. */
  place: number;
  /** When NATS took it, by that server's clock. */
  time: number;
  bytes: Uint8Array;
}

const TIMEOUT = 5 * SECOND;
const CONNECTION = {
  name: 'bogogate',
  timeout: TIMEOUT,
  reconnect: false,
  ignoreClusterUpdates: true,
  noAsyncTraces: true,
};
/** NATS's default limit, which the largest example fits. */
const LEAST_PAYLOAD = 2 ** 20;
/** The codes of nats-server's errors.json. */
const NO_STREAM = 10059;
const NO_SUCH_RECORD = [10037, 10043, 10057];
const SIGNS_OF_LOSS = ['heartbeats_missed', 'consumer_deleted', 'no_responders'];

function hasCode(error: unknown, ...codes: number[]): boolean {
  return error instanceof JetStreamApiError && codes.includes(error.code);
}

/** The library's messages are terse, so this adds the mend where one is known. */
export function explained(error: unknown): string {
  const reason = reasonOf(error).trim();
  const mends: [RegExp, string][] = [
    [
      /authorization|authentication/i,
      'check cluster.user and cluster.password_file, or cluster.credentials_file',
    ],
    [/permissions/i, 'allow this NATS user the subjects under cluster.stream, $JS.API.> and _INBOX.>'],
    [/alert.*(certificate|unknown ca)/i, 'the server refuses this host: check cluster.tls_cert'],
    [/certificate/i, 'check cluster.tls_ca, and that the URL has a name that the certificate has'],
    [/'tls'/i, 'turn TLS on in nats-server'],
    [/jetstream (is )?not enabled/i, 'start nats-server with -js, or wait for its cluster to have a leader'],
    [
      /insufficient|no suitable peers|replicas/i,
      'start every NATS server, give them room, or set cluster.replicas',
    ],
  ];
  const mend = mends.find(([sign]) => sign.test(reason))?.[1];
  return mend ? `${reason}; ${mend}` : reason;
}

export class SharedStream {
  private readonly connection: NatsConnection;
  private readonly api: JetStreamManager;
  private readonly client: JetStreamClient;
  private readonly name: string;
  private readonly prefix: string;

  private constructor(connection: NatsConnection, api: JetStreamManager, name: string) {
    this.connection = connection;
    this.api = api;
    this.client = api.jetstream();
    this.name = name;
    this.prefix = `${name}.v1.`;
  }

  static async connect({ options }: Server, name: string): Promise<SharedStream> {
    // The library leaves its socket open when a server accepts and never greets, so each try would leak one.
    const sockets: Socket[] = [];
    const note = (message: unknown): unknown => sockets.push((message as { socket: Socket }).socket);
    subscribe('net.client.socket', note);
    try {
      const connection = await connect({ ...options, ...CONNECTION });
      const api = await jetstreamManager(connection, { timeout: TIMEOUT, checkAPI: false });
      return new SharedStream(connection, api, name);
    } catch (error) {
      for (const socket of sockets) socket.destroy();
      throw error;
    } finally {
      unsubscribe('net.client.socket', note);
    }
  }

  private async findOrMake({ replicas }: Config['cluster']): Promise<StreamInfo> {
    try {
      return await this.api.streams.info(this.name);
    } catch (error) {
      if (!hasCode(error, NO_STREAM)) throw error;
      return this.api.streams.add({
        name: this.name,
        subjects: [`${this.prefix}>`],
        max_msgs_per_subject: 1,
        num_replicas: replicas ?? (this.connection.info?.cluster ? 3 : 1),
      });
    }
  }

  /** Makes the stream if there is none. Gives its last place. */
  async open(settings: Config['cluster']): Promise<number> {
    if ((this.connection.info?.max_payload ?? 0) < LEAST_PAYLOAD)
      throw new Error("the server's max_payload is too small; set it to 1MB or more");
    const { config, state } = await this.findOrMake(settings);
    const keepsAll = config.retention === 'limits' && config.max_age <= 0 && config.max_msgs <= 0;
    const refusesWhenFull = config.max_bytes <= 0 || config.discard === 'new';
    const isOurs = config.subjects.includes(`${this.prefix}>`) && config.max_msgs_per_subject === 1;
    if (!keepsAll || !refusesWhenFull || !isOurs) {
      throw new Error(
        `the stream ${this.name} has other subjects or limits than bogogate gives it; delete it, or set cluster.stream to another name`,
      );
    }
    return state.last_seq;
  }

  /** Resolves with the record's place once the stream has it. */
  async put(subject: string, bytes: Uint8Array): Promise<number> {
    return (await this.client.publish(this.prefix + subject, bytes)).seq;
  }

  async get(subject: string): Promise<Pick<Delivered, 'place' | 'bytes'> | undefined> {
    const found = await this.api.streams.getMessage(this.name, { last_by_subj: this.prefix + subject });
    return found ? { place: found.seq, bytes: found.data } : undefined;
  }

  /** Removes a record, if it is still there. It goes by place, so a later record of the same subject is safe. */
  async remove(place: number): Promise<void> {
    try {
      await this.api.streams.deleteMessage(this.name, place, false);
    } catch (error) {
      if (!hasCode(error, ...NO_SUCH_RECORD)) throw error;
    }
  }

  /** Hands over every record after `place`, in order. It ends only by rejecting. */
  async follow(place: number, take: (record: Delivered, toCome: number) => void): Promise<never> {
    const start = { opt_start_seq: place + 1, inactive_threshold: MINUTE };
    const consumer = await this.client.consumers.get(this.name, start);
    const records = await consumer.consume({
      max_messages: 500,
      idle_heartbeat: SECOND,
      callback: ({ subject, data, info }) => {
        const time = info.timestampNanos / 1e6;
        const record = { subject: subject.slice(this.prefix.length), place: info.streamSequence, time };
        take({ ...record, bytes: data }, info.pending);
      },
    });
    for await (const { type } of records.status()) {
      if (SIGNS_OF_LOSS.includes(type)) throw new Error('the stream stopped answering');
    }
    throw (await records.closed()) ?? new Error('the connection was lost');
  }

  /** Reaches the hosts that are connected now, and is not stored. */
  announce(bytes: Uint8Array): void {
    this.connection.publish(`${this.name}.echo`, bytes);
  }

  listen(take: (bytes: Uint8Array) => void, fail: (error: unknown) => void): void {
    this.connection.subscribe(`${this.name}.echo`, {
      callback: (error, message) => (error ? fail(error) : take(message.data)),
    });
  }

  /** Requests are not stored in the stream, so one for a host that is down fails now, and is not carried out later. */
  async ask(host: string, bytes: Uint8Array, timeout: number): Promise<Uint8Array> {
    try {
      return (await this.connection.request(`${this.name}.ask.${host}`, bytes, { timeout })).data;
    } catch (error) {
      const isDown = error instanceof RequestError && error.isNoResponders();
      throw new Error(isDown ? 'that host is down, or out of touch' : `no answer came (${reasonOf(error)})`);
    }
  }

  answer(host: string, reply: (bytes: Uint8Array) => Promise<Uint8Array>): void {
    // As a queue group, so that a request is carried out once even if two daemons share a data folder.
    this.connection.subscribe(`${this.name}.ask.${host}`, {
      queue: host,
      callback: (error, message) => {
        if (error) return;
        // Where the answer cannot be sent, the asker says that none came.
        reply(message.data)
          .then((bytes) => message.respond(bytes))
          .catch(() => {});
      },
    });
  }

  close(): Promise<void> {
    return this.connection.close();
  }
}
