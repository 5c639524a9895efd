// Ending a thread while it loads LMDB, or opens the store or a cursor, aborts the whole process, by `terminate`
// and by `process.exit` alike. So a thread is asked to end, or is not ended before it has spoken.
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

/** Resolves at a new thread's first message, or at its end. */
export function firstWord(worker: Worker): Promise<unknown> {
  return new Promise((resolve) => worker.once('message', resolve).once('exit', resolve));
}
