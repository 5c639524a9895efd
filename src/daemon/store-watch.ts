// Makes sure that the daemon only ever uses an undamaged store. It opens the file once another process has read
// all of it, and closes it when it is replaced or found damaged. Meanwhile mail passes as Unsure.
import { statSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { reasonOf } from '../errors.ts';
import type { Classifier } from '../filter/classifier.ts';
import { checkStore } from '../store/check.ts';
import { DamagedStore, MissingStore, ReplacedStore } from '../store/faults.ts';
import { inodeOf } from '../store/lock-file.ts';
import { openStore, readStoreFile, type Store, storeFile } from '../store/store.ts';
import { HOUR, SECOND } from '../time.ts';
import type { ThreadContext } from './service-thread.ts';
import { StoreServices } from './store-services.ts';

const CHECKING = 'the store is being checked';
const POLL_EVERY = SECOND;
/** How long mail waits for a file that is being checked. Postfix waits 100 s for a proxy. */
const MAIL_WAITS = 30 * SECOND;
/** A bad file that keeps changing is checked again and again. Mail waits for no more of those checks than this. */
const MOST_ROUNDS = 2;
/** After a check, the next waits this many times as long as it took, so that checks take a small share of one core. */
const REST = 10;
/** A store in use is checked this often, and after any failure. */
const CHECK_EVERY = HOUR;

export class StoreWatch {
  /** None while the store cannot be used. */
  services: StoreServices | undefined;
  private fault = CHECKING;
  private readonly context: ThreadContext;
  private readonly file: string;
  private readonly stop = new AbortController();
  private timer: NodeJS.Timeout | undefined;
  private opening: Promise<void> | undefined;
  /** The file's stamp at the last try to open it. */
  private tried: string | undefined;
  private notBefore = 0;
  private checkDue = 0;
  /** Of the file that was last in use. */
  private inode: bigint | undefined;
  /** Services that were closed, but still have a thread that waits for the write lock; each with its file. */
  private lingering: { services: StoreServices; inode: bigint | undefined }[] = [];

  constructor(context: ThreadContext) {
    this.context = context;
    this.file = storeFile(context.config.data);
  }

  /** Resolves once the services run, or the log says why they cannot. Rejects if one of them refuses to start. */
  async start(): Promise<void> {
    this.timer = setInterval(() => this.poll(), POLL_EVERY);
    await new Promise((resolve) => this.reopen(resolve));
  }

  /** Gives a classifier that is up to date, or throws why there is none. It waits while a new file is checked. */
  readonly classifier = async (): Promise<Classifier> => {
    const deadline = performance.now() + MAIL_WAITS;
    for (let round = 0; ; round++) {
      try {
        if (this.services) return await this.services.classifier.follow(this.context.config.scoring);
      } catch (error) {
        if (!(error instanceof ReplacedStore)) throw error;
      }
      this.poll();
      const left = deadline - performance.now();
      const isKnownBad =
        !this.services && (this.tried === this.stamp || (round >= MOST_ROUNDS && this.fault !== CHECKING));
      if (isKnownBad || left <= 0 || this.stop.signal.aborted) throw new Error(this.fault);
      await Promise.race([this.opening, sleep(left, undefined, { ref: false })]);
    }
  };

  /** Has the store checked soon, after a failure that damage would explain. */
  suspect(): void {
    this.checkDue = 0;
  }

  /** Changes whenever the file is written or replaced. */
  private get stamp(): string {
    try {
      const { ino, size, mtimeMs } = statSync(this.file);
      return `${ino} ${size} ${mtimeMs}`;
    } catch (error) {
      return reasonOf(error);
    }
  }

  private poll(): void {
    if (this.opening || this.stop.signal.aborted) return;
    const { services } = this;
    const now = performance.now();
    if (!services) {
      if (this.tried !== this.stamp || now >= this.notBefore) this.reopen();
    } else if (!services.isUsable) {
      this.context.log.warn(`${this.file} was replaced or harmed while in use, and is opened anew`);
      this.tried = undefined;
      this.reopen();
    } else if (now >= this.checkDue && now >= this.notBefore) {
      void this.checkInUse(services);
    }
  }

  private async check(): Promise<void> {
    const started = performance.now();
    this.notBefore = Infinity;
    this.checkDue = started + CHECK_EVERY;
    try {
      await checkStore(this.file, this.stop.signal);
    } finally {
      this.notBefore = performance.now() + REST * (performance.now() - started);
    }
  }

  private async checkInUse(services: StoreServices): Promise<void> {
    try {
      await this.check();
    } catch (error) {
      if (this.services !== services || this.stop.signal.aborted) return;
      if (!(error instanceof DamagedStore)) return this.context.log.warn(reasonOf(error));
      this.fail(error);
      this.tried = this.stamp;
      this.reopen();
    }
  }

  private fail(error: unknown): void {
    if (this.fault === reasonOf(error) || this.stop.signal.aborted) return;
    this.fault = reasonOf(error);
    this.context.log.error(`all mail passes as Unsure: ${this.fault}`);
  }

  /** Mail waits for `opening`, but not for the threads to start. `onEnd` is given the promise of that start. */
  private reopen(onEnd?: (started: Promise<void> | undefined) => void): void {
    const { log } = this.context;
    this.opening = this.open()
      .catch((error) => this.fail(error))
      .then(() => {
        this.opening = undefined;
        const started = this.services?.start();
        if (onEnd) return onEnd(started);
        if (started) log.info('the store is in use');
        started?.catch((error) => log.error(reasonOf(error)));
      });
  }

  private async closeServices(): Promise<void> {
    const { services, inode } = this;
    this.services = undefined;
    await services?.close();
    if (services) this.lingering.push({ services, inode });
    this.lingering = this.lingering.filter((old) => old.services.isRunning);
  }

  private async open(): Promise<void> {
    await this.closeServices();
    const { stamp } = this;
    try {
      const store = await this.checkedStore();
      this.inode = inodeOf(this.file);
      this.fault = CHECKING;
      this.services = new StoreServices(store, this.context);
    } finally {
      this.tried = stamp;
    }
  }

  private async checkedStore(): Promise<Store> {
    const { data } = this.context.config;
    const inode = inodeOf(this.file);
    await this.check();
    this.stop.signal.throwIfAborted();
    if (inode !== inodeOf(this.file)) return this.checkedStore();
    // lmdb keeps one environment for a data file, so to open it now would bring back the old lock file.
    if (this.lingering.some((old) => old.inode === inode))
      throw new Error(`a thread still waits for the write lock of ${this.file}`);
    // An empty store in the place of one that has vanished would hide the loss.
    const store =
      readStoreFile(this.file, 'serve') ?? (this.inode === undefined ? openStore(data) : undefined);
    if (!store) throw new MissingStore(data);
    if (!store.isReplaced) return store;
    await store.close();
    return this.checkedStore();
  }

  /** Whether a thread has outlasted `close`. */
  get isRunning(): boolean {
    return this.lingering.length > 0;
  }

  async close(): Promise<void> {
    clearInterval(this.timer);
    this.stop.abort();
    await this.opening;
    await this.closeServices();
  }
}
