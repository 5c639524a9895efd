// Threads that all do one job. Ending a thread while it loads LMDB, or opens the store or a cursor, aborts the
// whole process. So a pool is closed, which lets its work finish, and no command exits before it has `started`.
import type { ResourceLimits } from 'node:worker_threads';
import { Piscina } from 'piscina';
import type { Input, JobName, Output, Setup } from './jobs.ts';

/**
 * `run` gives work to the least busy thread, and each thread starts its work in the order that it was given.
 * `destroy` ends the threads at once, so it is only for a job that is known to open nothing more.
 */
export class Pool<N extends JobName> extends Piscina<Input<N>, Output<N>> {
  /** Resolves once every thread is prepared, or rejects with why one is not. */
  readonly started: Promise<unknown>;

  constructor(name: N, setup: Setup<N>, threads: number, resourceLimits?: ResourceLimits) {
    super({
      filename: new URL('./job.worker.js', import.meta.url).href,
      workerData: [name, setup],
      minThreads: threads,
      maxThreads: threads,
      resourceLimits,
      // Work goes to a thread at once, so that none has to wait for its caller between two pieces.
      concurrentTasksPerWorker: Number.MAX_SAFE_INTEGER,
      // Else an idle thread runs no timers, and LMDB needs one to let go of its snapshot.
      atomics: 'disabled',
      recordTiming: false,
    });
    // A thread that dies while it is idle is replaced. Any other failure rejects the work that it had.
    this.on('error', () => {});
    const prepare = (): Promise<unknown> => this.run(undefined as never, { name: 'prepare' });
    this.started = Promise.all(Array.from({ length: threads }, prepare));
    this.started.catch(() => {});
  }
}
