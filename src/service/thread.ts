// Runs a service on a thread of its own, where it may wait for LMDB's write lock or compute at length
// without holding up mail. This is the daemon's side; thread-main.ts is the thread's.
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Worker } from 'node:worker_threads';
import type { DestinationStream, Logger } from 'pino';
import type { Config } from '../config/schema.ts';
import { reasonOf, UserError } from '../errors.ts';
import { SECOND } from '../time.ts';
import type { Service } from './service.ts';
import { startWorker } from './worker.ts';

export type ToThread = { config: Config } | { note: unknown } | { close: true };
export type FromThread = { line: string } | { started: true } | { refused: string };

export interface ThreadContext {
  config: Config;
  log: Logger;
  logLines: DestinationStream;
}

const RESTART_AFTER = 5 * SECOND;
const CLOSE_WITHIN = 10 * SECOND;
const TERMINATE_WITHIN = 3 * SECOND;

/** A thread that dies is logged and started again; mail does not depend on it. */
export class Thread<Note = never> implements Service {
  private readonly name: string;
  private readonly context: ThreadContext;
  private worker: Worker | undefined;
  private restart: NodeJS.Timeout | undefined;
  private isClosing = false;
  /** How often it has ended, and so lost the notes that it had. */
  exits = 0;

  /** `name` is that of the file `NAME.worker.ts`. */
  constructor(name: string, context: ThreadContext) {
    this.name = name;
    this.context = { ...context };
  }

  /** Rejects if the service cannot start, with its own message where the user can mend that. */
  start(): Promise<void> {
    const { config, log, logLines } = this.context;
    const worker = startWorker(this.name, config);
    this.worker = worker;
    worker.once('exit', () => {
      this.worker = undefined;
      this.exits++;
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

  get isRunning(): boolean {
    return this.worker !== undefined;
  }

  private post(message: ToThread): void {
    this.worker?.postMessage(message);
  }

  /** The note is lost if the thread is down. */
  send(note: Note): void {
    this.post({ note });
  }

  prepare(config: Config): () => void {
    return () => {
      this.context.config = config;
      this.post({ config });
    };
  }

  /** One that waits for the write lock cannot be ended, and is left running. */
  async close(): Promise<void> {
    this.isClosing = true;
    clearTimeout(this.restart);
    const { worker } = this;
    if (!worker) return;
    this.post({ close: true });
    await once(worker, 'exit', { signal: AbortSignal.timeout(CLOSE_WITHIN) }).catch(() =>
      Promise.race([worker.terminate(), sleep(TERMINATE_WITHIN)]),
    );
  }
}
