// How commands fit the model: each says what is wrong with the result.
import type { Config } from '../config/schema.ts';
import type { Store } from '../store/store.ts';
import { healthOf, warningLine } from '../training/health.ts';
import { fitIfOverdue, fitModel } from '../training/model.ts';
import { remark } from './output.ts';

function warn(store: Store, { scoring }: Config): void {
  for (const warning of healthOf(store, scoring).warnings) remark(`warning: ${warningLine(warning)}`);
}

export async function refit(store: Store, config: Config): Promise<void> {
  await fitModel(store, config.scoring);
  warn(store, config);
}

export async function refitIfOverdue(store: Store, config: Config): Promise<void> {
  if (await fitIfOverdue(store, config.scoring)) warn(store, config);
}
