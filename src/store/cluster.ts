// The layout of the store's `cluster` table, which is part of the store's format. Keys are `KIND/ID`. It changes
// in the same transaction as the training that it describes, so a backup or a copy of the store is consistent.
// Writing needs a transaction around it. A "place" is a record's sequence number in the NATS stream.
import type { Answer, Head, Heartbeat, Question } from '../cluster/records.ts';
import type { HeldRecord } from '../quarantine/maildir.ts';
import type { Store } from './store.ts';

/** How far this host has come. */
export interface Progress {
  /** This host's id and name. */
  host: string;
  name: string;
  /** A new id for each full comparison of the store with the stream, and the release that made it. */
  epoch: string;
  release: string;
  /** The places of the last record that was applied, and of this host's last heartbeat. */
  read: number;
  pulse: number;
  /** The ledger's serial up to which changes have been put in `pending`. */
  collected: number;
  /** When it last had nothing to send or to read. */
  inStepAt: number;
}

/** The version of an import or of the applied settings that this host has. `isOwed` says that it is yet to be sent. */
export type DocumentVersion = Pick<Head, 'time' | 'digest' | 'lineage'> & {
  /** The document's time in the store, by which a change made here is noticed. */
  stamp: number;
  isOwed: boolean;
};

export interface HeldRequest {
  holder: string;
  question: Question;
  time: number;
  isTaken?: boolean;
  answer?: Answer;
}

/** A message in another host's quarantine. `host` is that host's name, for people, and `holder` its id. */
export type RemoteHeld = HeldRecord & { id: string; host: string; holder: string };

/** The keys that start with one prefix, as a map from the rest of the key. */
class Section<Value> {
  private readonly owner: ClusterTable;
  private readonly prefix: string;

  constructor(owner: ClusterTable, prefix: string) {
    this.owner = owner;
    this.prefix = prefix;
  }

  /** `~` comes after every character of an id. */
  private range(limit?: number): { start: string; end: string; limit?: number } {
    return { start: this.prefix, end: `${this.prefix}~`, limit };
  }

  get(id: string): Value | undefined {
    return this.owner.store.tables.cluster.get(this.prefix + id) as Value | undefined;
  }

  put(id: string, value: Value): void {
    this.owner.store.tables.cluster.putSync(this.prefix + id, value);
  }

  remove(id: string): void {
    this.owner.store.tables.cluster.removeSync(this.prefix + id);
  }

  ids(): string[] {
    const keys = this.owner.store.tables.cluster.getKeys(this.range());
    return Array.from(keys, (key) => (key as string).slice(this.prefix.length));
  }

  entries(limit?: number): [id: string, value: Value][] {
    const found = this.owner.store.tables.cluster.getRange(this.range(limit));
    return Array.from(found, ({ key, value }) => [(key as string).slice(this.prefix.length), value as Value]);
  }

  count(): number {
    return this.owner.store.tables.cluster.getKeysCount(this.range());
  }

  clear(): void {
    for (const id of this.ids()) this.remove(id);
  }
}

export class ClusterTable {
  readonly store: Store;
  /** By fingerprint: what is yet to be sent. Each change sets a new value, so a send can tell if one came meanwhile. */
  readonly pending = new Section<number>(this, 'owed/');
  /** By fingerprint: the place of each message of the review queue. */
  readonly queued = new Section<number>(this, 'queued/');
  /** These two go by document. A head stays until it has been acted on. */
  readonly versions = new Section<DocumentVersion>(this, 'edition/');
  readonly heads = new Section<Head & { place: number }>(this, 'head/');
  /** By `HOST.ID`: what each host holds in quarantine, this one too, as the stream has it. */
  readonly held = new Section<HeldRecord>(this, 'held/');
  /** By `HOST.ID`: the place of the record that says that a message is no longer held. */
  readonly gone = new Section<number>(this, 'gone/');
  /** By host: its last heartbeat, with its place and when it was heard. */
  readonly hosts = new Section<Heartbeat & { place: number; heardAt: number }>(this, 'host/');
  /** What commands and the page ask of other hosts, for the daemon to forward. */
  readonly requests = new Section<HeldRequest>(this, 'errand/');
  private readonly own = new Section<Progress | string>(this, 'own/');

  constructor(store: Store) {
    this.store = store;
  }

  /** One host's part of `held`, by id. */
  heldBy(host: string): Section<HeldRecord> {
    return new Section(this, `held/${host}.`);
  }

  /** Undefined if the store is in no cluster. */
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

  /** Drops all that is known of the stream and the other hosts. Versions stay, as they describe the store. */
  clear(): void {
    const { pending, queued, heads, held, gone, hosts, own } = this;
    for (const section of [pending, queued, heads, held, gone, hosts, own]) section.clear();
  }
}

export function isInCluster(store: Store): boolean {
  return new ClusterTable(store).progress !== undefined;
}

/** For a daemon that starts without a cluster: the other hosts leave `status` and the page. Training stays. */
export function leaveCluster(store: Store): void {
  if (isInCluster(store)) store.write(() => new ClusterTable(store).clear());
}

/** The names of the hosts, by id. Hosts that share a name are told apart by their ids. */
export function hostNames({ hosts, progress }: ClusterTable): Map<string, string> {
  const names = new Map(hosts.entries().map(([id, { name }]) => [id, name]));
  if (progress) names.set(progress.host, progress.name);
  const all = [...names.values()];
  const isShared = (name: string): boolean => all.indexOf(name) !== all.lastIndexOf(name);
  return new Map([...names].map(([id, name]) => [id, isShared(name) ? `${name}-${id.slice(0, 6)}` : name]));
}

/** What the other hosts hold in quarantine, oldest first: all of it, or the message with the id `only`. */
export function remoteHeld(store: Store, only?: string): RemoteHeld[] {
  if (only !== undefined && !/^[0-9a-f]{12}$/.test(only)) return [];
  const table = new ClusterTable(store);
  const others = [...hostNames(table)].filter(([holder]) => holder !== table.progress?.host);
  const found = others.flatMap(([holder, host]) => {
    const held = table.heldBy(holder);
    const records = only ? [[only, held.get(only)] as const] : held.entries();
    return records.flatMap(([id, record]) => (record ? { ...record, id, host, holder } : []));
  });
  return found.sort((a, b) => a.time - b.time);
}
