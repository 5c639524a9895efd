// What the kinds of folder on disk have in common.
import type { Stats } from 'node:fs';
import { TooBig } from '../../../mailbox/problem.ts';
import type { Reading } from '../../../message/example.ts';
import { evidenceOf, shortHash } from '../evidence.ts';
import { CLOCK_STEP, type Flags, type Folder, type Listing } from '../folder.ts';
import { diskProblem, isGone, type OnFolderProblem } from '../problems.ts';
import { type OpenFile, openRegular } from './safe-open.ts';

export interface Location {
  /** A real path. */
  path: string;
  user: string;
  /** Told of a file that gives no mail. The rest of the folder is still read. */
  onProblem: OnFolderProblem;
}

export interface Contents extends Pick<Folder, 'stamp' | 'list'> {
  /** The directories to watch for changes, and the prefix of the names that matter in them. */
  watched: string[];
  watchedName?: string;
  /** Throws if it could not be listed. */
  probe(): void;
}

export interface FoundMessage extends Flags {
  reading: Reading;
  /** Whether its file has changed since, so that the reading may be half a message. */
  isStale?(): boolean;
}

export function stampOf(files: Stats[]): string | undefined {
  const settled = Date.now() - CLOCK_STEP;
  if (files.some(({ ctimeMs }) => ctimeMs > settled)) return undefined;
  return shortHash(files.map(({ ino, size, ctimeMs }) => `${ino} ${size} ${ctimeMs}`).join());
}

/** `files` are by key. Each is opened only when the scan asks for it. */
export function listingOf<F extends { path: string }>(
  { user, onProblem }: Location,
  files: Map<string, F>,
  messagesIn: (file: F, opened: OpenFile) => AsyncIterable<FoundMessage>,
): Listing {
  return {
    keys: new Set(files.keys()),
    async *observe(keys) {
      for (const key of keys) {
        const file = files.get(key) as F;
        let opened: OpenFile | undefined;
        try {
          opened = openRegular(file.path);
          for await (const { reading, isStale, ...flags } of messagesIn(file, opened)) {
            yield {
              ...evidenceOf(reading.example, reading.fingerprint, user),
              ...flags,
              key,
              fingerprint: reading.fingerprint,
              time: opened.stats.ctimeMs,
              read: async () => (isStale?.() ? undefined : reading),
            };
          }
        } catch (error) {
          if (!isGone(error)) onProblem(diskProblem(file.path, error));
          // A message that is too big will stay so. Any other file is tried again at the next scan.
          if (!(error instanceof TooBig)) continue;
        } finally {
          opened?.close();
        }
        yield { done: key };
      }
    },
  };
}
