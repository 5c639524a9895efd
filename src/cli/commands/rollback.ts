import { counted } from '../../counted.ts';
import { UserError } from '../../errors.ts';
import { appliedSettings, changeLayers, settingsInForce } from '../../store/applied.ts';
import { hasStore, openStore } from '../../store/store.ts';
import { type Call, Command } from '../command.ts';
import { print } from '../output.ts';
import { refit } from '../refit.ts';

async function rollback({ config, flags: { all } }: Call<{ all?: boolean }>): Promise<void> {
  const store = hasStore(config.data) ? openStore(config.data) : undefined;
  const layers = store ? appliedSettings(store).layers : [];
  if (!store || layers.length === 0)
    throw new UserError(`nothing to roll back: the store in ${config.data} has no applied settings`);

  changeLayers(store, (present) => (all ? [] : present.slice(0, -1)));
  for (const { scorer } of layers.slice(all ? 0 : -1).toReversed())
    print(scorer ? `Took back the switch to ${scorer} and its settings.` : 'Took back a saved evolved rule.');
  await refit(store, config);

  const left = appliedSettings(store).layers.length;
  const how = left === 0 ? 'as configured' : `with ${counted(left, 'earlier change')} still in force`;
  print(`The store in ${config.data} scores with ${settingsInForce(store, config.scoring).scorer}, ${how}.`);
}

export const command = new Command('rollback', 'take back the last change that tune or evolve made')
  .option('--all', 'take back every one, so that the configuration alone holds')
  .examples('bogogate rollback', 'bogogate rollback --all')
  .run(rollback);
