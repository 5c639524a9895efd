// Has the model fitted again once training has come to rest, on a thread that ends with the fit, so that
// its memory goes back to the system.
import type { Worker } from 'node:worker_threads';
import type { Logger } from 'pino';
import type { Config } from '../config/schema.ts';
import { reasonOf } from '../errors.ts';
import { firstWord, startWorker } from '../service/worker.ts';
import type { Store } from '../store/store.ts';
import { MINUTE, SECOND } from '../time.ts';
import { isFitClaimed } from '../training/claim.ts';
import { isFitDue } from '../training/model.ts';

const LOOK_EVERY = SECOND / 2;
/** A steady stream of labels never comes to rest, so it puts a fit off for no longer than this. */
const LONGEST_WAIT = MINUTE / 2;
/** After a fit comes a rest this many times as long, so that fits take a small share of one core. */
const REST = 4;

export class Refitter {
  config: Config;
  private readonly store: Store;
  private readonly log: Logger;
  private readonly timer = setInterval(() => this.look(), LOOK_EVERY);
  private worker: Worker | undefined;
  private opened: Promise<unknown> | undefined;
  private serial = -1;
  private dueSince = 0;
  private notBefore = 0;

  constructor(store: Store, config: Config, log: Logger) {
    this.store = store;
    this.config = config;
    this.log = log;
  }

  private look(): void {
    const now = Date.now();
    const { serial } = this.store.state;
    const isAtRest = serial === this.serial;
    this.serial = serial;
    if (this.worker || now < this.notBefore) return;
    try {
      const isDue = serial > 0 && isFitDue(this.store, this.config.scoring);
      this.dueSince = isDue ? this.dueSince || now : 0;
      const isTime = isAtRest || now - this.dueSince > LONGEST_WAIT;
      if (isDue && isTime && !isFitClaimed(this.store, now)) this.fit(now);
    } catch (error) {
      this.fail(error);
    }
  }

  private fail(error: unknown): void {
    this.log.error(`the model could not be fitted, and the last one stays in use: ${reasonOf(error)}`);
    this.notBefore = Date.now() + MINUTE;
  }

  private fit(started: number): void {
    this.dueSince = 0;
    this.worker = startWorker('fit', this.config)
      .on('error', (error) => this.fail(error))
      .on('exit', (code) => {
        this.worker = undefined;
        if (code !== 0) return;
        const ms = Date.now() - started;
        this.notBefore = Date.now() + REST * ms;
        this.log.info({ ms, examples: this.store.state.examples }, 'model fitted');
      });
    this.opened = firstWord(this.worker);
  }

  async close(): Promise<void> {
    clearInterval(this.timer);
    await this.opened;
    await this.worker?.terminate();
  }
}
