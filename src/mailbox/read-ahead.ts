// Reads much mail on another core, a bounded way ahead of whoever takes it.
import { on } from 'node:events';
import { existsSync, statSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { Worker } from 'node:worker_threads';
import { STANDARD_INPUT } from './listing.ts';
import { type Parcel, parcelsOf } from './parcels.ts';

/** Less mail than this is read before a thread has started and warmed up. */
const WORTH_A_THREAD = { files: 1500, bytes: 10_000_000 };

export interface Order {
  files: string[];
  /** Its one number is how many parcels have been taken. */
  taken: Int32Array;
}

export function isWorthAThread(files: string[]): boolean {
  if (availableParallelism() < 2 || files.includes(STANDARD_INPUT)) return false;
  if (files.length >= WORTH_A_THREAD.files) return true;
  return (
    files.reduce((sum, file) => sum + (existsSync(file) ? statSync(file).size : 0), 0) >= WORTH_A_THREAD.bytes
  );
}

export async function* readAhead(files: string[]): AsyncGenerator<Parcel> {
  if (!isWorthAThread(files)) return yield* parcelsOf(files);
  const order: Order = { files, taken: new Int32Array(new SharedArrayBuffer(4)) };
  const worker = new Worker(new URL('./read-ahead.worker.js', import.meta.url), { workerData: order });
  try {
    for await (const [parcel] of on(worker, 'message')) {
      if (!parcel) return;
      Atomics.add(order.taken, 0, 1);
      Atomics.notify(order.taken, 0);
      yield parcel;
    }
  } finally {
    void worker.terminate();
  }
}
