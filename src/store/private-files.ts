// Only the data folder's owner can read its files, and they belong to that user even when root makes them.
import { accessSync, lchownSync, mkdirSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { codeOf } from '../errors.ts';

export const PRIVATE_FILE = 0o600;

/** Gives a file that root made to the owner of the folder that it is in. */
export function keepOwner(path: string): void {
  if (process.geteuid?.() !== 0) return;
  const { uid, gid } = statSync(dirname(path));
  if (uid !== 0) lchownSync(path, uid, gid);
}

export function makePrivateFolder(path: string): void {
  if (mkdirSync(path, { recursive: true, mode: 0o700 })) keepOwner(path);
}

/** Why this user may not use a path in that way, such as `EACCES`, or undefined if they may. */
export function accessError(path: string, mode: number): string | undefined {
  try {
    accessSync(path, mode);
    return undefined;
  } catch (error) {
    return codeOf(error);
  }
}
