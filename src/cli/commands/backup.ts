import { statSync } from 'node:fs';
import { UserError } from '../../errors.ts';
import { backUp, backupFile } from '../../store/backup.ts';
import { readStoreFile, storeFile } from '../../store/store.ts';
import { type Call, Command } from '../command.ts';
import { print, shownBytes } from '../output.ts';

async function backup({ config: { data } }: Call, target: string): Promise<void> {
  const store = readStoreFile(storeFile(data));
  if (!store) throw new UserError(`there is no store in ${data} to back up; give its folder with --data`);

  const file = backupFile(data, target);
  await backUp(store, file);
  print(`Wrote ${file} (${shownBytes(statSync(file).size)}) from the store in ${data}.`);
}

export const command = new Command('backup', 'copy the store to a file; the daemon can keep running')
  .argument('<file>', 'the file to write, or a folder to write store.mdb in')
  .note('Held mail is not in the store: copy the quarantine folder as you would any Maildir.')
  .examples('bogogate backup /var/backups/bogogate.mdb')
  .run(backup);
