// The state of the filter in a few numbers.
import { statSync } from 'node:fs';
import type { Config } from '../config/schema.ts';
import { Quarantine } from '../quarantine/maildir.ts';
import type { Counts, Cutoffs } from '../scoring/scorer.ts';
import { modelStamp } from '../store/models.ts';
import type { Store } from '../store/store.ts';
import type { Classifier } from './classifier.ts';

export interface Status {
  data: string;
  bytes: number;
  scorer: string;
  cutoffs: Cutoffs;
  /** Why every verdict is Unsure, if so. */
  missing: string | undefined;
  fittedAt: number | undefined;
  examples: Counts;
  tokens: number;
  queued: number;
  held: number;
}

/** `classifier` must be up to date. Without `held`, it lists the quarantine, which may be large. */
export function statusOf(
  store: Store,
  classifier: Classifier,
  config: Config,
  held = new Quarantine(config).messageFiles().size,
): Status {
  return {
    data: config.data,
    bytes: statSync(store.file, { throwIfNoEntry: false })?.size ?? 0,
    scorer: classifier.settings.scorer,
    cutoffs: classifier.scorer.cutoffs,
    missing: classifier.missing,
    fittedAt: modelStamp(store, classifier.settings.scorer)?.time,
    examples: store.state.examples,
    tokens: store.size('wordlist'),
    queued: store.size('queue'),
    held,
  };
}
