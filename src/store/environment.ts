// A data file and its lock file, open in LMDB, with the checks that LMDB leaves out.
import { accessSync, constants, statSync } from 'node:fs';
import { createRequire } from 'node:module';
import type { RootDatabase, RootDatabaseOptionsWithPath } from 'lmdb';
import { codeOf, reasonOf, UserError } from '../errors.ts';
import { limitOn } from '../limits.ts';
import { DamagedStore, ReplacedStore } from './faults.ts';
import { discardLock, inodeOf, lockFile, prepareLock } from './lock-file.ts';
import { checkPages, measure } from './pages.ts';
import { accessError, PRIVATE_FILE } from './private-files.ts';

/** The library's CommonJS build, which is one file and so loads sooner. */
export const lmdb = createRequire(import.meta.url)('lmdb') as typeof import('lmdb');

/**
 * Address space, not memory or disk. A store that outgrows its map gets a second of twice the size, and lmdb
 * crashes if there is no room for that. So the map leaves as much room to grow as `ulimit -v` can spare.
 */
function mapSize(size: number): number {
  return size + Math.min(2 ** 36, Math.floor(limitOn('address space') / 8));
}

function rootOptions(file: string, size: number, readOnly: boolean): RootDatabaseOptionsWithPath {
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

/** LMDB's codes for a page that is missing or of the wrong kind, and for a file that is not its own. */
const DAMAGE_CODES: unknown[] = [-30797, -30796, -30793];

export function isDamage(error: unknown): boolean {
  return DAMAGE_CODES.includes(codeOf(error));
}

/** 0 for a missing file, and for the empty one that is left by a process killed while it made the store. */
export function sizeOf(file: string): number {
  return statSync(file, { throwIfNoEntry: false })?.size ?? 0;
}

/** `serve` is for the thread that serves mail: it only reads, but other threads of its process write. */
export type Mode = 'read' | 'write' | 'serve';

export class Environment {
  /** Whether this thread checks every page and compressed value, or only the pages of the small tables. */
  static checksWhole = false;
  readonly file: string;
  readonly root: RootDatabase;
  private readonly inodes: string;
  private largestSize: number;
  /** In the mode `serve`, keeps the environment open for writing while `root` only reads. */
  private readonly writable: Pick<RootDatabase, 'close'> | undefined;

  constructor(file: string, mode: Mode) {
    this.file = file;
    if (mode !== 'read') accessSync(file, constants.W_OK);
    this.largestSize = sizeOf(file) > 0 ? measure(file).actual : 0;
    // Taken first, so that a file that is swapped in from here on counts as a replacement.
    const inode = inodeOf(file);
    prepareLock(file);
    this.inodes = `${inode} ${inodeOf(lockFile(file))}`;
    // A process has one environment for a file, in the mode of whoever opened it first. This opens it
    // to write, without the transaction that `open` would begin, and so without waiting for the lock.
    if (mode === 'serve') {
      const { prototype } = lmdb.openAsClass(rootOptions(file, this.largestSize, false)) as unknown as {
        prototype: object;
      };
      this.writable = Object.assign(Object.create(prototype), { isRoot: true });
    }
    this.root = lmdb.open(rootOptions(file, this.largestSize, mode !== 'write'));
  }

  /** Whether the file or its lock file was moved, replaced or cut short since it was opened. It reads no page. */
  get isReplaced(): boolean {
    // LMDB never shortens a file, but a copy onto it does.
    const size = sizeOf(this.file);
    this.largestSize = Math.max(this.largestSize, size);
    return size < this.largestSize || `${inodeOf(this.file)} ${inodeOf(lockFile(this.file))}` !== this.inodes;
  }

  /** The latest commit that the data file records. It rises with every write, by any process. */
  get lastTxnId(): number {
    return (this.root as unknown as { env: { info(): { lastTxnId: number } } }).env.info().lastTxnId;
  }

  /** Throws a `DamagedStore` if a page is damaged. */
  checkPages(): void {
    const { lastTxnId } = this;
    const snapshot = this.root.useReadTransaction();
    try {
      checkPages(this.file, Environment.checksWhole);
    } catch (error) {
      // A user who may not write to the lock file holds no snapshot, so a writer may have reused the pages.
      const wasOverwritten = accessError(lockFile(this.file), constants.W_OK) && this.lastTxnId !== lastTxnId;
      if (!wasOverwritten) throw error;
    } finally {
      snapshot.done();
      this.refresh();
    }
  }

  /** Refuses a write that would be lost with the file, or that would start from the wrong snapshot. */
  private assertCurrent(): void {
    if (this.isReplaced) throw new ReplacedStore(this.file);
    if (this.root.getWriteTxnId() === this.lastTxnId + 1) return;
    // Another store was copied onto this one while a process had it open.
    discardLock(this.file);
    throw new ReplacedStore(this.file);
  }

  /** One transaction: on disk when it returns, and undone if it throws. Never on the thread that serves mail. */
  write<T>(change: () => T): T {
    try {
      return this.root.transactionSync(() => {
        this.assertCurrent();
        // Boxed, since lmdb would wait for a result that looks like a promise.
        return { result: change() };
      }).result;
    } catch (error) {
      if (typeof codeOf(error) !== 'number') throw error;
      if (isDamage(error)) throw new DamagedStore(this.file, `is damaged (${reasonOf(error)})`);
      throw new UserError(`cannot write to ${this.file}: ${reasonOf(error)}; is its disk full?`);
    }
  }

  /** Reads keep their snapshot until the next tick. This moves them to the present. */
  refresh(): void {
    this.root.resetReadTxn();
  }

  /** Frees the snapshots of processes that ended without closing the store. */
  clearDeadReaders(): void {
    this.root.readerCheck();
  }

  async close(): Promise<void> {
    await Promise.all([this.root.close(), this.writable?.close()]);
  }
}
