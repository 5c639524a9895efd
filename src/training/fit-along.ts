// Fits the model on another core while a command is still changing the training. It is only a head start:
// where it comes to nothing, the fit stays due, and `fitModel` does it.
import { once } from 'node:events';
import { availableParallelism } from 'node:os';
import { Worker } from 'node:worker_threads';
import type { Config } from '../config/schema.ts';
import type { ScoringSettings } from '../config/sections/scoring.ts';
import { loadMethod } from '../scoring/methods.ts';
import { settingsInForce } from '../store/applied.ts';
import type { Store } from '../store/store.ts';
import { type Fitted, isFitDue, switchModel } from './model.ts';

export interface Order {
  data: string;
  settings: ScoringSettings;
  /** Its one number becomes 1 once the command has made its last change. */
  isOver: Int32Array;
}

/** To be called after the last change. */
export type FinishFit = () => Promise<void>;

export async function fitAlong(store: Store, { data, scoring }: Config): Promise<FinishFit | undefined> {
  const settings = settingsInForce(store, scoring);
  if (availableParallelism() < 2 || !(await loadMethod(settings.scorer)).fitsAsTheyCome) return undefined;
  const order: Order = { data, settings, isOver: new Int32Array(new SharedArrayBuffer(4)) };
  const worker = new Worker(new URL('./fit-along.worker.js', import.meta.url), { workerData: order });
  const fitting = once(worker, 'message').catch(() => []) as Promise<Fitted[]>;
  worker.unref();
  return async () => {
    worker.ref();
    Atomics.store(order.isOver, 0, 1);
    Atomics.notify(order.isOver, 0);
    const [fitted] = isFitDue(store, scoring) ? await fitting : [];
    if (fitted) switchModel(store, fitted);
    void worker.terminate();
  };
}
