// Opens the LMDB file in a data folder. Any number of processes and threads may have it open. Reads
// never wait; opening to write, and writing, wait for LMDB's one write lock.
import { existsSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { codeOf, reasonOf, UserError } from '../errors.ts';
import { TOKENIZER_VERSION } from '../tokens/tokenize.ts';
import { Environment, isDamage, type Mode, sizeOf } from './environment.ts';
import { DamagedStore, MissingStore, ReplacedStore } from './faults.ts';
import { upgrade } from './migrations.ts';
import { keepOwner, makePrivateFolder, PRIVATE_FILE } from './private-files.ts';
import { evenIfFull } from './reserve.ts';
import { FORMAT, openTable, type State, TABLES, type Tables } from './tables.ts';

const NEW_STATE: State = {
  format: FORMAT,
  tokenizer: TOKENIZER_VERSION,
  serial: 0,
  resetSerial: 0,
  totals: { spam: 0, ham: 0 },
  examples: { spam: 0, ham: 0 },
};

export function storeFile(folder: string): string {
  return join(folder, 'store.mdb');
}

/** The functions below open one. */
export class Store extends Environment {
  readonly tables: Tables;

  constructor(file: string, mode: Mode) {
    super(file, mode);
    try {
      this.checkPages();
      // Opening a table may write, so first see that a write is safe.
      if (mode === 'write') this.write(() => {});
      this.refuseNewerFormat();
      const names = Object.keys(TABLES) as (keyof Tables)[];
      this.tables = Object.fromEntries(names.map((name) => [name, openTable(this.root, name)])) as never;
      if (mode === 'write') evenIfFull(file, () => this.write(() => this.prepareToWrite()));
    } catch (error) {
      // So that the next try starts afresh.
      void this.close();
      throw error;
    }
  }

  private refuseNewerFormat(): void {
    const state = openTable(this.root, 'meta')?.get('state') as State | undefined;
    if (state && state.format > FORMAT) {
      throw new UserError(
        `${this.file} has format ${state.format}, from a newer bogogate, and this one reads format ${FORMAT}; upgrade bogogate`,
      );
    }
  }

  private prepareToWrite(): void {
    // A backup has an empty free list. If the first record put there needs pages of its own, mdb_page_alloc looks
    // for them in that half-made record, and aborts. Any small write leaves a small record, which prevents it.
    const { free } = this.root.getStats() as { free: { entryCount: number } };
    if (!this.state || free.entryCount === 0) this.state = this.state ?? NEW_STATE;
    upgrade(this);
  }

  get state(): State {
    return this.tables.meta.get('state') as State;
  }

  set state(state: State) {
    this.tables.meta.putSync('state', state);
  }

  /** How many keys a table has. */
  size(table: keyof Tables): number {
    return (this.tables[table].getStats() as { entryCount: number }).entryCount;
  }
}

/** Turns a failure of `open` into a message that says what to do. */
function explained<T>(file: string, open: () => T): T {
  try {
    return open();
  } catch (error) {
    if (error instanceof UserError) throw error;
    if (isDamage(error)) throw new DamagedStore(file, `or its lock file is damaged (${reasonOf(error)})`);
    const advice =
      codeOf(error) === 'EACCES'
        ? '; run this as its owner or under sudo, or give another folder with --data'
        : '';
    throw new UserError(`cannot open the store ${file}: ${reasonOf(error)}${advice}`);
  }
}

function openToWrite(file: string): Store {
  try {
    return new Store(file, 'write');
  } catch (error) {
    if (error instanceof ReplacedStore) return new Store(file, 'write');
    throw error;
  }
}

/** Opens the store in `folder` to read and write, and makes it if there is none. */
export function openStore(folder: string): Store {
  const file = storeFile(folder);
  return explained(file, () => {
    makePrivateFolder(folder);
    if (!existsSync(file)) writeFileSync(file, '', { flag: 'a', mode: PRIVATE_FILE });
    keepOwner(file);
    return openToWrite(file);
  });
}

/** Opens the store in `folder` to read and write. It throws if there is none, so a mistyped folder stays empty. */
export function openExistingStore(folder: string): Store {
  const file = storeFile(folder);
  return explained(file, () => {
    if (sizeOf(file) === 0) throw new MissingStore(folder);
    return openToWrite(file);
  });
}

/** Opens a store or a backup without waiting for any writer. Gives undefined if there is none. */
export function readStoreFile(file: string, mode: Exclude<Mode, 'write'> = 'read'): Store | undefined {
  return explained(file, () => {
    const store = sizeOf(file) > 0 ? new Store(file, mode) : undefined;
    // A store has no state until its first transaction.
    if (store?.tables.meta && store.state) return store;
    void store?.close();
  });
}

/** Opens the store in `folder` to read. If there is none, this gives an empty one and leaves the folder alone. */
export function readStore(folder: string): Store {
  const store = readStoreFile(storeFile(folder));
  if (store) return store;
  const scratch = mkdtempSync(join(tmpdir(), 'bogogate-'));
  try {
    return openStore(scratch);
  } finally {
    rmSync(scratch, { recursive: true });
  }
}

export function hasStore(folder: string): boolean {
  return existsSync(storeFile(folder));
}
