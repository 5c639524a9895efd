// Commands score with the same classifier as the daemon, on a store that is opened read-only.
import { Option } from 'commander';
import type { Config } from '../config/schema.ts';
import { SCORERS, type ScoringSettings } from '../config/sections/scoring.ts';
import { Classifier } from '../filter/classifier.ts';
import { readStore } from '../store/store.ts';

export function scorerOption(): Option {
  return new Option('--scorer <name>', 'score with this in place of the configured scorer').choices(SCORERS);
}

export function openClassifier(config: Config, override?: Partial<ScoringSettings>): Promise<Classifier> {
  return new Classifier(readStore(config.data), { override, mayFit: true }).update(config.scoring);
}
