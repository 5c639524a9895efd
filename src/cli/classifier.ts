// Commands score with the same classifier as the daemon, on a store that is opened read-only.
import type { Config } from '../config/schema.ts';
import type { ScoringSettings } from '../config/sections/scoring.ts';
import { Classifier } from '../filter/classifier.ts';
import { readStore } from '../store/store.ts';

export interface ScoreFlags {
  scorer?: ScoringSettings['scorer'];
  json?: boolean;
}

export function openClassifier(config: Config, { scorer }: ScoreFlags = {}): Promise<Classifier> {
  const override = scorer && { scorer };
  return new Classifier(readStore(config.data), { override, mayFit: true }).update(config.scoring);
}
