// `--apply`: puts settings in force, if they beat the live ones on mail that their search did not see.
import type { Config } from '../../config/schema.ts';
import { type Candidate, candidate, harm, holdoutOf, objection } from '../../lab/holdout.ts';
import { sizeOf } from '../../lab/splits.ts';
import { changeLayers, settingsInForce } from '../../store/applied.ts';
import { storedImports } from '../../store/imports.ts';
import { openStore, type Store } from '../../store/store.ts';
import { remark } from '../output.ts';
import { refit } from '../refit.ts';
import { LEAST_OF_A_CLASS, readCorpus, type Search } from './read-corpus.ts';

/** Settings that win on named mail will run on the store's training, so they must do no harm there either. */
async function harmOnLedger(store: Store, config: Config, { layer }: Candidate): Promise<string | undefined> {
  const corpus = await readCorpus({}, config, store, 0);
  const { spam, ham } = sizeOf(corpus);
  if (Math.min(spam, ham) < LEAST_OF_A_CLASS) return undefined;
  const holdouts = [holdoutOf(corpus, storedImports(store))];
  const live = settingsInForce(store, config.scoring);
  const ours = await candidate('proposed', layer, { live, holdouts });
  const worse = harm(ours, await candidate('live', {}, { live, holdouts }), live.ham_as_spam);
  return worse && `${worse}, on the ledger's own mail`;
}

/** Says what it did, and tells whether it applied the layer. */
export async function applyIfBetter(
  search: Search,
  challenger: Candidate,
  live: Candidate,
): Promise<boolean> {
  const { config, isNamed } = search;
  function refused(reason: string): false {
    remark(`${challenger.name} is not applied: beside ${live.name}, ${reason}`);
    return false;
  }
  const reason = objection(challenger, live, config.scoring.ham_as_spam);
  if (reason) return refused(reason);
  const store = openStore(config.data);
  const worse = isNamed && (await harmOnLedger(store, config, challenger));
  if (worse) return refused(worse);

  changeLayers(store, (layers) => [...layers, challenger.layer]);
  await refit(store, config);
  remark(
    `the store in ${config.data} now scores with ${challenger.name}; "bogogate rollback" takes that back`,
  );
  return true;
}
