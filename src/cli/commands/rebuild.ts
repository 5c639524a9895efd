import { counted } from '../../counted.ts';
import { rebuildWordlist } from '../../store/amend.ts';
import { openExistingStore } from '../../store/store.ts';
import { HeadStart } from '../../training/head-start.ts';
import { type Call, Command } from '../command.ts';
import { print } from '../output.ts';
import { settle } from '../settle.ts';

export const command = new Command(
  'rebuild',
  'rebuild the wordlist and the model from the ledger; the daemon can keep running',
)
  .examples('bogogate rebuild')
  .run(async ({ config }: Call) => {
    const store = openExistingStore(config.data);
    const headStart = await HeadStart.for(store, config, []);
    rebuildWordlist(store);
    print(`Rebuilt the wordlist: ${counted(store.size('wordlist'), 'token')}.`);
    await settle(store, config, headStart);
  });
