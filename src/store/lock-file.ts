// Pairs the store with its lock file. The lock file says which snapshot is the latest, and LMDB finds it by name
// alone. If the store is replaced while a process has it open, the old lock file would ruin the new store.
// So each lock file has a second name, a hard link that ends in the inode number of its data file.
import { randomUUID } from 'node:crypto';
import { linkSync, readdirSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { codeOf } from '../errors.ts';
import { keepOwner, PRIVATE_FILE } from './private-files.ts';
import { evenIfFull } from './reserve.ts';

/** Room for all its readers. LMDB would make a sparse file, and writing to that on a full disk is a SIGBUS. */
const LOCK_BYTES = 72 * 1024;

/** Which file a path names now, if any. */
export function inodeOf(path: string): bigint | undefined {
  return statSync(path, { bigint: true, throwIfNoEntry: false })?.ino;
}

export function lockFile(file: string): string {
  return `${file}-lock`;
}

function secondNames(lock: string): string[] {
  const names = readdirSync(dirname(lock)).filter((name) => name.startsWith(`${basename(lock)}.`));
  return names.map((name) => join(dirname(lock), name));
}

/** Each process that has the store open then stops writing to it, and the next to open it makes a new lock file. */
export function discardLock(file: string): void {
  const lock = lockFile(file);
  for (const name of [lock, ...secondNames(lock)]) rmSync(name, { force: true });
}

function linkUnlessThere(existing: string, name: string): void {
  try {
    linkSync(existing, name);
  } catch (error) {
    if (codeOf(error) !== 'EEXIST') throw error;
  }
}

/** Processes that do this at once all end with the same lock file, since only the first link to `own` is made. */
function pair(file: string): void {
  const lock = lockFile(file);
  const own = `${lock}.${inodeOf(file)}`;
  const found = statSync(lock, { bigint: true, throwIfNoEntry: false });
  const isPaired = found && found.ino === inodeOf(own);
  if (isPaired && found.size > 0) return;
  if (isPaired) discardLock(file);

  // A lock file of release 1.0 has one name, and its daemon may be running.
  if (found?.blocks && statSync(file).size > 0 && secondNames(lock).length === 0) linkUnlessThere(lock, own);
  const draft = `${lock}-${randomUUID()}`;
  try {
    if (!inodeOf(own)) {
      evenIfFull(file, () => writeFileSync(draft, Buffer.alloc(LOCK_BYTES), { mode: PRIVATE_FILE }));
      keepOwner(draft);
      linkUnlessThere(draft, own);
      rmSync(draft);
    }
    linkSync(own, draft);
    renameSync(draft, lock);
  } finally {
    rmSync(draft, { force: true });
  }
  for (const name of secondNames(lock)) if (name !== own) rmSync(name, { force: true });
}

/** Makes sure that the lock file belongs to this data file, and that its disk space is allocated. */
export function prepareLock(file: string): void {
  try {
    pair(file);
  } catch (error) {
    // If the folder is read-only or has no hard links, LMDB uses the lock file as it is, or says why it cannot.
    if (!['EACCES', 'EPERM', 'EROFS', 'ENOTSUP', 'ENOSYS'].includes(codeOf(error) ?? '')) throw error;
  }
}
