// Shares the ledger and the review queue: one record for each message, which holds all that its sender
// knows of it. A host merges every record that it reads, and owes the stream a new one exactly when it
// then knows more than that record says. So hosts that overwrite each other still end alike, and
// nothing is sent back that the stream has. All here runs inside a transaction, and none of it uses NATS.

import { randomInt } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import type { QueueSettings } from '../config/sections/mail.ts';
import { isListed } from '../filter/policy.ts';
import type { Example } from '../message/example.ts';
import { type Amendment, amend } from '../store/amend.ts';
import type { ClusterTable, Progress } from '../store/cluster.ts';
import { type Entry, labelOf, lastChange, merged } from '../store/entry.ts';
import { entryOf, trainedExample } from '../store/ledger.ts';
import { type Arrival, dequeue, enqueue, queuedFingerprints, queueEntry } from '../store/queue.ts';
import type { Store } from '../store/store.ts';
import { type MessageRecord, trimmed } from './records.ts';

export type Incoming = MessageRecord & { fingerprint: string; place: number };

function owe(table: ClusterTable, fingerprint: string): void {
  table.owed.put(fingerprint, randomInt(2 ** 31));
}

function sharedEntry(store: Store, fingerprint: string): Entry {
  const { decisions, clearedAt, storedAt, repeats } = entryOf(store, fingerprint);
  return { decisions, clearedAt, storedAt, ...(repeats && { repeats }) };
}

export function recordOf(store: Store, fingerprint: string): MessageRecord {
  const { examples, queue, queueExamples } = store.tables;
  const entry = sharedEntry(store, fingerprint);
  if (labelOf(entry)) return { entry, example: examples.get(fingerprint) };
  const waiting = queue.get(fingerprint);
  return { entry, example: queueExamples.get(fingerprint), waiting: waiting && trimmed(waiting) };
}

/** Turns the ledger's changes into debts, whichever command made them. */
export function collectChanges(table: ClusterTable): void {
  const { store } = table;
  const start = (table.progress as Progress).collected + 1;
  for (const { value } of [...store.tables.changes.getRange({ start })]) owe(table, value);
  table.advance({ collected: store.state.serial });
}

/** Positive where their example is to be kept. It matters only if both were stored in the same millisecond. */
function compareExamples(store: Store, { fingerprint, example }: Incoming): number {
  const [ours, theirs] = [trainedExample(store, fingerprint), example].map((either) => {
    const { fields, parts } = either as Example;
    return JSON.stringify([fields, parts.map((p) => [p.type, p.name, p.charset, p.encoding, p.text])]);
  });
  return Number(ours > theirs) - Number(ours < theirs);
}

interface Outcome {
  incoming: Incoming;
  /** The time of our own last change before the merge. */
  lastBefore: number;
  hasOtherExample: boolean;
}

function mergeAll(store: Store, records: Incoming[]): Outcome[] {
  const outcomes: Outcome[] = [];
  const amendments = records.map((incoming): Amendment => {
    const change = (ours: Entry): Entry => {
      const entry = merged(ours, incoming.entry);
      const isTie = entry.storedAt > 0 && ours.storedAt === incoming.entry.storedAt;
      const order = isTie ? compareExamples(store, incoming) : 0;
      outcomes.push({ incoming, lastBefore: lastChange(ours), hasOtherExample: order < 0 });
      return order > 0 ? { ...entry, storedAt: entry.storedAt - 1 } : entry;
    };
    return { fingerprint: incoming.fingerprint, example: incoming.example, change };
  });
  amend(store, amendments);
  return outcomes;
}

/** Gives the message if it is to join the queue. A record that knows less than we do decides nothing. */
function settleQueue(table: ClusterTable, outcome: Outcome, settings: QueueSettings): Arrival[] {
  const { fingerprint, entry, example, waiting, place } = outcome.incoming;
  const lead = lastChange(entry) - outcome.lastBefore;
  const wasShared = table.queued.get(fingerprint) !== undefined;
  if (wasShared) table.queued.remove(fingerprint);
  if (lead < 0) return [];
  if (!waiting || !example) {
    if (lead > 0 || wasShared) dequeue(table.store, fingerprint);
    return [];
  }
  const isWanted =
    settings.max_count > 0 && !waiting.envelope.to.some((to) => isListed(to, settings.exclude_recipients));
  if (!isWanted && !queueEntry(table.store, fingerprint)) return [];
  table.queued.put(fingerprint, place);
  return [{ fingerprint, example, waiting }];
}

/** Takes in records, in the stream's order. */
export function applyMessages(table: ClusterTable, records: Incoming[], settings: QueueSettings): void {
  const { store } = table;
  collectChanges(table);
  const { pulse } = table.progress as Progress;
  for (const outcome of mergeAll(store, records)) {
    const { fingerprint, entry, place } = outcome.incoming;
    const arrivals = settleQueue(table, outcome, settings);
    if (arrivals.length > 0) enqueue(store, arrivals, settings, Date.now());
    if (outcome.hasOtherExample || !isDeepStrictEqual(sharedEntry(store, fingerprint), entry)) {
      owe(table, fingerprint);
    } else if (place < pulse) {
      // Only before our pulse: if the stream loses that, we notice, and compare everything again.
      table.owed.remove(fingerprint);
    }
  }
  table.advance({ collected: store.state.serial });
}

/** The messages that have joined or left the local queue, where the stream does not show that yet. */
export function queueChanges(table: ClusterTable): string[] {
  const shared = new Set(table.queued.ids());
  const joined = [...queuedFingerprints(table.store)].filter((fingerprint) => !shared.delete(fingerprint));
  return [...joined, ...shared].filter((fingerprint) => table.owed.get(fingerprint) === undefined);
}

export function oweAll(table: ClusterTable, fingerprints: string[]): void {
  for (const fingerprint of fingerprints) owe(table, fingerprint);
}

/** Whether there is nothing to say of a message: it left the queue, and nobody ever decided on it. */
export function isBlank({ entry, waiting }: MessageRecord): boolean {
  return lastChange(entry) === 0 && !waiting;
}
