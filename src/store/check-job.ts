// The job that reads every page and value of a store, for soundness.ts.
import { crc32 } from 'node:zlib';
import { DamagedStore } from './faults.ts';
import { modelStamp } from './models.ts';
import { opening } from './opening.ts';
import { readStoreFile, type Store } from './store.ts';
import type { Tables } from './tables.ts';

/** A model is bare numbers, so only its checksum shows damage. One that release 1.0 fitted has none. */
function isIntact(store: Store, scorer: string): boolean {
  const checksum = modelStamp(store, scorer)?.checksum;
  return checksum === undefined || checksum === crc32(store.tables.models.getBinary(scorer) as Buffer);
}

function decodes(store: Store, name: keyof Tables): boolean {
  // A store of an earlier format lacks the later tables.
  if (name === 'signals' && store.state.format < 3) return true;
  try {
    if (name === 'models')
      return [...store.tables.models.getKeys()].every((scorer) => isIntact(store, scorer));
    // The counts are bare numbers too, and by far the most entries.
    if (name === 'wordlist') return true;
    for (const { value } of store.tables[name].getRange()) if (value === undefined) return false;
    return true;
  } catch {
    return false;
  }
}

function damageIn(file: string): string | undefined {
  try {
    const store = readStoreFile(file);
    const table =
      store && (Object.keys(store.tables) as (keyof Tables)[]).find((name) => !decodes(store, name));
    return table && `is damaged in its table of ${table}`;
  } catch (error) {
    if (error instanceof DamagedStore) return error.damage;
    throw error;
  }
}

export function start(file: string): () => string | undefined {
  opening.checksWhole = true;
  return () => damageIn(file);
}
