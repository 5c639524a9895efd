// A mail folder as folder learning sees it, whether it lies on disk or behind IMAP.
import type { JunkKeyword } from '../../mailbox/keywords.ts';
import type { Label, Reading } from '../../message/example.ts';
import type { Band } from '../../scoring/scorer.ts';
import { SECOND } from '../../time.ts';

/**
 * What a folder says of its mail, and what gets there without a person:
 * - `junk`: spam. Spam is filed there.
 * - `quarantine`: spam. Spam and Unsure are held there.
 * - `archive`: ham. Only people file mail there.
 * - `kept`: ham. An inbox or any other folder, to which anything may be delivered.
 */
export type Role = 'junk' | 'quarantine' | 'archive' | 'kept';

export function labelOfRole(role: Role): Label {
  return role === 'junk' || role === 'quarantine' ? 'spam' : 'ham';
}

/** The coarsest step of a file system's clock. Within it, a second change may leave the times as they are. */
export const CLOCK_STEP = SECOND;

/** No mail server takes more, and a user could otherwise keep a pass busy with one sparse or packed file. */
export const MAX_MESSAGE_BYTES = 256 * 2 ** 20;
export const TOO_BIG = 'a message of over 256 MB is not read';

/** One copy of a message in a folder. */
export interface Sighting {
  /** The key under which the folder lists it. */
  key: string;
  /** The same wherever this delivery is moved. Another delivery of the same message has another. */
  id: string;
  /** Its id in what release 1.0 remembered, which a client that rewrites the message does not keep. */
  exactId: string;
  /** Where it is known without `read`. */
  fingerprint?: string;
  verdict: Band | undefined;
  /** Whether another filter called it spam. */
  accused: boolean;
  /** Whether the folder's owner wrote it. */
  outgoing: boolean;
  seen: boolean;
  answered: boolean;
  keyword: JunkKeyword;
  /** Whether these are header fields, which its sender could have written. */
  flagsInHeader: boolean;
  keywordInHeader: boolean;
  /** It was in the folder, with these flags, by this time. */
  time: number;
  /** Gives undefined if it cannot be read any more. */
  read(): Promise<Reading | undefined>;
}

/** What a key ends in, so that it changes with the flags that may give a label. */
export function keySuffix({ answered, keyword }: Pick<Sighting, 'answered' | 'keyword'>): string {
  return (answered ? ':' : '') + (keyword ? `:${keyword}` : '');
}

export interface Listing {
  /** A key stays while its mail is only read, and changes when that is answered, replaced or given a junk keyword. */
  keys: Set<string>;
  /** When the folder last changed, where it tells. */
  changedAt?: number;
  /**
   * What lies under each key, and then `done`: several messages for an mbox, and none for a file that is
   * not mail. A key that cannot be read gives nothing, and is asked for again at the next look.
   */
  sight(keys: string[]): AsyncIterable<Sighting | { done: string }>;
}

export interface Folder {
  /** Its name in the ledger: `folder:PATH` or `imap:USER@HOST/NAME`. */
  source: string;
  user: string;
  /** Moves are followed between the folders of one owner. */
  owner: string;
  role: Role;
  /** The same for as long as the folder does not change. Undefined where it is too fresh to tell. */
  stamp(): Promise<string | undefined>;
  list(): Promise<Listing>;
}

/** Something configured that gives no mail. */
export interface Problem {
  name: string;
  reason: string;
  mend: string;
  /** Whether permission is all that is lacking. */
  denied?: boolean;
}

export type OnFolderProblem = (problem: Problem) => void;

export function describeProblem({ name, reason, mend }: Problem): string {
  return `${name}: ${reason}; ${mend}`;
}
