// The state of the filter in a few numbers.
import { statSync } from 'node:fs';
import type { Config } from '../config/schema.ts';
import type { Counts, Cutoffs } from '../scoring/scorer.ts';
import { Quarantine } from '../store/quarantine.ts';
import type { Store } from '../store/store.ts';
import { modelStamp } from '../training/model.ts';
import type { Judge } from './judge.ts';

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

/** `judge` must be up to date. Without `held`, it lists the quarantine, which may be large. */
export function statusOf(
  store: Store,
  judge: Judge,
  config: Config,
  held = new Quarantine(config).messageFiles().size,
): Status {
  return {
    data: config.data,
    bytes: statSync(store.file, { throwIfNoEntry: false })?.size ?? 0,
    scorer: judge.settings.scorer,
    cutoffs: judge.scorer.cutoffs,
    missing: judge.missing,
    fittedAt: modelStamp(store, judge.settings.scorer)?.time,
    examples: store.state.examples,
    tokens: store.size('wordlist'),
    queued: store.size('queue'),
    held,
  };
}
