// The state of the filter in a few numbers.
import { statSync } from 'node:fs';
import type { Config } from '../config/schema.ts';
import type { Counts, Cutoffs } from '../scoring/scorer.ts';
import { modelStamp } from '../store/models.ts';
import { type Health, healthOf } from '../training/health.ts';
import type { Classifier } from './classifier.ts';

export interface Status {
  data: string;
  bytes: number;
  scorer: string;
  cutoffs: Cutoffs;
  /** Why every verdict is Unsure, if so. */
  missing: string | undefined;
  fittedAt: number | undefined;
  health: Health;
  examples: Counts;
  tokens: number;
  queued: number;
  held: number;
}

/** `classifier` must be up to date. `held` is how many messages are in quarantine. */
export function statusOf(classifier: Classifier, config: Config, held: number): Status {
  const { store } = classifier;
  return {
    data: config.data,
    bytes: statSync(store.file, { throwIfNoEntry: false })?.size ?? 0,
    scorer: classifier.settings.scorer,
    cutoffs: classifier.scorer.cutoffs,
    missing: classifier.missing,
    fittedAt: modelStamp(store, classifier.settings.scorer)?.time,
    health: healthOf(store, config.scoring),
    examples: store.state.examples,
    tokens: store.size('wordlist'),
    queued: store.size('queue'),
    held,
  };
}
