import { counted } from '../../counted.ts';
import { rebuildWordlist } from '../../store/amend.ts';
import { settingsInForce } from '../../store/applied.ts';
import { forgetLastGood } from '../../store/models.ts';
import { openExistingStore } from '../../store/store.ts';
import { HeadStart } from '../../training/head-start.ts';
import { type Call, Command } from '../command.ts';
import { print } from '../output.ts';
import { settle } from '../settle.ts';

export const command = new Command(
  'rebuild',
  'rebuild the wordlist and the model from the ledger; the daemon can keep running',
)
  .option(
    '--accept',
    'accept a lower catch rate: compare later fits with this one, not with the last good one',
  )
  .examples('bogogate rebuild')
  .run(async ({ config, flags }: Call<{ accept?: boolean }>) => {
    const store = openExistingStore(config.data);
    if (flags.accept) forgetLastGood(store, settingsInForce(store, config.scoring).scorer);
    const headStart = await HeadStart.for(store, config, []);
    rebuildWordlist(store);
    print(`Rebuilt the wordlist: ${counted(store.size('wordlist'), 'token')}.`);
    await settle(store, config, headStart);
  });
