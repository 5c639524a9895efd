// The daemon's fit, as a job.
import type { Config } from '../config/schema.ts';
import { opening } from '../store/opening.ts';
import { openExistingStore } from '../store/store.ts';
import { fitModel } from './model.ts';

export function start({ data, scoring }: Pick<Config, 'data' | 'scoring'>): () => Promise<void> {
  opening.checksWhole = true;
  return () => fitModel(openExistingStore(data), scoring);
}
