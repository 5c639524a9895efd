// Follows the ledger as another thread writes it, and fits what it holds at the end. It throws if an example
// that it has taken is changed after all.
import { isDeepStrictEqual } from 'node:util';
import { parentPort, workerData } from 'node:worker_threads';
import { loadMethod } from '../scoring/methods.ts';
import type { LiveExample } from '../scoring/scorer.ts';
import { type Entry, labelOf } from '../store/entry.ts';
import { labelledExample } from '../store/ledger.ts';
import { readStore, type Store } from '../store/store.ts';
import type { Order } from './fit-along.ts';
import { type Fitted, storedTraining } from './model.ts';

/** How many changes one snapshot serves for. While it is open, the writer cannot reuse pages. */
const STEP = 500;
const LOOK_EVERY_MS = 10;

/** When it returns, the store's snapshot holds exactly the examples that it gave. */
function* arriving(store: Store, isOver: Int32Array): Generator<LiveExample> {
  const { changes, ledger } = store.tables;
  const taken = new Map<string, string>();
  for (let start = 0; ; ) {
    const isLast = Atomics.load(isOver, 0) === 1;
    store.refresh();
    const changed = [...changes.getRange({ start, limit: STEP })];
    for (const { key: serial, value: fingerprint } of changed) {
      start = serial + 1;
      const entry = ledger.get(fingerprint) as Entry;
      const version = `${labelOf(entry)} ${entry.storedAt}`;
      if (taken.get(fingerprint) === version) continue;
      if (taken.has(fingerprint)) throw new Error('an example has changed');
      const labelled = labelledExample(store, fingerprint);
      if (!labelled) continue;
      taken.set(fingerprint, version);
      yield { fingerprint, ...labelled };
    }
    if (changed.length === STEP) continue;
    if (isLast) return;
    Atomics.wait(isOver, 0, 0, LOOK_EVERY_MS);
  }
}

async function fit({ data, settings, isOver }: Order): Promise<void> {
  const method = await loadMethod(settings.scorer);
  const store = readStore(data);
  const importStamps = (): unknown => [...store.tables.imports.getRange()];
  const imports = importStamps();
  const model = method.fit?.({ ...storedTraining(store), examples: () => arriving(store, isOver) }, settings);
  if (!isDeepStrictEqual(imports, importStamps())) throw new Error('the imports have changed');
  parentPort?.postMessage({ settings, serial: store.state.serial, model } satisfies Fitted);
}

void fit(workerData as Order);
