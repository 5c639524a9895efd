// A mail folder as folder learning sees it, whether it is on disk or behind IMAP.
import type { JunkKeyword } from '../../mailbox/keywords.ts';
import type { Reading } from '../../message/example.ts';
import { SECOND } from '../../time.ts';
import type { Evidence } from './evidence.ts';
import type { Problem } from './problems.ts';
import type { Role } from './roles.ts';

/** The coarsest step of a file system's clock. Within it, a second change may leave the times as they are. */
export const CLOCK_STEP = SECOND;

/** No mail server takes more, and a user could otherwise keep a scan busy with one sparse or packed file. */
export const MAX_MESSAGE_BYTES = 256 * 2 ** 20;

export interface Flags {
  seen: boolean;
  answered: boolean;
  keyword: JunkKeyword;
  /** Whether these come from header fields, which the sender could have written. */
  flagsInHeader?: boolean;
  keywordInHeader?: boolean;
}

/** One copy of a message, as a scan finds it in a folder. */
export interface Observation extends Evidence, Flags {
  /** The key under which the folder lists it. */
  key: string;
  /** Present where it is known without `read`. */
  fingerprint?: string;
  /** It was in the folder, with these flags, by this time. */
  time: number;
  /** The whole message, or undefined if it cannot be read any more. */
  read(): Promise<Reading | undefined>;
}

/** What a key ends in, so that it changes with the flags that may give a label. */
export function keySuffix({ answered, keyword }: Flags): string {
  return (answered ? ':' : '') + (keyword ? `:${keyword}` : '');
}

export interface Listing {
  /** A key changes when its mail is answered, replaced or given a junk keyword, but not when it is read. */
  keys: Set<string>;
  /** When the folder last changed, if it can tell. */
  changedAt?: number;
  /**
   * The messages under each key, and then `done`: several for an mbox, and none for a file that is not
   * mail. A key that cannot be read gives nothing, and is asked for again at the next scan.
   */
  observe(keys: string[]): AsyncIterable<Observation | { done: string }>;
}

export interface Folder {
  /** Its name in the ledger: `folder:PATH` or `imap:USER@HOST/NAME`. */
  source: string;
  user: string;
  /** Moves are followed between the folders of one owner. */
  owner: string;
  role: Role;
  /** The same for as long as the folder does not change. Undefined if it changed too recently to tell. */
  stamp(): Promise<string | undefined>;
  list(): Promise<Listing>;
}

/** Knows when and how to scan the folders on disk, or those of one IMAP account. */
export interface Follower {
  /** Scans the folders that are due, and gives all that is wrong now. */
  scan(): Promise<Problem[]>;
  /** How long to sleep before the next scan, when the last `took` so long. It may first wait for a change. */
  pause(took: number): Promise<number>;
  /** Ends its watches or its connection at once. */
  close(): void;
}
