// Has the model fitted again once training has paused. The fit is a process of its own, so that it can be
// ended at any moment, and its memory goes back to the system.
import type { Logger } from 'pino';
import type { Config } from '../config/schema.ts';
import { reasonOf } from '../errors.ts';
import { ProcessEnded, runInProcess } from '../jobs/process.ts';
import type { Store } from '../store/store.ts';
import { MINUTE, SECOND } from '../time.ts';
import { isFitDue } from '../training/model.ts';

const POLL_EVERY = SECOND / 2;
/** A steady stream of labels never pauses, so it may put a fit off for this long at most. */
const LONGEST_WAIT = MINUTE / 2;
/** After a fit, the next waits this many times as long as it took, so that fits take a small share of one core. */
const REST = 4;

export class Refitter {
  config: Config;
  private readonly store: Store;
  private readonly log: Logger;
  private readonly timer = setInterval(() => this.poll(), POLL_EVERY);
  private readonly stop = new AbortController();
  private fitting: Promise<void> | undefined;
  private serial = -1;
  /** These two are by the monotonic clock. */
  private dueSince = 0;
  private notBefore = 0;

  constructor(store: Store, config: Config, log: Logger) {
    this.store = store;
    this.config = config;
    this.log = log;
  }

  private poll(): void {
    try {
      if (this.store.isReplaced) return;
      const now = performance.now();
      const { serial } = this.store.state;
      const hasPaused = serial === this.serial;
      this.serial = serial;
      if (this.fitting || now < this.notBefore) return;
      const isDue = serial > 0 && isFitDue(this.store, this.config.scoring);
      this.dueSince = isDue ? this.dueSince || now : 0;
      const isTime = hasPaused || now - this.dueSince > LONGEST_WAIT;
      if (isDue && isTime) this.fitting = this.fit(now);
    } catch (error) {
      if (performance.now() >= this.notBefore) this.fail(error);
    }
  }

  private fail(error: unknown): void {
    this.log.error(`the model could not be fitted, and the last one stays in use: ${reasonOf(error)}`);
    this.notBefore = performance.now() + MINUTE;
  }

  private async fit(started: number): Promise<void> {
    const { data, scoring } = this.config;
    this.dueSince = 0;
    try {
      await runInProcess('fit', { data, scoring }, this.stop.signal);
      const ms = Math.round(performance.now() - started);
      this.notBefore = performance.now() + REST * ms;
      this.log.info({ ms, examples: this.store.state.examples }, 'model fitted');
    } catch (error) {
      // systemd and a terminal send their signal to every process of the daemon.
      const isStopping = error instanceof ProcessEnded && ['SIGTERM', 'SIGINT'].includes(error.signal);
      if (!isStopping && !this.stop.signal.aborted) this.fail(error);
    } finally {
      this.fitting = undefined;
    }
  }

  async close(): Promise<void> {
    clearInterval(this.timer);
    this.stop.abort();
    await this.fitting;
  }
}
