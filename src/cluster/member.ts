// Keeps this host in the cluster: one session after another, on each server in turn, for as long as the
// daemon runs. Only wrong settings stop it from starting. Any other fault is logged once, shown in
// `status`, and tried again.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Logger } from 'pino';
import type { Config } from '../config/schema.ts';
import type { Service, StoreContext } from '../daemon/service.ts';
import { reasonOf } from '../errors.ts';
import { printable } from '../printable.ts';
import { ClusterTable } from '../store/cluster.ts';
import { MINUTE, SECOND } from '../time.ts';
import { type Server, serversOf } from './access.ts';
import { identityOf, Link, startAfresh, Twin } from './link.ts';
import { Session } from './session.ts';
import { explained, SharedStream } from './stream.ts';

const FIRST_WAIT = SECOND / 10;
const LONGEST_WAIT = 2 * SECOND;

class Member implements Service {
  private readonly table: ClusterTable;
  private readonly log: Logger;
  private config: Config;
  private servers: Server[];
  /** Ends the present session, or the wait for the next. */
  private stop = new AbortController();
  private isClosing = false;
  private wait = FIRST_WAIT;
  /** What was logged since this host was last in step. */
  private readonly warnings = new Set<string>();
  private readonly running: Promise<void>;

  constructor({ config, store, log }: StoreContext) {
    this.table = new ClusterTable(store);
    this.log = log;
    this.config = config;
    this.servers = serversOf(config);
    this.running = this.run();
  }

  private async run(): Promise<void> {
    // The daemon starts meanwhile, even if the store's lock is taken.
    await sleep(0);
    this.note('it has not reached NATS yet');
    for (let turn = 0; !this.isClosing; turn++) {
      this.stop = new AbortController();
      const server = this.servers[turn % this.servers.length];
      try {
        await this.attend(server);
      } catch (error) {
        const fault = printable(`${server.address}: ${explained(error)}`);
        this.warnOnce(`out of touch with the cluster, and training is kept for later: ${fault}`);
        this.note(fault);
        const wait = error instanceof Twin ? MINUTE : this.wait;
        this.wait = Math.min(2 * this.wait, LONGEST_WAIT);
        await sleep(wait, undefined, { signal: this.stop.signal }).catch(() => {});
      }
    }
    this.note('the daemon is not running');
  }

  private async attend(server: Server): Promise<void> {
    const { table, config, log, stop } = this;
    const stream = await SharedStream.connect(server, config.cluster.stream);
    try {
      const link = new Link(table, stream, config, log);
      const comparesAll = await link.join();
      // Not as soon as it connects, or a record that NATS keeps refusing would fill the log.
      const onInStep = (): void => {
        this.warnings.clear();
        this.wait = FIRST_WAIT;
        log.info({ server: server.address, host: link.progress.name, comparesAll }, 'joined the cluster');
      };
      await new Session(link).run(stop.signal, () => this.note(''), onInStep);
    } finally {
      await stream.close();
    }
  }

  private warnOnce(warning: string): void {
    if (!this.warnings.has(warning)) this.log.warn(warning);
    this.warnings.add(warning);
  }

  /** Puts the fault, or '' for none, where `status` finds it. */
  private note(fault: string): void {
    const { table, config } = this;
    try {
      const isKnown = (): boolean => table.progress?.host === identityOf(config).host;
      if (isKnown() && table.fault === fault) return;
      table.store.write(() => {
        if (!isKnown()) startAfresh(table, config);
        table.fault = fault;
      });
    } catch (error) {
      this.warnOnce(reasonOf(error));
    }
  }

  prepare(config: Config): () => void {
    const servers = serversOf(config);
    return () => {
      this.config = config;
      this.servers = servers;
      this.stop.abort();
    };
  }

  async close(): Promise<void> {
    this.isClosing = true;
    this.stop.abort();
    await this.running;
  }
}

export function start(context: StoreContext): Service {
  return new Member(context);
}
