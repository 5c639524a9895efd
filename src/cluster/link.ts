// Ties one store to one stream, for as long as a connection lasts. Each host keeps a heartbeat record in the
// stream, which no other host writes, and notes it in its store. While the two agree, the stream has all that this
// host sent before that heartbeat, and the store has all that the stream had. If they do not (the stream is new,
// or lost its end; the store is new, copied or restored), everything is compared again.
import { createHash, randomUUID } from 'node:crypto';
import { hostname } from 'node:os';
import type { Logger } from 'pino';
import type { Config } from '../config/schema.ts';
import { reasonOf } from '../errors.ts';
import type { ClusterTable, Progress } from '../store/cluster.ts';
import { HOUR } from '../time.ts';
import { VERSION } from '../version.ts';
import { unsentOf } from './lag.ts';
import { decode, type Echo, encode, type Heartbeat, heartbeat } from './records.ts';
import type { SharedStream } from './stream.ts';

const run = randomUUID();
/** An idle host stores a heartbeat this often, so that a host that was away can tell it from a retired one. */
const STORED_EVERY = HOUR;

/** Two daemons take themselves for one host. */
export class DuplicateHost extends Error {}

/** Not kept in the store, so that a copy of a data folder becomes a host of its own. */
export function identityOf({ cluster, data }: Config): Pick<Progress, 'host' | 'name'> {
  const name = cluster.host ?? hostname();
  return { name, host: createHash('sha256').update(`${name}\n${data}`).digest('hex').slice(0, 12) };
}

/** Inside a transaction. Makes all that the store has pending, until the stream is seen to have it. */
export function startAfresh(table: ClusterTable, config: Config): void {
  const inStepAt = table.progress?.inStepAt ?? Date.now();
  table.clear();
  const start = { epoch: randomUUID(), release: VERSION, read: 0, pulse: 0, collected: 0, inStepAt };
  table.advance({ ...identityOf(config), ...start });
  for (const [document, version] of table.versions.entries())
    table.versions.put(document, { ...version, isOwed: true });
}

export class Link {
  readonly table: ClusterTable;
  readonly stream: SharedStream;
  readonly config: Config;
  readonly log: Logger;
  readonly host: string;
  /** When this host last sent a heartbeat or an echo. */
  heartbeatAt = 0;
  /** The place of the last record that was read, other than heartbeats. */
  lastChange = 0;
  /** The last heartbeat that was stored, if it said that this host was in step. */
  idle: { echo: Echo; time: number } | undefined;
  private expected: Progress | undefined;
  /** The last place that the stream is known to have. */
  private end = 0;

  constructor(table: ClusterTable, stream: SharedStream, config: Config, log: Logger) {
    this.table = table;
    this.stream = stream;
    this.config = config;
    this.log = log;
    this.host = identityOf(config).host;
  }

  /** Throws once something else, such as a restore, has changed it. */
  get progress(): Progress {
    const { expected } = this;
    const found = this.table.progress;
    if (found && found.epoch === expected?.epoch && found.read === expected.read) return found;
    throw new Error('the store was restored, or another daemon is using it');
  }

  get unread(): number {
    return Math.max(0, this.end - this.progress.read);
  }

  get isInStep(): boolean {
    return this.unread === 0 && unsentOf(this.table, this.progress) === 0;
  }

  /** Notes that the stream goes at least as far as this place. */
  extendTo(place: number): void {
    this.end = Math.max(this.end, place);
  }

  write<T>(change: () => T): T {
    return this.table.store.write(() => {
      this.expected = this.progress;
      const result = change();
      this.expected = this.table.progress;
      return result;
    });
  }

  refuse(subject: string, error: unknown): void {
    this.log.warn({ subject }, `a record in the cluster's stream is left out: ${reasonOf(error)}`);
  }

  private async storedHeartbeat(): Promise<(Heartbeat & { place: number }) | undefined> {
    const found = await this.stream.get(`host.${this.host}`);
    try {
      return found && { ...decode(heartbeat, found.bytes), place: found.place };
    } catch {
      return undefined;
    }
  }

  /** Finds where to go on reading, and sends the first heartbeat. Gives whether everything is compared again. */
  async join(): Promise<boolean> {
    const { table } = this;
    this.end = await this.stream.open(this.config.cluster);
    const found = await this.storedHeartbeat();
    const isAfresh = table.store.write(() => {
      const ours = table.progress;
      // Another release may accept records that the last one left out.
      const isOurs = ours?.host === this.host && ours.release === VERSION && ours.epoch === found?.epoch;
      const agree = isOurs && found.place >= ours.pulse && found.read <= ours.read;
      if (agree) table.advance({ read: Math.min(ours.read, ours.pulse) });
      else startAfresh(table, this.config);
      this.expected = table.progress;
      return !agree;
    });
    await this.storeHeartbeat();
    return isAfresh;
  }

  private async checkHeartbeat(): Promise<void> {
    const found = await this.storedHeartbeat();
    if (found && found.run !== run) {
      throw new DuplicateHost(
        `another daemon is also ${this.progress.name} with its data in ${this.config.data}; give each a cluster.host of its own`,
      );
    }
    if (found?.place !== this.progress.pulse) throw new Error('the stream was emptied or made anew');
  }

  /** Follows what was just sent with a heartbeat. `markSent` runs in the transaction that notes the heartbeat. */
  async commit(markSent?: () => void): Promise<void> {
    await this.checkHeartbeat();
    await this.storeHeartbeat(markSent);
  }

  /**
   * With nothing new to say, the last heartbeat is echoed and none is stored, since NATS 2.9 spends
   * memory and disk on each replaced record for as long as an older one lives.
   */
  async heartbeat(): Promise<void> {
    await this.checkHeartbeat();
    const { idle, table } = this;
    const time = Date.now();
    const isQuiet = idle && this.isInStep && this.lastChange <= idle.echo.read;
    if (!isQuiet || Math.abs(time - idle.time) >= STORED_EVERY) return this.storeHeartbeat();
    this.echo();
    this.write(() => {
      table.advance({ inStepAt: time });
      table.hosts.put(this.host, { ...idle.echo, heardAt: time });
    });
    this.heartbeatAt = time;
  }

  echo(): void {
    if (this.idle) this.stream.announce(encode(this.idle.echo));
  }

  private async storeHeartbeat(markSent?: () => void): Promise<void> {
    const { table, unread, progress } = this;
    const { name, epoch, read } = progress;
    const time = Date.now();
    const unsent = unsentOf(table, progress);
    const wasInStep = unsent + unread === 0;
    const inStepAt = wasInStep ? time : progress.inStepAt;
    const lag = Math.max(0, time - inStepAt);
    const record: Heartbeat = { name, epoch, run, read, unsent, unread, lag };
    const place = await this.stream.put(`host.${this.host}`, encode(record));
    this.write(() => {
      markSent?.();
      table.advance({ pulse: place, inStepAt });
      table.hosts.put(this.host, { ...record, place, heardAt: time });
    });
    this.extendTo(place);
    this.heartbeatAt = time;
    this.idle = wasInStep ? { echo: { ...record, host: this.host, place }, time } : undefined;
  }
}
