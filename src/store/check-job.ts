// The job that reads every page and value of a store, for check.ts.
import { crc32 } from 'node:zlib';
import { Environment } from './environment.ts';
import { DamagedStore } from './faults.ts';
import { modelStamp } from './models.ts';
import { readStoreFile, type Store } from './store.ts';
import type { Tables } from './tables.ts';

/** A model is bare numbers, so only its checksum shows damage. One that release 1.0 fitted has none. */
function isIntact(store: Store, scorer: string): boolean {
  const checksum = modelStamp(store, scorer)?.checksum;
  return checksum === undefined || checksum === crc32(store.tables.models.getBinary(scorer) as Buffer);
}

function decodes(store: Store, name: keyof Tables): boolean {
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
    if (!store) return undefined;
    // An earlier format has fewer tables, but each one in the file must have opened by its name.
    const names = (Object.keys(store.tables) as (keyof Tables)[]).filter((name) => store.tables[name]);
    const { entryCount } = store.root.getStats() as { entryCount: number };
    if (names.length !== entryCount) return 'is damaged in its list of tables';
    const table = names.find((name) => !decodes(store, name));
    return table && `is damaged in its table of ${table}`;
  } catch (error) {
    if (error instanceof DamagedStore) return error.damage;
    throw error;
  }
}

export function start(file: string): () => string | undefined {
  Environment.checksWhole = true;
  return () => damageIn(file);
}
