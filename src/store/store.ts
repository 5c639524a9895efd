// Opens the LMDB file in a data folder. Any number of processes and threads may have it open. Reads
// never wait; opening to write, and writing, wait for LMDB's one write lock.
import { existsSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { RootDatabase } from 'lmdb';
import { codeOf, reasonOf, UserError } from '../errors.ts';
import { TOKENIZER_VERSION } from '../tokens/tokenize.ts';
import { Environment, hasContent, isDamage } from './environment.ts';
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

export class Store {
  readonly file: string;
  readonly root: RootDatabase;
  readonly tables: Tables;
  private readonly environment: Environment;

  constructor(environment: Environment) {
    this.environment = environment;
    this.file = environment.file;
    this.root = environment.root;
    const names = Object.keys(TABLES) as (keyof Tables)[];
    this.tables = Object.fromEntries(names.map((name) => [name, openTable(this.root, name)])) as never;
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

  /** One transaction: on disk when it returns, and undone if it throws. Never on the thread that serves mail. */
  write<T>(change: () => T): T {
    return this.environment.write(change);
  }

  /** Whether the file or its lock file was moved, replaced or cut short since it was opened. It touches no page. */
  get isReplaced(): boolean {
    return this.environment.isReplaced;
  }

  /** Throws a `DamagedStore` if the check that it had when it was opened would fail now. */
  checkPages(): void {
    this.environment.checkPages();
  }

  /** Reads keep their snapshot until the next tick. This moves them to the present. */
  refresh(): void {
    this.root.resetReadTxn();
  }

  close(): Promise<void> {
    return this.environment.close();
  }
}

/** Whether the store is set up. Throws if a later release wrote it. */
function hasKnownFormat(root: RootDatabase, file: string): boolean {
  const state = openTable(root, 'meta')?.get('state') as State | undefined;
  if (state && state.format > FORMAT) {
    throw new UserError(
      `${file} has format ${state.format}, from a newer bogogate, and this one reads format ${FORMAT}; upgrade bogogate`,
    );
  }
  return state !== undefined;
}

function explained<T>(file: string, open: () => T): T {
  try {
    return open();
  } catch (error) {
    if (error instanceof UserError) throw error;
    if (isDamage(error)) throw new DamagedStore(file, `or its lock file is damaged (${reasonOf(error)})`);
    const mend =
      codeOf(error) === 'EACCES' ? '; run this as its owner or under sudo, or name another with --data' : '';
    throw new UserError(`cannot open the store ${file}: ${reasonOf(error)}${mend}`);
  }
}

/** Leaves the file closed if it gives no store, so that the next try starts afresh. */
function opened<S extends Store | undefined>(
  environment: Environment,
  open: (environment: Environment) => S,
): S {
  let store: S | undefined;
  try {
    environment.checkPages();
    store = open(environment);
    return store;
  } finally {
    if (!store) void environment.close();
  }
}

function toRead(environment: Environment): Store | undefined {
  return hasKnownFormat(environment.root, environment.file) ? new Store(environment) : undefined;
}

function toWrite(environment: Environment): Store {
  // Opening a table may write, so first see that a write is safe.
  environment.write(() => {});
  hasKnownFormat(environment.root, environment.file);
  const store = new Store(environment);
  const prepare = (): void => {
    // A backup has an empty free list. If the first record put there needs pages of its own, mdb_page_alloc looks
    // for them in that half-made record, and aborts. Any small write leaves a small record, which prevents it.
    const { free } = store.root.getStats() as { free: { entryCount: number } };
    if (!store.state || free.entryCount === 0) store.state = store.state ?? NEW_STATE;
    upgrade(store);
  };
  evenIfFull(store.file, () => store.write(prepare));
  return store;
}

function openToWrite(file: string): Store {
  const open = (): Store => opened(new Environment(file, 'write'), toWrite);
  try {
    return open();
  } catch (error) {
    if (error instanceof ReplacedStore) return open();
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

/** Likewise for a command that has nothing to act on without a store. It makes nothing in a mistyped folder. */
export function openExistingStore(folder: string): Store {
  const file = storeFile(folder);
  return explained(file, () => {
    if (!hasContent(file)) throw new MissingStore(folder);
    return openToWrite(file);
  });
}

/** Opens a store or a backup without waiting for any writer. Gives undefined if there is none. */
export function readStoreFile(file: string): Store | undefined {
  return explained(file, () =>
    hasContent(file) ? opened(new Environment(file, 'read'), toRead) : undefined,
  );
}

/** Likewise for the thread that serves mail, in a process whose other threads write. */
export function openToServe(folder: string): Store | undefined {
  const file = storeFile(folder);
  return explained(file, () =>
    hasContent(file) ? opened(new Environment(file, 'serve'), toRead) : undefined,
  );
}

/** Opens the store in `folder` to read. Where there is none it reads as empty, and none is made. */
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
