import type { Command } from 'commander';
import { backupFile, restore } from '../../store/backup.ts';
import { configOf } from '../arguments.ts';
import { print } from '../output.ts';
import { settle } from '../settle.ts';

export function define(program: Command): void {
  program
    .command('restore')
    .description('replace the store with a backup; the daemon can keep running')
    .argument('<file>', 'a file or folder that `backup` wrote to')
    .addHelpText('after', '\nExample:\n  bogogate restore /var/backups/bogogate.mdb')
    .action(async (source: string, _flags: unknown, command: Command) => {
      const config = await configOf(command);
      const file = backupFile(config.data, source);
      const { store, damaged } = await restore(config.data, file);
      print(`Restored ${file}.${damaged ? ` The damaged store is now ${damaged}.` : ''}`);
      await settle(store, config);
    });
}
