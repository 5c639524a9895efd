// A classifier that follows the store, for a thread that scores live mail.
import type { ScoringSettings } from '../config/sections/scoring.ts';
import { ReplacedStore } from '../store/faults.ts';
import type { Store } from '../store/store.ts';
import { Classifier } from './classifier.ts';

/** Under load, it looks for new training only this often. */
const CATCH_UP_EVERY_MS = 2;

export function followingClassifier(
  store: Store,
  settings: () => ScoringSettings,
): () => Promise<Classifier> {
  const classifier = new Classifier(store);
  let updatedAt = Number.NEGATIVE_INFINITY;
  return async () => {
    const now = performance.now();
    if (now - updatedAt < CATCH_UP_EVERY_MS) return classifier;
    if (store.isReplaced) throw new ReplacedStore(store.file);
    // A thread that always has mail waiting may not reach the timer that would do this.
    store.refresh();
    await classifier.update(settings());
    updatedAt = now;
    return classifier;
  };
}
