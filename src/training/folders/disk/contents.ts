// What the kinds of folder on disk have in common.
import type { Stats } from 'node:fs';
import { shortHash } from '../evidence.ts';
import { CLOCK_STEP, type Folder } from '../folder.ts';

export interface Site {
  /** A real path. */
  path: string;
  user: string;
  /** Takes a file that gives no mail. The rest of the folder goes on. */
  onError(path: string, error: unknown): void;
}

export interface Contents extends Pick<Folder, 'stamp' | 'list'> {
  /** The directories in which a change shows, and how the names that it shows under start. */
  watched: string[];
  watchedName?: string;
  /** Throws if it could not be listed. */
  probe(): void;
}

export function stampOf(files: Stats[]): string | undefined {
  const settled = Date.now() - CLOCK_STEP;
  if (files.some(({ ctimeMs }) => ctimeMs > settled)) return undefined;
  return shortHash(files.map(({ ino, size, ctimeMs }) => `${ino} ${size} ${ctimeMs}`).join());
}
