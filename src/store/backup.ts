// Backs up and restores the store, while the daemon runs.
import { randomUUID } from 'node:crypto';
import {
  chmodSync,
  closeSync,
  fsyncSync,
  openSync,
  realpathSync,
  renameSync,
  type Stats,
  statSync,
  symlinkSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, dirname, join, resolve } from 'node:path';
import type { Database } from 'lmdb';
import { reasonOf, UserError } from '../errors.ts';
import { checkStore } from './check.ts';
import { lmdb } from './environment.ts';
import { DamagedStore } from './faults.ts';
import { upgrade } from './migrations.ts';
import { keepOwner, PRIVATE_FILE } from './private-files.ts';
import { inScratchFolder } from './scratch-folder.ts';
import { openStore, readStoreFile, type Store, storeFile } from './store.ts';
import type { Tables } from './tables.ts';

/** The file that `path` names as a backup of the store in `folder`: itself, or the store file in it. */
export function backupFile(folder: string, path: string): string {
  const stat = (file: string): Stats | undefined => statSync(file, { throwIfNoEntry: false });
  const file = resolve(path.endsWith('/') || stat(path)?.isDirectory() ? storeFile(path) : path);
  const [backup, live] = [stat(file), stat(storeFile(folder))];
  // A backup is renamed into place, which would replace a device or a link.
  if (path === '-' || (backup && !backup.isFile())) {
    throw new UserError(`${path} is not a plain file; a backup cannot go through a pipe or a device`);
  }
  if (backup && backup.ino === live?.ino && backup.dev === live.dev) {
    throw new UserError(`${file} is the store itself; name another file`);
  }
  return backup ? realpathSync(file) : file;
}

/**
 * Writes one consistent, compacted snapshot, which only its owner can read. The file appears whole and checked or
 * not at all, so a damaged store never takes the place of a good backup.
 */
export async function backUp(store: Store, file: string): Promise<void> {
  try {
    await inScratchFolder(dirname(file), async (scratch, stop) => {
      const copy = join(scratch, 'copy');
      await store.root.backup(copy, true);
      chmodSync(copy, PRIVATE_FILE);
      await checkStore(copy, stop);
      const fd = openSync(copy, 'r');
      fsyncSync(fd);
      closeSync(fd);
      renameSync(copy, file);
    });
    keepOwner(file);
  } catch (error) {
    if (error instanceof DamagedStore) throw new DamagedStore(store.file, error.damage);
    throw new UserError(`cannot write the backup ${file}: ${reasonOf(error)}`);
  }
}

function copyTable(from: Database | undefined, to: Database): void {
  to.clearSync();
  for (const key of from?.getKeys() ?? []) to.putSync(key, lmdb.asBinary(from?.getBinary(key) as Buffer));
}

/** One transaction on the live file, so every process that has it open switches at once. */
function copyInto(live: Store, backup: Store): void {
  live.write(() => {
    // Serials never go back: that is how readers notice the change.
    const serial = Math.max(live.state.serial, backup.state.serial) + 1;
    for (const name of Object.keys(live.tables) as (keyof Tables)[]) {
      copyTable(backup.tables[name] as Database | undefined, live.tables[name] as Database);
    }
    live.state = { ...backup.state, serial, resetSerial: serial };
    // A model that was up to date in the backup needs no fit.
    for (const { key, value } of backup.tables.modelStamps.getRange())
      if (value.serial === backup.state.serial) live.tables.modelStamps.putSync(key, { ...value, serial });
    upgrade(live);
  });
}

/** Opens it through a link, so that its lock file is not made beside it. */
function readBackup(file: string): Promise<Store> {
  return inScratchFolder(tmpdir(), async (scratch, stop) => {
    const link = join(scratch, basename(file));
    symlinkSync(file, link);
    let problem = 'is missing or empty';
    try {
      await checkStore(link, stop);
      const backup = readStoreFile(link);
      if (backup) return backup;
    } catch (error) {
      if (!(error instanceof DamagedStore)) throw new UserError(reasonOf(error).replaceAll(link, file));
      problem = 'is damaged, or is not a backup';
    }
    throw new UserError(
      `${file} ${problem}; name a file that \`bogogate backup\` wrote, and that is not compressed`,
    );
  });
}

/** Gives the restored store and, if the old one was damaged, the path that it was moved to. */
export async function restore(folder: string, file: string): Promise<{ store: Store; damaged?: string }> {
  const backup = await readBackup(file);
  try {
    const damaged = await setAsideIfDamaged(storeFile(folder));
    const store = openStore(folder);
    copyInto(store, backup);
    return { store, damaged };
  } finally {
    await backup.close();
  }
}

async function setAsideIfDamaged(file: string): Promise<string | undefined> {
  try {
    await checkStore(file);
    return undefined;
  } catch (error) {
    if (!(error instanceof DamagedStore)) throw error;
    const damaged = `${file}.damaged-${randomUUID().slice(0, 8)}`;
    renameSync(file, damaged);
    return damaged;
  }
}
