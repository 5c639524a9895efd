// Threads that scan small messages while the thread that serves mail is nearly always busy. Mail never depends
// on them: a message that they do not answer for is scanned where it came in.
import { availableParallelism } from 'node:os';
import { performance } from 'node:perf_hooks';
import type { Logger } from 'pino';
import type { Config } from '../config/schema.ts';
import { reasonOf } from '../errors.ts';
import type { Scanned } from '../filter/live-scan.ts';
import type { Envelope } from '../filter/task.ts';
import type { Pool } from '../jobs/pool.ts';
import { MINUTE, SECOND } from '../time.ts';
import { type Service, THREAD_LIMITS } from './service.ts';

/** Sockets take about as long as scoring, so more than two could not be kept busy. */
const THREADS = Math.min(2, availableParallelism() - 1);
/** With this many messages waiting for them, the next is scanned sooner where it is. */
const MOST_WAITING = 16 * THREADS;
/** They start once the mail thread has worked for more than this share of a period. */
const BUSY = { share: 0.85, period: SECOND / 2 };
/** They end once it has worked for less than this share. */
const CALM = { share: 0.5, period: MINUTE };

/** After each period, tells what share of it this thread worked for. */
function watchLoad(period: number, tell: (share: number) => void): NodeJS.Timeout {
  let last = performance.eventLoopUtilization();
  return setInterval(() => {
    const before = last;
    last = performance.eventLoopUtilization();
    tell(performance.eventLoopUtilization(last, before).utilization);
  }, period);
}

export class ScanWorkers implements Service {
  private config: Config;
  private readonly log: Logger;
  private readonly busyTimer = watchLoad(BUSY.period, (share) => share > BUSY.share && this.start());
  private calmTimer: NodeJS.Timeout | undefined;
  /** Set once its threads are prepared. */
  private pool: Pool<'scan'> | undefined;
  /** Each start and end waits for the one before. */
  private changing = Promise.resolve();
  private waiting = 0;
  private notBefore = 0;

  constructor(config: Config, log: Logger) {
    this.config = config;
    this.log = log;
  }

  scan(envelope: Envelope, message: Buffer): Promise<Scanned | undefined> | undefined {
    if (!this.pool || this.waiting >= MOST_WAITING) return undefined;
    this.waiting++;
    return (
      this.pool
        .run({ envelope, message: message.toString('latin1') })
        // After a failure the mail thread tries for itself, since it can wait for a store that was replaced.
        .then((scanned) => (scanned.hasFailed ? undefined : scanned), this.fail)
        .finally(() => this.waiting--)
    );
  }

  private readonly fail = (error: unknown): undefined => {
    if (performance.now() < this.notBefore) return;
    this.log.error(`a thread that helps with scoring failed: ${reasonOf(error)}`);
    this.notBefore = performance.now() + MINUTE;
    void this.end();
  };

  private start(): void {
    if (THREADS === 0 || this.calmTimer || performance.now() < this.notBefore) return;
    this.calmTimer = watchLoad(CALM.period, (share) => share < CALM.share && this.end());
    this.changing = this.changing.then(() => this.openPool()).catch(this.fail);
  }

  private async openPool(): Promise<void> {
    const { Pool } = await import('../jobs/pool.ts');
    const { config, calmTimer } = this;
    const pool = new Pool('scan', config, THREADS, THREAD_LIMITS);
    await pool.started.catch(this.fail);
    // `end` was called meanwhile.
    if (!calmTimer || calmTimer !== this.calmTimer) return pool.close();
    this.pool = pool;
    this.log.info({ threads: THREADS }, 'another thread helps with scoring');
  }

  private end(): Promise<void> {
    const { pool } = this;
    clearInterval(this.calmTimer);
    this.calmTimer = undefined;
    this.pool = undefined;
    this.changing = this.changing.then(() => pool?.close());
    return this.changing;
  }

  /** The threads have the old configuration, so they end. If the load lasts, new ones start. */
  prepare(config: Config): () => void {
    return () => {
      this.config = config;
      void this.end();
    };
  }

  close(): Promise<void> {
    clearInterval(this.busyTimer);
    return this.end();
  }
}
