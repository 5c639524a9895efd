// Threads that all do one job. Ending a thread while it loads LMDB, or opens the store or a cursor, aborts the
// whole process. So a pool is closed, which lets its work finish, and no command exits before it has `started`.
import type { ResourceLimits } from 'node:worker_threads';
import { Piscina } from 'piscina';
import type { Input, JobName, Output, Setup, ToJob } from './jobs.ts';

export class Pool<N extends JobName> {
  /** Resolves once every thread is prepared, or rejects with why one is not. */
  readonly started: Promise<unknown>;
  private readonly piscina: Piscina<ToJob, Output<N>>;

  constructor(name: N, setup: Setup<N>, threads: number, resourceLimits?: ResourceLimits) {
    this.piscina = new Piscina({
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
    this.piscina.on('error', () => {});
    this.started = Promise.all(Array.from({ length: threads }, () => this.piscina.run({ type: 'start' })));
    this.started.catch(() => {});
  }

  /** The least busy thread takes it. Each thread starts its work in the order that it was given. */
  run(input: Input<N>): Promise<Output<N>> {
    return this.piscina.run({ type: 'run', input });
  }

  /** Ends the threads once their work is done. */
  close(): Promise<void> {
    return this.piscina.close();
  }

  /** Ends them at once. Only for a job that is known to open nothing more. */
  destroy(): Promise<void> {
    return this.piscina.destroy();
  }
}
