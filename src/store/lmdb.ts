// The LMDB library, and the options with which every process opens the store.
import { createRequire } from 'node:module';
import type { RootDatabaseOptionsWithPath } from 'lmdb';
import { limitOn } from '../limits.ts';
import { PRIVATE_FILE } from './private-files.ts';

/** The library's CommonJS build, which is one file and so loads sooner. */
export const lmdb = createRequire(import.meta.url)('lmdb') as typeof import('lmdb');

/**
 * Address space, not memory or disk. A store that outgrows its map gets a second of twice the size, and lmdb
 * crashes if there is no room for that. So the map leaves as much room to grow as `ulimit -v` can spare.
 */
function mapSize(size: number): number {
  return size + Math.min(2 ** 36, Math.floor(limitOn('address space') / 8));
}

export function rootOptions(file: string, size: number, readOnly: boolean): RootDatabaseOptionsWithPath {
  return {
    path: file,
    noSubdir: true,
    readOnly,
    overlappingSync: false,
    maxDbs: 32,
    maxReaders: 1024,
    mapSize: mapSize(size),
    permissionsMode: PRIVATE_FILE,
  } as RootDatabaseOptionsWithPath;
}
