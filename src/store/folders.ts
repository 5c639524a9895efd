// The store's `folders` table: what folder learning has seen. It holds no text of any message. Losing it
// costs one reading of the folders, and changes no label. Its keys and field names are part of the store's
// format. The `set…` and `note…` functions must run inside `store.write`.
//
//   ['folder', FOLDER]     a FolderRecord; FOLDER is a hash of the owner and the source
//   ['keys', FOLDER, KEY]  the ids of the deliveries that the folder lists under a key
//   ['trace', OWNER, ID]   a delivery's History; OWNER is a hash of the owner
//   ['left', OWNER, ID]    when that delivery left its last folder, so that its history can be dropped
//   ['report', READER]     a Report
import type { Key } from 'lmdb';
import type { JunkKeyword } from '../mailbox/keywords.ts';
import type { Label } from '../message/example.ts';
import { DAY } from '../time.ts';
import type { Problem } from '../training/folders/problems.ts';
import { BATCH } from './amend.ts';
import { ageCutoff } from './clock.ts';
import type { Store } from './store.ts';

/** How long a folder or a message that is gone is still known, in case it returns from Trash or a remount. */
export const REMEMBERED_FOR = 30 * DAY;

export interface FolderRecord {
  owner: string;
  /** The folder's stamp at its last complete scan, or ''. */
  stamp: string;
  /** When a scan last left nothing in it unread, or 0. */
  lookedAt: number;
  /** When it was last found to exist. */
  foundAt: number;
  /** Release 1.0 noted no keywords, so its folders lack this until all their mail has been read again. */
  hasKeywords?: boolean;
  /** Whether the last scan could not read all that was new, so that `lookedAt` had to stay. */
  isBehind: boolean;
  /** Keys of which only some messages were read, as when a scan was stopped in an mbox. */
  unfinished: string[];
}

export interface Place {
  folder: string;
  key: string;
  /** The label that this folder stands for. */
  label: Label;
  /** When the message was first found there. */
  at: number;
  keyword?: JunkKeyword;
}

/** Where one delivery is among its owner's folders, or was last. */
export interface History {
  places: Place[];
  /** When it left the last of its places, which stays listed. 0 while it is in one. */
  leftAt: number;
  /** Whether that time is the folder's own change time, and not just the time of our scan. */
  isLeavingDated: boolean;
  /** Whether it had the Seen flag when we last read it. */
  seen: boolean;
  /** Whether it was ever seen answered. */
  marked: boolean;
  /** The last user action on it. */
  act?: { label: Label; time: number };
}

export const NO_HISTORY: History = {
  places: [],
  leftAt: 0,
  isLeavingDated: false,
  seen: false,
  marked: false,
};

/** A key that a folder no longer lists. */
export type Departure = Pick<Place, 'folder' | 'key'> & Pick<History, 'leftAt' | 'isLeavingDated'>;

export type Reader = 'daemon' | 'sync';

/** How the last scan of the configured folders went. */
export interface Report {
  time: number;
  /** A hash of the settings that it ran under. */
  settings: string;
  problems: Problem[];
}

/** The range of keys with a prefix. The byte 0xff sorts after every other part of a key. */
function under(...prefix: string[]): { start: Key; end: Key } {
  return { start: prefix, end: [...prefix, Buffer.from([0xff])] };
}

export function folderRecord(store: Store, folder: string): FolderRecord | undefined {
  return store.tables.folders.get(['folder', folder]) as FolderRecord | undefined;
}

export function setFolderRecord(store: Store, folder: string, record: FolderRecord): void {
  store.tables.folders.putSync(['folder', folder], record);
}

export function knownKeys(store: Store, folder: string): string[] {
  return [...store.tables.folders.getKeys(under('keys', folder))].map((key) => (key as string[])[2]);
}

export function idsUnder(store: Store, folder: string, key: string): string[] {
  return (store.tables.folders.get(['keys', folder, key]) as string[] | undefined) ?? [];
}

export function setIdsUnder(store: Store, folder: string, key: string, ids: string[]): void {
  store.tables.folders.putSync(['keys', folder, key], ids);
}

export function historyOf(store: Store, owner: string, id: string): History {
  return (store.tables.folders.get(['trace', owner, id]) as History | undefined) ?? NO_HISTORY;
}

export function setHistory(store: Store, owner: string, id: string, history: History): void {
  store.tables.folders.putSync(['trace', owner, id], history);
  if (history.leftAt) store.tables.folders.putSync(['left', owner, id], history.leftAt);
  else store.tables.folders.removeSync(['left', owner, id]);
}

function otherPlaces(history: History, { folder, key }: Place | Departure): Place[] {
  return history.places.filter((place) => place.folder !== folder || place.key !== key);
}

export function withArrival(history: History, place: Place): History {
  const others = history.leftAt ? [] : otherPlaces(history, place);
  return { ...history, places: [...others, place], leftAt: 0, isLeavingDated: false };
}

export function withDeparture(history: History, departure: Departure): History {
  const places = otherPlaces(history, departure);
  if (places.length > 0) return { ...history, places };
  return { ...history, leftAt: departure.leftAt, isLeavingDated: departure.isLeavingDated };
}

export function noteDeparture(store: Store, owner: string, departure: Departure): void {
  for (const id of idsUnder(store, departure.folder, departure.key)) {
    setHistory(store, owner, id, withDeparture(historyOf(store, owner, id), departure));
  }
  store.tables.folders.removeSync(['keys', departure.folder, departure.key]);
}

export function folderReport(store: Store, reader: Reader): Report | undefined {
  return store.tables.folders.get(['report', reader]) as Report | undefined;
}

export function setFolderReport(store: Store, reader: Reader, report: Report): void {
  store.tables.folders.putSync(['report', reader], report);
}

/** Changes many items, in transactions that are short enough for other writers to wait for. */
export function writeEach<T>(store: Store, items: T[], change: (item: T) => void): void {
  for (let start = 0; start < items.length; start += BATCH) {
    store.write(() => items.slice(start, start + BATCH).forEach(change));
  }
}

/** Drops the folders and messages that have been gone for longer than REMEMBERED_FOR. */
export function pruneFolders(store: Store, now: number): void {
  const table = store.tables.folders;
  const oldest = ageCutoff(store, REMEMBERED_FOR, now);
  for (const { key, value } of [...table.getRange(under('folder'))]) {
    const { owner, foundAt } = value as FolderRecord;
    if (foundAt >= oldest) continue;
    const folder = (key as string[])[1];
    writeEach(store, knownKeys(store, folder), (gone) =>
      noteDeparture(store, owner, { folder, key: gone, leftAt: foundAt, isLeavingDated: false }),
    );
    store.write(() => table.removeSync(key));
  }
  const due = table.getRange(under('left')).filter(({ value }) => (value as number) < oldest);
  writeEach(store, [...due], ({ key }) => {
    if (table.removeSync(key)) table.removeSync(['trace', ...(key as string[]).slice(1)]);
  });
}
