// Puts the daemon together: the listeners and the filter on this thread, and all that writes on others.
// Mail flows even while the store cannot be opened, as Unsure.
import type { DestinationStream, Logger } from 'pino';
import { pathInConfig } from '../config/load.ts';
import type { Config } from '../config/schema.ts';
import { UserError } from '../errors.ts';
import type { Filter } from '../filter/listener.ts';
import { SpooledTask, type TaskContext, type TaskReport } from '../filter/live-task.ts';
import { scan, storedTask } from '../filter/scan.ts';
import type { SpoolSpace } from '../filter/spool.ts';
import { statusOf } from '../filter/status.ts';
import { readMessage } from '../message/reader.ts';
import { Quarantine } from '../quarantine/maildir.ts';
import { healthOf, warningLine } from '../training/health.ts';
import type { Gauged, Metrics } from './metrics.ts';
import { checkServable, listeningOn, needsRestart } from './plan.ts';
import { Reporter } from './reporter.ts';
import type { Service } from './service.ts';
import type { ThreadContext } from './service-thread.ts';
import { StoreWatch } from './store-watch.ts';

const TRIAL = Buffer.from('Subject: health\r\n\r\nIs this scored?\r\n');

export class Daemon {
  private readonly context: ThreadContext;
  private readonly watch: StoreWatch;
  private readonly reporter: Reporter;
  private readonly space: SpoolSpace = { folder: '', budget: 0, used: 0 };
  private readonly listeners: Service[] = [];
  private metrics: Metrics | undefined;
  private listening: Promise<void> | undefined;

  constructor(config: Config, log: Logger, logLines: DestinationStream) {
    this.context = { config, log, logLines, onFailure: () => this.watch.suspect() };
    this.watch = new StoreWatch(this.context);
    this.reporter = new Reporter(log, () => this.watch.services?.writer);
  }

  /** Mail flows without waiting for the threads, which cannot start while another process writes. */
  async start(): Promise<void> {
    const { config, log } = this.context;
    checkServable(config);
    this.adopt(config);
    const threadsStarted = this.watch.start();
    this.listening = this.listen();
    await Promise.all([threadsStarted, this.listening]);
    log.info({ ...listeningOn(config), data: config.data, config: config.file, pid: process.pid }, 'ready');
  }

  private async listen(): Promise<void> {
    const { config, log } = this.context;
    const filter: Filter = { open: (envelope, via) => new SpooledTask(this.taskContext(), envelope, via) };
    if (config.metrics.listen) {
      const { startMetrics } = await import('./metrics.ts');
      this.metrics = await startMetrics(config.metrics.listen, this.status, this.health);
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

  private taskContext(): TaskContext {
    const { context, space, watch, report } = this;
    const offload: TaskContext['offload'] = (...mail) => watch.services?.scanWorkers.scan(...mail);
    return { config: context.config, space, classifier: watch.classifier, offload, report };
  }

  private readonly report = (report: TaskReport): void => {
    this.reporter.report(report);
    this.metrics?.count(report);
    if (report.scanned?.hasFailed) this.watch.suspect();
  };

  /** Gives what is wrong with the training. Rejects unless a message can be scored. */
  private readonly health = async (): Promise<string[]> => {
    try {
      const classifier = await this.watch.classifier();
      scan(storedTask(classifier.store, readMessage(TRIAL), ''), classifier, this.context.config);
      const { warnings } = healthOf(classifier.store, this.context.config.scoring);
      return classifier.missing ? [classifier.missing] : warnings.map(warningLine);
    } catch (error) {
      this.watch.suspect();
      throw error;
    }
  };

  private readonly status = async (): Promise<Gauged> => {
    const { config } = this.context;
    const held = await new Quarantine(config).count();
    const classifier = await this.watch.classifier();
    const lag = config.cluster.url ? await import('../cluster/lag.ts') : undefined;
    return { ...statusOf(classifier, config, held), cluster: lag?.hostLags(classifier.store) ?? [] };
  };

  private adopt(config: Config): void {
    this.context.config = config;
    this.context.log.level = config.log.level;
    this.space.folder = config.spool.directory ? pathInConfig(config, config.spool.directory) : config.data;
    this.space.budget = config.spool.memory_mb * 2 ** 20;
  }

  /** Throws, and changes nothing, if the new configuration is wrong. */
  reload(config: Config): void {
    checkServable(config);
    const fixed = needsRestart(this.context.config, config);
    if (fixed.length > 0) throw new UserError(`a change of ${fixed.join(', ')} needs a restart`);
    // Only the proxy can refuse, over its certificate, and nothing that comes before it has settings to change.
    for (const service of [...this.listeners, this.watch.services]) service?.reload?.(config);
    this.adopt(config);
  }

  /** Finishes the mail in flight, and then what it left to be written. Gives whether every thread has ended. */
  async close(): Promise<boolean> {
    // A failure to listen is for `start` to report.
    await this.listening?.catch(() => {});
    await Promise.all(this.listeners.map((listener) => listener.close()));
    this.reporter.close();
    await this.watch.close();
    return !this.watch.isRunning;
  }
}
