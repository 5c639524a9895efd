import { createRequire } from 'node:module';

/** The library's CommonJS build, which is one file and so loads sooner. */
export const lmdb = createRequire(import.meta.url)('lmdb') as typeof import('lmdb');
