// The layout of the store's `cluster` table, which is part of the store's format. Keys are `KIND/ID`.
// All of it changes in one transaction with the training that it describes, so a backup or a copy of the
// store is at one with itself. Writing needs a transaction around it.
import type { Database } from 'lmdb';
import type { Answer, Head, Pulse, Question } from '../cluster/records.ts';
import type { HeldRecord } from '../quarantine/maildir.ts';
import type { Store } from './store.ts';

/** How far this host has come. */
export interface Progress {
  /** This host's id and name. */
  host: string;
  name: string;
  /** Made anew each time that the store and the stream are compared in full, and the release that did so. */
  epoch: string;
  release: string;
  /** Places in the stream: of the last record that was applied, and of this host's last pulse. */
  read: number;
  pulse: number;
  /** The last serial of the ledger's changes that `owed` accounts for. */
  collected: number;
  /** When it last had nothing to send or to read. */
  inStepAt: number;
}

/** The version of an import or of the applied settings that this host has. */
export type Edition = Pick<Head, 'time' | 'digest' | 'lineage'> & {
  /** The time that the store gives it, by which a change made here is noticed. */
  stamp: number;
  isOwed: boolean;
};

export interface Errand {
  holder: string;
  question: Question;
  time: number;
  isTaken?: boolean;
  answer?: Answer;
}

class Shelf<Value> {
  private readonly table: Database<Value, string>;
  private readonly kind: string;

  constructor(store: Store, kind: string) {
    this.table = store.tables.cluster as Database<Value, string>;
    this.kind = kind;
  }

  /** `0` is the character after `/`. */
  private range(limit?: number): { start: string; end: string; limit?: number } {
    return { start: `${this.kind}/`, end: `${this.kind}0`, limit };
  }

  get(id: string): Value | undefined {
    return this.table.get(`${this.kind}/${id}`);
  }

  put(id: string, value: Value): void {
    this.table.putSync(`${this.kind}/${id}`, value);
  }

  remove(id: string): void {
    this.table.removeSync(`${this.kind}/${id}`);
  }

  ids(): string[] {
    return [...this.table.getKeys(this.range())].map((key) => key.slice(this.kind.length + 1));
  }

  entries(limit?: number): [id: string, value: Value][] {
    const found = [...this.table.getRange(this.range(limit))];
    return found.map(({ key, value }) => [key.slice(this.kind.length + 1), value]);
  }

  count(): number {
    return this.table.getKeysCount(this.range());
  }

  clear(): void {
    for (const id of this.ids()) this.remove(id);
  }
}

export class ClusterTable {
  readonly store: Store;
  /** By fingerprint: what the stream lacks. The value is new at each debt, so that a later one is not struck off. */
  readonly owed: Shelf<number>;
  /** By fingerprint: where the stream holds a message of the review queue. */
  readonly queued: Shelf<number>;
  /** These two go by document. A head stays until it has been acted on. */
  readonly editions: Shelf<Edition>;
  readonly heads: Shelf<Head & { place: number }>;
  /** By `HOST.ID`: what each host holds in quarantine, this one too, as the stream has it. */
  readonly held: Shelf<HeldRecord>;
  /** By `HOST.ID`: where the stream says that a message is held no longer. */
  readonly gone: Shelf<number>;
  /** By host: its last pulse, with its place in the stream and when it was heard. */
  readonly hosts: Shelf<Pulse & { place: number; heardAt: number }>;
  /** What commands and the page want of other hosts, which the daemon carries there. */
  readonly errands: Shelf<Errand>;
  private readonly own: Shelf<Progress | string>;

  constructor(store: Store) {
    this.store = store;
    this.owed = new Shelf(store, 'owed');
    this.queued = new Shelf(store, 'queued');
    this.editions = new Shelf(store, 'edition');
    this.heads = new Shelf(store, 'head');
    this.held = new Shelf(store, 'held');
    this.gone = new Shelf(store, 'gone');
    this.hosts = new Shelf(store, 'host');
    this.errands = new Shelf(store, 'errand');
    this.own = new Shelf(store, 'own');
  }

  /** None where the store is in no cluster. */
  get progress(): Progress | undefined {
    return this.own.get('progress') as Progress | undefined;
  }

  advance(change: Partial<Progress>): void {
    this.own.put('progress', { ...(this.progress as Progress), ...change });
  }

  /** Why this host is out of touch with the stream, or ''. */
  get fault(): string {
    return (this.own.get('fault') as string | undefined) ?? '';
  }

  set fault(fault: string) {
    this.own.put('fault', fault);
  }

  /** Drops all that is known of the stream and the other hosts. Editions stay, as they describe the store. */
  clear(): void {
    const { owed, queued, heads, held, gone, hosts, own } = this;
    for (const shelf of [owed, queued, heads, held, gone, hosts, own]) shelf.clear();
  }
}

/** For a daemon that starts without a cluster: the other hosts leave `status` and the page. Training stays. */
export function leaveCluster(store: Store): void {
  const table = new ClusterTable(store);
  if (table.progress) store.write(() => table.clear());
}
