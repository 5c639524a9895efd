// Puts the daemon together: the listeners and the filter on this thread, and all that writes on others.
// Mail flows even while the store cannot be opened, as Unsure.
import { statSync } from 'node:fs';
import type { DestinationStream, Logger } from 'pino';
import { hostLags } from '../cluster/lag.ts';
import { pathInConfig } from '../config/load.ts';
import type { Config } from '../config/schema.ts';
import { reasonOf, UserError } from '../errors.ts';
import { followingJudge } from '../filter/following.ts';
import type { Filter } from '../filter/intake.ts';
import type { Judge } from '../filter/judge.ts';
import { MessageIntake, type Passage } from '../filter/passage.ts';
import type { SpoolSpace } from '../filter/spool.ts';
import { statusOf } from '../filter/status.ts';
import type { Service } from '../service/service.ts';
import { Thread } from '../service/thread.ts';
import { Quarantine } from '../store/quarantine.ts';
import { openToServe, type Store, storeFile } from '../store/store.ts';
import { SECOND } from '../time.ts';
import { Assessors } from './assessors.ts';
import type { KeeperNote } from './keeper.worker.ts';
import type { Gauged, Metrics } from './metrics.ts';
import { checkServable, listeningOn, needsRestart, threadsFor } from './plan.ts';
import { Reporter } from './reporter.ts';

const WATCH_STORE_EVERY = SECOND;

export class Daemon {
  private config: Config;
  private readonly log: Logger;
  private readonly logLines: DestinationStream;
  private readonly reporter: Reporter;
  private readonly space: SpoolSpace = { folder: '', budget: 0, used: 0 };
  private readonly listeners: Service[] = [];
  private readonly threads: (Service & { isRunning: boolean })[] = [];
  private metrics: Metrics | undefined;
  private opened: { store: Store; judge(): Promise<Judge>; helpers: Assessors } | undefined;
  private storeFault = 'the store is not open yet';
  private listening: Promise<void> | undefined;
  private watch: NodeJS.Timeout | undefined;

  constructor(config: Config, log: Logger, logLines: DestinationStream) {
    this.config = config;
    this.log = log;
    this.logLines = logLines;
    this.reporter = new Reporter(log);
  }

  /** Mail flows without waiting for the threads, which cannot start while another process writes. */
  async start(): Promise<void> {
    const { config, log } = this;
    checkServable(config);
    this.adopt(config);
    const threadsStarted = this.openStore();
    this.listening = this.listen();
    await Promise.all([threadsStarted, this.listening]);
    log.info({ ...listeningOn(config), data: config.data, config: config.file, pid: process.pid }, 'ready');
  }

  private async listen(): Promise<void> {
    const { config, log } = this;
    const filter: Filter = {
      open: (envelope, via) => {
        const { config, space, opened, judge, report } = this;
        return new MessageIntake({ config, space, helpers: opened?.helpers, judge, report }, envelope, via);
      },
    };
    if (config.metrics.listen) {
      const { startMetrics } = await import('./metrics.ts');
      this.metrics = await startMetrics(config.metrics.listen, () => this.status(), this.judge);
      this.listeners.push(this.metrics);
    }
    if (config.smtp.listen) {
      const { startProxy } = await import('../smtp/proxy.ts');
      this.listeners.push(await startProxy({ config, filter, log }));
    }
    if (config.milter.listen) {
      const { startMilter } = await import('../milter/server.ts');
      this.listeners.push(await startMilter({ config, filter, log }));
    }
  }

  private readonly judge = async (): Promise<Judge> => {
    if (!this.opened) throw new Error(this.storeFault);
    return this.opened.judge();
  };

  private readonly report = (passage: Passage): void => {
    this.reporter.report(passage);
    this.metrics?.count(passage);
  };

  private async status(): Promise<Gauged> {
    const held = await new Quarantine(this.config).count();
    const judge = await this.judge();
    const store = this.opened?.store as Store;
    return { ...statusOf(store, judge, this.config, held), cluster: hostLags(store) };
  }

  private adopt(config: Config): void {
    this.config = config;
    this.log.level = config.log.level;
    this.space.folder = config.spool.directory ? pathInConfig(config, config.spool.directory) : config.data;
    this.space.budget = config.spool.memory_mb * 2 ** 20;
  }

  private async openStore(): Promise<void> {
    const { config, log, logLines } = this;
    try {
      const store = openToServe(config.data);
      const judge = followingJudge(store, () => this.config.scoring);
      this.opened = { store, judge, helpers: new Assessors(config, log) };
    } catch (error) {
      this.storeFault = reasonOf(error);
      log.error(`all mail passes as Unsure: ${this.storeFault}`);
      this.watchStore();
      return;
    }

    const context = { config, log, logLines };
    this.reporter.keeper = new Thread<KeeperNote>('keeper', context);
    const threads = [this.reporter.keeper, ...threadsFor(config).map((name) => new Thread(name, context))];
    this.threads.push(...threads);
    await Promise.all([...threads.map((thread) => thread.start()), this.sayWhatIsMissing()]);
  }

  private async sayWhatIsMissing(): Promise<void> {
    try {
      if (Object.values(this.config.actions).includes('quarantine')) new Quarantine(this.config).create();
      const { missing } = await this.judge();
      if (missing) this.log.warn(`all mail passes as Unsure for now: ${missing}`);
    } catch (error) {
      this.log.error(reasonOf(error));
    }
  }

  /** Tries again once the file has changed, as a restore changes it. */
  private watchStore(): void {
    const look = (): string => {
      try {
        const { ino, ctimeMs } = statSync(storeFile(this.config.data));
        return `${ino} ${ctimeMs}`;
      } catch (error) {
        return reasonOf(error);
      }
    };
    const faulty = look();
    let last = faulty;
    this.watch = setInterval(() => {
      const before = last;
      last = look();
      // Not while it is still being written.
      if (last === faulty || last !== before) return;
      clearInterval(this.watch);
      this.openStore().catch((error) => this.log.error(reasonOf(error)));
    }, WATCH_STORE_EVERY);
  }

  /** Throws, and changes nothing, if the new configuration is wrong. */
  reload(config: Config): void {
    checkServable(config);
    const fixed = needsRestart(this.config, config);
    if (fixed.length > 0) throw new UserError(`a change of ${fixed.join(', ')} needs a restart`);
    const services = [...this.listeners, ...this.threads, this.opened?.helpers];
    const steps = services.map((service) => service?.prepare?.(config));
    for (const step of steps) step?.();
    this.adopt(config);
  }

  /** Finishes the mail in flight, and then what it left to be written. Gives whether every thread has ended. */
  async close(): Promise<boolean> {
    clearInterval(this.watch);
    // A failure to listen is for `start` to report.
    await this.listening?.catch(() => {});
    await Promise.all(this.listeners.map((listener) => listener.close()));
    this.reporter.close();
    await this.opened?.helpers.close();
    await Promise.all(this.threads.map((thread) => thread.close()));
    return !this.threads.some((thread) => thread.isRunning);
  }
}
