// Every job: work that runs beside its caller, on a pool of threads (pool.ts) or in a process (process.ts).
// A job's module exports `start`, which prepares once for each thread, and gives the function that does the work.
export const JOBS = {
  scan: () => import('../daemon/scan-job.ts'),
  classify: () => import('../cli/classify/job.ts'),
  headStart: () => import('../training/head-start-job.ts'),
  fit: () => import('../training/model.ts'),
  checkStore: () => import('../store/check-job.ts'),
};

export type JobName = keyof typeof JOBS;

type Start<N extends JobName> = Awaited<ReturnType<(typeof JOBS)[N]>>['start'];
type Work<N extends JobName> = Awaited<ReturnType<Start<N>>>;

export type Setup<N extends JobName> = Parameters<Start<N>>[0];
export type Input<N extends JobName> = Parameters<Work<N>>[0];
export type Output<N extends JobName> = Awaited<ReturnType<Work<N>>>;

/** What the process of a job prints. */
export type FromProcess = { type: 'done'; output: unknown } | { type: 'failed'; reason: string };
