// The review queue: a copy of each Unsure message's example, until someone labels it or it grows old.
import type { Database } from 'lmdb';
import type { QueueSettings } from '../config/sections/mail.ts';
import { UserError } from '../errors.ts';
import type { Example, Reading } from '../message/example.ts';
import { printable } from '../printable.ts';
import { DAY } from '../time.ts';
import { ageCutoff } from './clock.ts';
import { isTrained, trainedExample } from './ledger.ts';
import type { Store } from './store.ts';
import type { Waiting } from './tables.ts';

export type Arrival = Reading & { waiting: Waiting };

export type QueueItem = Waiting & { id: string; fingerprint: string };

const ID_LENGTH = 12;
const LAST_DIGEST = 'digest';

/** The short name by which people refer to a message, in the queue and in the ledger. */
export function idOf(fingerprint: string): string {
  return fingerprint.slice(0, ID_LENGTH);
}

function findIn(table: Database<Example, string>, id: string): string | undefined {
  if (!/^[0-9a-f]{4,32}$/i.test(id)) return undefined;
  const start = id.toLowerCase();
  const found = [...table.getKeys({ start, end: `${start}g`, limit: 2 })];
  if (found.length > 1) throw new UserError(`${id} fits several messages; give more of the id`);
  return found[0];
}

/** The fingerprint that starts with `id`, in the queue or else in the ledger. */
export function findById(store: Store, id: string): string | undefined {
  return findIn(store.tables.queueExamples, id) ?? findIn(store.tables.examples, id);
}

export function queuedFingerprints(store: Store): Iterable<string> {
  return store.tables.queue.getKeys();
}

/** These two give undefined for a message that is not in the queue. */
export function queueEntry(store: Store, fingerprint: string): Waiting | undefined {
  return store.tables.queue.get(fingerprint);
}

export function queuedExample(store: Store, fingerprint: string): Example | undefined {
  return store.tables.queueExamples.get(fingerprint);
}

/** From the queue, or else from the ledger. */
export function storedExample(store: Store, fingerprint: string): Example | undefined {
  return queuedExample(store, fingerprint) ?? trainedExample(store, fingerprint);
}

function itemOf(store: Store, fingerprint: string): QueueItem {
  return { id: idOf(fingerprint), fingerprint, ...(store.tables.queue.get(fingerprint) as Waiting) };
}

/** What is waiting, oldest first. */
export function* queueItems(store: Store): Generator<QueueItem> {
  for (const [, fingerprint] of store.tables.queueOrder.getKeys()) yield itemOf(store, fingerprint);
}

export function queuedMessage(store: Store, id: string): QueueItem & Reading {
  const fingerprint = findIn(store.tables.queueExamples, id);
  const example = fingerprint && store.tables.queueExamples.get(fingerprint);
  if (!example) throw new UserError(`no message ${printable(id)} is waiting; see \`bogogate queue list\``);
  return { ...itemOf(store, fingerprint), example };
}

/** Call it inside a transaction. */
export function dequeue(store: Store, fingerprint: string): void {
  const waiting = store.tables.queue.get(fingerprint);
  if (!waiting) return;
  store.tables.queue.removeSync(fingerprint);
  store.tables.queueExamples.removeSync(fingerprint);
  store.tables.queueOrder.removeSync([waiting.time, fingerprint]);
}

/** The size of the table's pages in the store's file. */
function bytesOf(table: Pick<Database, 'getStats'>): number {
  const pages = table.getStats() as Record<string, number>;
  return pages.pageSize * (pages.treeBranchPageCount + pages.treeLeafPageCount + pages.overflowPages);
}

function isOverfull(store: Store, { max_count, max_mb }: QueueSettings): boolean {
  const { queue, queueExamples } = store.tables;
  return store.size('queue') > max_count || bytesOf(queue) + bytesOf(queueExamples) > max_mb * 2 ** 20;
}

/** Drops the oldest until the queue is within its bounds, or `most` are gone. Gives how many went. */
export function pruneQueue(store: Store, settings: QueueSettings, now: number, most = Infinity): number {
  return store.write(() => {
    const cutoff = ageCutoff(store, settings.max_age_days * DAY, now);
    let gone = 0;
    for (; gone < most; gone++) {
      const [oldest] = store.tables.queueOrder.getKeys({ limit: 1 });
      if (!oldest || (oldest[0] >= cutoff && !isOverfull(store, settings))) break;
      dequeue(store, oldest[1]);
    }
    return gone;
  });
}

/** Adds those that are neither waiting nor labelled already, and keeps the queue within its bounds. */
export function enqueue(store: Store, arrivals: Arrival[], settings: QueueSettings, now: number): void {
  const { queue, queueExamples, queueOrder } = store.tables;
  store.write(() => {
    for (const { fingerprint, example, waiting } of arrivals) {
      if (queue.doesExist(fingerprint) || isTrained(store, fingerprint)) continue;
      queue.putSync(fingerprint, waiting);
      queueExamples.putSync(fingerprint, example);
      queueOrder.putSync([waiting.time, fingerprint], true);
    }
    pruneQueue(store, settings, now);
  });
}

/** The day on which the digest of the queue was last due and dealt with. */
export function lastDigestDay(store: Store): string | undefined {
  return store.tables.meta.get(LAST_DIGEST) as string | undefined;
}

export function saveDigestDay(store: Store, day: string): void {
  store.write(() => store.tables.meta.putSync(LAST_DIGEST, day));
}
