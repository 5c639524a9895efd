// The daemon's fit, as a job.
import type { Config } from '../config/schema.ts';
import { Environment } from '../store/environment.ts';
import { openExistingStore } from '../store/store.ts';
import { fitModel } from './model.ts';

export function start({ data, scoring }: Pick<Config, 'data' | 'scoring'>): () => Promise<void> {
  Environment.checksWhole = true;
  return () => fitModel(openExistingStore(data), scoring);
}
