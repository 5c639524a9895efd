// The parts of the daemon that use the store: the classifier, the scan workers, and the threads that write. They
// start and stop together, so that none goes on with a file that the others have closed.
import type { Config } from '../config/schema.ts';
import { codeOf, reasonOf } from '../errors.ts';
import type { Classifier } from '../filter/classifier.ts';
import { followingClassifier } from '../filter/following.ts';
import { Quarantine } from '../quarantine/maildir.ts';
import type { Store } from '../store/store.ts';
import { threadsFor } from './plan.ts';
import { ScanWorkers } from './scan-workers.ts';
import type { Service } from './service.ts';
import { ServiceThread, type ThreadContext } from './service-thread.ts';
import type { ToWriter } from './writer.ts';

export class StoreServices implements Service {
  readonly store: Store;
  readonly classifier: () => Promise<Classifier>;
  readonly scanWorkers: ScanWorkers;
  readonly writer: ServiceThread<ToWriter>;
  private readonly threads: ServiceThread<never>[];
  private readonly context: ThreadContext;

  constructor(store: Store, context: ThreadContext) {
    const { config, log } = context;
    this.store = store;
    this.context = { ...context };
    this.classifier = followingClassifier(store, () => this.context.config.scoring);
    this.scanWorkers = new ScanWorkers(config, log);
    this.writer = new ServiceThread<ToWriter>('writer', context);
    this.threads = [this.writer, ...threadsFor(config).map((name) => new ServiceThread(name, context))];
  }

  /** Waits for the write lock. Rejects if a service refuses to start, which is then tried again. */
  async start(): Promise<void> {
    await Promise.all([...this.threads.map((thread) => thread.start()), this.sayWhatIsMissing()]);
  }

  private async sayWhatIsMissing(): Promise<void> {
    const { config, log } = this.context;
    try {
      if (Object.values(config.actions).includes('quarantine')) new Quarantine(config).create();
      const { missing } = await this.classifier();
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

  prepare(config: Config): () => void {
    const steps = [...this.threads, this.scanWorkers].map((service) => service.prepare(config));
    return () => {
      this.context.config = config;
      for (const step of steps) step();
    };
  }

  async close(): Promise<void> {
    await this.scanWorkers.close();
    await Promise.all(this.threads.map((thread) => thread.close()));
    await this.store.close();
  }
}
