// LMDB needs new pages even to delete, so a full disk would block the pruning that frees space. A
// reserve file is kept beside the store, and is deleted when that happens.
import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { reasonOf } from '../errors.ts';
import { keepOwner, PRIVATE_FILE } from './private-files.ts';
import type { Store } from './store.ts';

const RESERVE_BYTES = 2 ** 21;
/** Few enough that their transaction fits in the reserve. Each step frees the pages for the next. */
const SMALL_STEP = 4;

function reserveFile(storeFile: string): string {
  return `${storeFile}-reserve`;
}

/** Makes the reserve file, if there is room for it. */
export function keepReserve(store: Store): void {
  const file = reserveFile(store.file);
  if (existsSync(file)) return;
  try {
    writeFileSync(file, Buffer.alloc(RESERVE_BYTES), { mode: PRIVATE_FILE, flag: 'wx' });
    keepOwner(file);
  } catch {
    rmSync(file, { force: true });
  }
}

/** For the small writes that opening a store needs. On a full disk, deletes the reserve and tries again. */
export function evenIfFull(storeFile: string, write: () => void): void {
  try {
    write();
  } catch (error) {
    if (!/no space left|quota exceeded/i.test(reasonOf(error))) throw error;
    rmSync(reserveFile(storeFile), { force: true });
    write();
  }
}

/** Runs `prune`, which removes up to `most` things and says how many, even on a full disk. */
export function pruneEvenIfFull(store: Store, prune: (most: number) => number): number {
  try {
    return prune(Infinity);
  } catch {
    rmSync(reserveFile(store.file), { force: true });
    let total = 0;
    // The steps grow, as each may use the room that those before it have freed.
    for (let step = prune(SMALL_STEP); step > 0; step = prune(Math.max(SMALL_STEP, total >> 2)))
      total += step;
    return total;
  }
}
