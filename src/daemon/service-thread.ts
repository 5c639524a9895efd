// Runs a service on a thread of its own, where it may wait for LMDB's write lock or compute at length
// without holding up mail. This is the daemon's side; service.worker.ts is the thread's.
import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import type { DestinationStream, Logger } from 'pino';
import type { Config } from '../config/schema.ts';
import { reasonOf, UserError } from '../errors.ts';
import { SECOND } from '../time.ts';
import type { ServiceName } from './plan.ts';
import { CLOSE_WITHIN, type Service, THREAD_LIMITS } from './service.ts';

export type ToService =
  { type: 'message'; body: unknown } | { type: 'reload'; config: Config } | { type: 'close' };

export type FromService =
  | { type: 'started' | 'received' }
  | { type: 'log'; line: string }
  /** The service objects to its configuration. */
  | { type: 'refused'; reason: string };

/** One object serves all the threads, and a reload replaces its `config`. */
export interface ThreadContext {
  config: Config;
  log: Logger;
  logLines: DestinationStream;
  /** Called whenever the thread dies or logs an error. */
  onFailure(): void;
}

const RESTART_AFTER = 5 * SECOND;
const EXIT_WITHIN = 3 * SECOND;

/** A thread that dies is logged and started again; mail does not depend on it. */
export class ServiceThread<Message = never> implements Service {
  /** How many messages were sent that the thread has yet to take. */
  pending = 0;
  private readonly name: ServiceName;
  private readonly context: ThreadContext;
  /** None while it is down. */
  private worker: Worker | undefined;
  private restart: NodeJS.Timeout | undefined;
  private isClosing = false;

  constructor(name: ServiceName, context: ThreadContext) {
    this.name = name;
    this.context = context;
  }

  /** Rejects if the service cannot start, with its own message where the user can mend that. */
  start(): Promise<void> {
    const { config, log, logLines, onFailure } = this.context;
    const worker = new Worker(new URL('./service.worker.js', import.meta.url), {
      workerData: { name: this.name, config },
      resourceLimits: THREAD_LIMITS,
    });
    this.worker = worker;
    worker.once('exit', () => {
      this.worker = undefined;
      this.pending = 0;
      onFailure();
      this.startLater();
    });
    return new Promise((resolve, reject) => {
      // One that cannot open the store logs why, and ends.
      worker.once('exit', () => resolve());
      worker.on('error', reject).on('message', (message: FromService) => {
        if (message.type === 'received') {
          this.pending--;
        } else if (message.type === 'log') {
          logLines.write(message.line);
          if (message.line.startsWith('{"level":"error"')) onFailure();
        } else if (message.type === 'refused') {
          reject(new UserError(message.reason));
        } else {
          worker.on('error', (error) => log.error({ err: error }, `the ${this.name} thread failed`));
          resolve();
        }
      });
    });
  }

  private startLater(): void {
    if (this.isClosing) return;
    const fail = (error: unknown): void =>
      this.context.log.error(`the ${this.name} thread cannot start: ${reasonOf(error)}`);
    this.restart = setTimeout(() => this.start().catch(fail), RESTART_AFTER);
  }

  get isRunning(): boolean {
    return this.worker !== undefined;
  }

  private post(message: ToService): void {
    this.worker?.postMessage(message);
  }

  /** The message is lost if the thread is down. */
  send(body: Message): void {
    if (this.worker) this.pending++;
    this.post({ type: 'message', body });
  }

  reload(config: Config): void {
    this.post({ type: 'reload', config });
  }

  /** One that waits for the write lock cannot be ended, and is left running. */
  async close(): Promise<void> {
    this.isClosing = true;
    clearTimeout(this.restart);
    const { worker } = this;
    if (!worker) return;
    this.post({ type: 'close' });
    await once(worker, 'exit', { signal: AbortSignal.timeout(CLOSE_WITHIN + EXIT_WITHIN) }).catch(() => {});
  }
}
