// The classifier that a command scores with: the daemon's own, on a store opened to read.
import { Option } from 'commander';
import type { Config } from '../config/schema.ts';
import { SCORERS, type ScoringSettings } from '../config/sections/scoring.ts';
import { Classifier } from '../filter/classifier.ts';
import { readStore, type Store } from '../store/store.ts';

export function scorerOption(): Option {
  return new Option('--scorer <name>', 'score with this in place of the configured scorer').choices(SCORERS);
}

export async function openClassifier(
  config: Config,
  override: Partial<ScoringSettings> = {},
): Promise<{ store: Store; classifier: Classifier }> {
  const store = readStore(config.data);
  return {
    store,
    classifier: await new Classifier(store, { override, mayFit: true }).update(config.scoring),
  };
}
