// The parts of the daemon that use the store: the classifier, the scan workers, and the threads that write. They
// start and stop together, so that none goes on with a file that the others have closed.
import type { Config } from '../config/schema.ts';
import { codeOf, reasonOf } from '../errors.ts';
import { Classifier } from '../filter/classifier.ts';
import { Quarantine } from '../quarantine/maildir.ts';
import type { Store } from '../store/store.ts';
import { threadsFor } from './plan.ts';
import { ScanWorkers } from './scan-workers.ts';
import type { Service } from './service.ts';
import { ServiceThread, type ThreadContext } from './service-thread.ts';
import type { ToWriter } from './writer.ts';

export class StoreServices implements Service {
  private readonly store: Store;
  readonly classifier: Classifier;
  readonly scanWorkers: ScanWorkers;
  readonly writer: ServiceThread<ToWriter>;
  private readonly threads: ServiceThread<never>[];
  private readonly context: ThreadContext;

  constructor(store: Store, context: ThreadContext) {
    this.store = store;
    this.context = context;
    this.classifier = new Classifier(store);
    this.scanWorkers = new ScanWorkers(context);
    this.writer = new ServiceThread<ToWriter>('writer', context);
    this.threads = [
      this.writer,
      ...threadsFor(context.config).map((name) => new ServiceThread(name, context)),
    ];
  }

  /** Waits for the write lock. Rejects if a service refuses to start, which is then tried again. */
  async start(): Promise<void> {
    await Promise.all([...this.threads.map((thread) => thread.start()), this.sayWhatIsMissing()]);
  }

  private async sayWhatIsMissing(): Promise<void> {
    const { config, log } = this.context;
    try {
      if (Object.values(config.actions).includes('quarantine')) new Quarantine(config).create();
      const { missing } = await this.classifier.follow(config.scoring);
      if (missing) log.warn(`all mail passes as Unsure for now: ${missing}`);
    } catch (error) {
      log.error(reasonOf(error));
    }
  }

  /** A quick check. It fails also where LMDB has given the file up, as it does after a failure to commit. */
  get isUsable(): boolean {
    try {
      if (this.store.isReplaced) return false;
      this.store.checkPages();
      return this.store.state !== undefined;
    } catch (error) {
      // A flood of clients can use up the file descriptors, which says nothing of the store.
      return ['EMFILE', 'ENFILE'].includes(codeOf(error) ?? '');
    }
  }

  get isRunning(): boolean {
    return this.threads.some((thread) => thread.isRunning);
  }

  reload(config: Config): void {
    for (const service of [...this.threads, this.scanWorkers]) service.reload(config);
  }

  async close(): Promise<void> {
    await this.scanWorkers.close();
    await Promise.all(this.threads.map((thread) => thread.close()));
    await this.store.close();
  }
}
