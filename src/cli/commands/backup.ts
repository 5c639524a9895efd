import { statSync } from 'node:fs';
import type { Command } from 'commander';
import { UserError } from '../../errors.ts';
import { backUp, backupFile } from '../../store/backup.ts';
import { readStoreFile, storeFile } from '../../store/store.ts';
import { configOf } from '../arguments.ts';
import { print, shownBytes } from '../output.ts';

async function backup(target: string, _flags: unknown, command: Command): Promise<void> {
  const { data } = await configOf(command);
  const store = readStoreFile(storeFile(data));
  if (!store) throw new UserError(`there is no store in ${data} to back up; give its folder with --data`);

  const file = backupFile(data, target);
  await backUp(store, file);
  print(`Wrote ${file} (${shownBytes(statSync(file).size)}) from the store in ${data}.`);
}

export function define(program: Command): void {
  program
    .command('backup')
    .description('copy the store to a file; the daemon can keep running')
    .argument('<file>', 'the file to write, or a folder to write store.mdb in')
    .addHelpText(
      'after',
      `
Held mail is not in the store: copy the quarantine folder as you would any Maildir.

Example:
  bogogate backup /var/backups/bogogate.mdb`,
    )
    .action(backup);
}
