// Ties one store to one stream, for as long as a connection lasts. Each host keeps a pulse in the stream,
// which nobody else writes, and its store says which one. While the two agree, the stream has all that
// this host sent before that pulse, and the store has all that the stream had. Where they do not (the
// stream is new, or lost its end; the store is new, copied or restored), everything is compared again.
import { createHash, randomUUID } from 'node:crypto';
import { hostname } from 'node:os';
import type { Logger } from 'pino';
import type { Config } from '../config/schema.ts';
import { reasonOf } from '../errors.ts';
import type { ClusterTable, Progress } from '../store/cluster.ts';
import { HOUR } from '../time.ts';
import { VERSION } from '../version.ts';
import { unsentOf } from './lag.ts';
import { decode, type Echo, encode, type Pulse, pulse } from './records.ts';
import type { SharedStream } from './stream.ts';

const run = randomUUID();
/** So that a host that was away can tell a quiet host from a retired one. */
const STORED_EVERY = HOUR;

/** Two daemons take themselves for one host. */
export class Twin extends Error {}

/** Not kept in the store, so that a copy of a data folder becomes a host of its own. */
export function identityOf({ cluster, data }: Config): Pick<Progress, 'host' | 'name'> {
  const name = cluster.host ?? hostname();
  return { name, host: createHash('sha256').update(`${name}\n${data}`).digest('hex').slice(0, 12) };
}

/** Inside a transaction. From here on all that the store has is owed, until the stream is seen to have it. */
export function startAfresh(table: ClusterTable, config: Config): void {
  const inStepAt = table.progress?.inStepAt ?? Date.now();
  table.clear();
  const start = { epoch: randomUUID(), release: VERSION, read: 0, pulse: 0, collected: 0, inStepAt };
  table.advance({ ...identityOf(config), ...start });
  for (const [document, edition] of table.editions.entries())
    table.editions.put(document, { ...edition, isOwed: true });
}

export class Link {
  readonly table: ClusterTable;
  readonly stream: SharedStream;
  readonly config: Config;
  readonly log: Logger;
  readonly host: string;
  /** When this host last gave a sign of life. */
  beatAt = 0;
  /** The place of the last record that was read and was not a pulse. */
  news = 0;
  /** The last pulse that was stored, if it said that this host was in step. */
  private calm: { echo: Echo; time: number } | undefined;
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

  /** Throws once something else, such as a restore, has moved it. */
  get progress(): Progress {
    const { expected } = this;
    const found = this.table.progress;
    if (found && found.epoch === expected?.epoch && found.read === expected.read) return found;
    throw new Error('the store was restored, or another daemon is using it');
  }

  get unread(): number {
    return Math.max(0, this.end - this.progress.read);
  }

  get hasSaidInStep(): boolean {
    return this.calm !== undefined;
  }

  get isInStep(): boolean {
    return this.unread === 0 && unsentOf(this.table, this.progress) === 0;
  }

  reaches(place: number): void {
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

  private async pulseInStream(): Promise<(Pulse & { place: number }) | undefined> {
    const found = await this.stream.get(`host.${this.host}`);
    try {
      return found && { ...decode(pulse, found.bytes), place: found.place };
    } catch {
      return undefined;
    }
  }

  /** Settles where reading goes on, and sends the first pulse. Gives whether all is being compared again. */
  async join(): Promise<boolean> {
    const { table } = this;
    this.end = await this.stream.open(this.config.cluster);
    const found = await this.pulseInStream();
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
    await this.sendPulse();
    return isAfresh;
  }

  private async checkPulse(): Promise<void> {
    const found = await this.pulseInStream();
    if (found && found.run !== run) {
      throw new Twin(
        `another daemon is also ${this.progress.name} with its data in ${this.config.data}; give each a cluster.host of its own`,
      );
    }
    if (found?.place !== this.progress.pulse) throw new Error('the stream was emptied or made anew');
  }

  /** Sends a pulse after what was just sent. `settle` strikes that off, in the transaction that notes the pulse. */
  async pulse(settle?: () => void): Promise<void> {
    await this.checkPulse();
    await this.sendPulse(settle);
  }

  /**
   * A sign of life. With nothing new to say, the last pulse is echoed and none is stored: NATS 2.9 spends
   * memory and disk on each replaced record for as long as an older one lives.
   */
  async beat(): Promise<void> {
    await this.checkPulse();
    const { calm, table } = this;
    const time = Date.now();
    const isQuiet = calm && this.isInStep && this.news <= calm.echo.read;
    if (!isQuiet || Math.abs(time - calm.time) >= STORED_EVERY) return this.sendPulse();
    this.echo();
    this.write(() => {
      table.advance({ inStepAt: time });
      table.hosts.put(this.host, { ...calm.echo, heardAt: time });
    });
    this.beatAt = time;
  }

  echo(): void {
    if (this.calm) this.stream.announce(encode(this.calm.echo));
  }

  private async sendPulse(settle?: () => void): Promise<void> {
    const { table, unread, progress } = this;
    const { name, epoch, read } = progress;
    const time = Date.now();
    const unsent = unsentOf(table, progress);
    const wasInStep = unsent + unread === 0;
    const inStepAt = wasInStep ? time : progress.inStepAt;
    const lag = Math.max(0, time - inStepAt);
    const record: Pulse = { name, epoch, run, read, unsent, unread, lag };
    const place = await this.stream.put(`host.${this.host}`, encode(record));
    this.write(() => {
      settle?.();
      table.advance({ pulse: place, inStepAt });
      table.hosts.put(this.host, { ...record, place, heardAt: time });
    });
    this.reaches(place);
    this.beatAt = time;
    this.calm = wasInStep ? { echo: { ...record, host: this.host, place }, time } : undefined;
  }
}
