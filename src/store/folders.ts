// The layout of the store's `folders` table: what folder learning has seen. It holds no text of any
// message. Losing it costs one reading of the folders, and changes no label. A change here is a change to
// the store's format.
//
//   ['folder', FOLDER]     a FolderRecord; FOLDER is a hash of the owner and the source
//   ['keys', FOLDER, KEY]  the ids of the deliveries that lie under a key
//   ['trace', OWNER, ID]   a Trace; OWNER is a hash of the owner
//   ['left', OWNER, ID]    when that delivery left its last folder, so that its trace can be dropped
//   ['report', READER]     a Report
import type { Database, Key } from 'lmdb';
import { DAY } from '../time.ts';
import type { Problem } from '../training/folders/folder.ts';
import { type Leaving, left, NO_TRACE, type Trace } from '../training/folders/trace.ts';
import { BATCH } from './amend.ts';
import { ageCutoff } from './clock.ts';
import type { Store } from './store.ts';

/** How long a folder or a message that is gone is still known, in case it returns from Trash or a remount. */
export const REMEMBERED_FOR = 30 * DAY;

export interface FolderRecord {
  owner: string;
  /** The folder's stamp when all of it was last taken in, or ''. */
  stamp: string;
  /** When it was last found to hold nothing unknown, or 0. */
  lookedAt: number;
  /** When it was last found at all. */
  foundAt: number;
  /** Release 1.0 noted no keywords, so its folders lack this until all their mail has been read again. */
  hasKeywords?: boolean;
  /** Whether the last look could not read all that was new, so that `lookedAt` had to stay. */
  isBehind: boolean;
  /** Keys of which only some messages are taken in, as when a pass was stopped in an mbox. */
  unfinished: string[];
}

export type Reader = 'daemon' | 'sync';

/** How the last pass over the configured folders went. */
export interface Report {
  time: number;
  /** A hash of the settings that it ran under. */
  settings: string;
  problems: Problem[];
}

/** It sorts after every other part of a key. */
const LAST = Buffer.from([0xff]);

function under(...prefix: string[]): { start: Key; end: Key } {
  return { start: prefix, end: [...prefix, LAST] };
}

/** Every method that changes something must run inside `store.write`, but for `prune`. */
export class Memory {
  private readonly store: Store;
  private readonly table: Database<unknown>;

  constructor(store: Store) {
    this.store = store;
    this.table = store.tables.folders;
  }

  record(folder: string): FolderRecord | undefined {
    return this.table.get(['folder', folder]) as FolderRecord | undefined;
  }

  setRecord(folder: string, record: FolderRecord): void {
    this.table.putSync(['folder', folder], record);
  }

  keys(folder: string): string[] {
    return [...this.table.getKeys(under('keys', folder))].map((key) => (key as string[])[2]);
  }

  ids(folder: string, key: string): string[] {
    return (this.table.get(['keys', folder, key]) as string[] | undefined) ?? [];
  }

  setIds(folder: string, key: string, ids: string[]): void {
    this.table.putSync(['keys', folder, key], ids);
  }

  trace(owner: string, id: string): Trace {
    return (this.table.get(['trace', owner, id]) as Trace | undefined) ?? NO_TRACE;
  }

  setTrace(owner: string, id: string, trace: Trace): void {
    this.table.putSync(['trace', owner, id], trace);
    if (trace.leftAt) this.table.putSync(['left', owner, id], trace.leftAt);
    else this.table.removeSync(['left', owner, id]);
  }

  /** Notes that all under a key is gone from its folder. */
  drop(owner: string, leaving: Leaving): void {
    for (const id of this.ids(leaving.folder, leaving.key)) {
      this.setTrace(owner, id, left(this.trace(owner, id), leaving));
    }
    this.table.removeSync(['keys', leaving.folder, leaving.key]);
  }

  report(reader: Reader): Report | undefined {
    return this.table.get(['report', reader]) as Report | undefined;
  }

  setReport(reader: Reader, report: Report): void {
    this.table.putSync(['report', reader], report);
  }

  /** Changes many items in transactions that are short enough for others to wait for. */
  writeEach<T>(items: T[], change: (item: T) => void): void {
    for (let start = 0; start < items.length; start += BATCH) {
      this.store.write(() => {
        for (const item of items.slice(start, start + BATCH)) change(item);
      });
    }
  }

  /** Drops what has been gone for long. */
  prune(now: number): void {
    const oldest = ageCutoff(this.store, REMEMBERED_FOR, now);
    for (const { key, value } of [...this.table.getRange(under('folder'))]) {
      const { owner, foundAt } = value as FolderRecord;
      if (foundAt >= oldest) continue;
      const folder = (key as string[])[1];
      this.writeEach(this.keys(folder), (gone) =>
        this.drop(owner, { folder, key: gone, leftAt: foundAt, isLeavingDated: false }),
      );
      this.store.write(() => this.table.removeSync(key));
    }
    const due = this.table.getRange(under('left')).filter(({ value }) => (value as number) < oldest);
    this.writeEach([...due], ({ key }) => {
      if (this.table.removeSync(key)) this.table.removeSync(['trace', ...(key as string[]).slice(1)]);
    });
  }
}
