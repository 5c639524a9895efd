// `--apply`: puts settings in force, if they beat the live ones on mail that their search did not see.
import type { Config } from '../config/schema.ts';
import type { ScoringSettings } from '../config/sections/scoring.ts';
import { objection } from '../lab/contest.ts';
import type { Contender } from '../lab/report/comparison.ts';
import { changeLayers } from '../store/applied.ts';
import { openStore } from '../store/store.ts';
import { fitModel } from '../training/model.ts';
import { remark } from './output.ts';

export const APPLY_FLAG = [
  '--apply',
  'switch to the result, if it beats the live settings on unseen mail',
] as const;

/** Says what it did, and tells whether it applied them. */
export async function applyIfBetter(
  config: Config,
  layer: Partial<ScoringSettings>,
  challenger: Contender,
  live: Contender,
): Promise<boolean> {
  const reason = objection(challenger, live, config.scoring.ham_as_spam);
  if (reason) {
    remark(`${challenger.name} is not applied: beside ${live.name}, ${reason}`);
    return false;
  }
  const store = openStore(config.data);
  changeLayers(store, (layers) => [...layers, layer]);
  await fitModel(store, config.scoring);
  remark(
    `the store in ${config.data} now scores with ${challenger.name}; "bogogate rollback" takes that back`,
  );
  return true;
}
