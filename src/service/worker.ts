import { Worker } from 'node:worker_threads';

/** Left to itself, each thread's space for new objects grows to 48 MB, and stays so. */
const YOUNG_MEGABYTES = 6;

/** Starts one of the daemon's threads, from the file `NAME.worker.ts`. */
export function startWorker(name: string, workerData: unknown): Worker {
  return new Worker(new URL(`./${name}.worker.js`, import.meta.url), {
    workerData,
    resourceLimits: { maxYoungGenerationSizeMb: YOUNG_MEGABYTES },
  });
}
