// Runs a service on a thread of its own, where it may wait for LMDB's write lock or compute at length
// without holding up mail. This is the daemon's side; thread-main.ts is the thread's.
import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import type { DestinationStream, Logger } from 'pino';
import type { Config } from '../config/schema.ts';
import { reasonOf, UserError } from '../errors.ts';
import type { Service } from '../filter/service.ts';
import { SECOND } from '../time.ts';

export type ToThread = { config: Config } | { note: unknown } | { close: true };
export type FromThread = { line: string } | { started: true } | { refused: string };

export interface ThreadContext {
  config: Config;
  log: Logger;
  logLines: DestinationStream;
}

const RESTART_AFTER = 5 * SECOND;
const CLOSE_WITHIN = 10 * SECOND;

/** A thread that dies is logged and started again; mail does not depend on it. */
export class Thread<Note = never> implements Service {
  private readonly name: string;
  private readonly context: ThreadContext;
  private worker: Worker | undefined;
  private restart: NodeJS.Timeout | undefined;
  private isClosing = false;

  /** `name` is that of the file `NAME.worker.ts`. */
  constructor(name: string, context: ThreadContext) {
    this.name = name;
    this.context = { ...context };
  }

  /** Rejects if the service cannot start, with its own message where the user can mend that. */
  start(): Promise<void> {
    const { config, log, logLines } = this.context;
    const worker = new Worker(new URL(`./${this.name}.worker.js`, import.meta.url), { workerData: config });
    this.worker = worker;
    worker.once('exit', () => {
      this.worker = undefined;
    });
    return new Promise((resolve, reject) => {
      worker.on('error', reject).on('message', (message: FromThread) => {
        if ('line' in message) logLines.write(message.line);
        else if ('refused' in message) reject(new UserError(message.refused));
        else {
          worker.on('error', (error) => log.error({ err: error }, `the ${this.name} thread failed`));
          worker.once('exit', () => this.startLater());
          resolve();
        }
      });
    });
  }

  private startLater(): void {
    if (this.isClosing) return;
    this.restart = setTimeout(() => {
      this.start().catch((error) => {
        this.context.log.error(`the ${this.name} thread cannot start: ${reasonOf(error)}`);
        this.startLater();
      });
    }, RESTART_AFTER);
  }

  private post(message: ToThread): void {
    this.worker?.postMessage(message);
  }

  /** Gives false if the thread is down, and the note is lost. */
  send(note: Note): boolean {
    this.post({ note });
    return this.worker !== undefined;
  }

  prepare(config: Config): () => void {
    return () => {
      this.context.config = config;
      this.post({ config });
    };
  }

  async close(): Promise<void> {
    this.isClosing = true;
    clearTimeout(this.restart);
    const { worker } = this;
    if (!worker) return;
    this.post({ close: true });
    await once(worker, 'exit', { signal: AbortSignal.timeout(CLOSE_WITHIN) }).catch(() => worker.terminate());
  }
}
