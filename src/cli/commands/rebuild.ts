import type { Command } from 'commander';
import { counted } from '../../counted.ts';
import { rebuildWordlist } from '../../store/amend.ts';
import { openExistingStore } from '../../store/store.ts';
import { HeadStart } from '../../training/head-start.ts';
import { configOf } from '../arguments.ts';
import { print } from '../output.ts';
import { settle } from '../settle.ts';

export function define(program: Command): void {
  program
    .command('rebuild')
    .description('rebuild the wordlist and the model from the ledger; the daemon can keep running')
    .addHelpText('after', '\nExample:\n  bogogate rebuild')
    .action(async (_flags: unknown, command: Command) => {
      const config = await configOf(command);
      const store = openExistingStore(config.data);
      const headStart = await HeadStart.for(store, config, []);
      rebuildWordlist(store);
      print(`Rebuilt the wordlist: ${counted(store.size('wordlist'), 'token')}.`);
      await settle(store, config, headStart);
    });
}
