// Threads that scan small messages while the thread that serves mail is nearly always busy. Mail never depends
// on them: a message that they do not answer for is scanned where it came in.
import { availableParallelism } from 'node:os';
import { performance } from 'node:perf_hooks';
import { setTimeout as sleep } from 'node:timers/promises';
import { codeOf, reasonOf } from '../errors.ts';
import type { Scanned } from '../filter/live-scan.ts';
import type { Envelope } from '../filter/task.ts';
import type { Pool } from '../jobs/pool.ts';
import { MINUTE, SECOND } from '../time.ts';
import { type Service, THREAD_LIMITS } from './service.ts';
import type { ThreadContext } from './service-thread.ts';

/** Sockets take about as long as scoring, so more than two could not be kept busy. */
const THREADS = Math.min(2, availableParallelism() - 1);
/** With this many messages waiting for them, the next is scanned sooner where it is. */
const MOST_WAITING = 16 * THREADS;
/** They start once the mail thread has worked for more than this share of a period. */
const BUSY = { share: 0.85, period: SECOND / 2 };
/** They end once it has worked for less than this share. */
const CALM = { share: 0.5, period: MINUTE };

/** Resolves after the first period for which `isReached` holds of the share that this thread worked. */
async function untilLoad(
  period: number,
  isReached: (share: number) => boolean,
  signal: AbortSignal,
): Promise<void> {
  for (;;) {
    const before = performance.eventLoopUtilization();
    await sleep(period, undefined, { signal });
    if (isReached(performance.eventLoopUtilization(before).utilization)) return;
  }
}

export class ScanWorkers implements Service {
  private readonly context: ThreadContext;
  private readonly running: Promise<void>;
  /** Set while its threads are prepared and take work. */
  private pool: Pool<'scan'> | undefined;
  /** Ends the present threads, or the wait for the next. */
  private stop = new AbortController();
  private isClosing = false;
  private waiting = 0;
  private notBefore = 0;

  constructor(context: ThreadContext) {
    this.context = context;
    this.running = this.run();
  }

  scan(envelope: Envelope, message: Buffer): Promise<Scanned | undefined> | undefined {
    if (!this.pool || this.stop.signal.aborted || this.waiting >= MOST_WAITING) return undefined;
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
    if (codeOf(error) === 'ABORT_ERR' || performance.now() < this.notBefore) return;
    this.context.log.error(`a thread that helps with scoring failed: ${reasonOf(error)}`);
    this.notBefore = performance.now() + MINUTE;
    this.stop.abort();
  };

  private async run(): Promise<void> {
    while (THREADS > 0 && !this.isClosing) {
      this.stop = new AbortController();
      await this.helpWhileBusy(this.stop.signal).catch(this.fail);
    }
  }

  private async helpWhileBusy(signal: AbortSignal): Promise<void> {
    await untilLoad(
      BUSY.period,
      (share) => share > BUSY.share && performance.now() >= this.notBefore,
      signal,
    );
    const { Pool } = await import('../jobs/pool.ts');
    const pool = new Pool('scan', this.context.config, THREADS, THREAD_LIMITS);
    try {
      await pool.started;
      if (signal.aborted) return;
      this.pool = pool;
      this.context.log.info({ threads: THREADS }, 'another thread helps with scoring');
      await untilLoad(CALM.period, (share) => share < CALM.share, signal);
    } finally {
      this.pool = undefined;
      await pool.close();
    }
  }

  /** The threads have the old configuration, so they end. If the load lasts, new ones start. */
  reload(): void {
    this.stop.abort();
  }

  close(): Promise<void> {
    this.isClosing = true;
    this.stop.abort();
    return this.running;
  }
}
