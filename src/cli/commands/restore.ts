import { backupFile, restore } from '../../store/backup.ts';
import { type Call, Command } from '../command.ts';
import { print } from '../output.ts';
import { settle } from '../settle.ts';

export const command = new Command('restore', 'replace the store with a backup; the daemon can keep running')
  .argument('<file>', 'a file or folder that `backup` wrote to')
  .examples('bogogate restore /var/backups/bogogate.mdb')
  .run(async ({ config }: Call, source: string) => {
    const file = backupFile(config.data, source);
    const { store, damaged } = await restore(config.data, file);
    print(`Restored ${file}.${damaged ? ` The damaged store is now ${damaged}.` : ''}`);
    await settle(store, config);
  });
