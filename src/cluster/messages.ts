// Shares the ledger and the review queue: one record for each message, with all that its sender knows of it.
// A host merges every record that it reads, and sends a new one only if it then knows more than that record says.
// So hosts that overwrite each other's records still end alike, and nothing that the stream has is sent back.
// Whatever writes here needs a transaction around it. Nothing here uses NATS.
import { randomInt } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import type { QueueSettings } from '../config/sections/mail.ts';
import { isListed } from '../filter/policy.ts';
import type { Example } from '../message/example.ts';
import { type Amendment, amend } from '../store/amend.ts';
import type { ClusterTable, Progress } from '../store/cluster.ts';
import { type Entry, labelOf, lastChange, merged } from '../store/entry.ts';
import { changedSince, entryOf, trainedExample } from '../store/ledger.ts';
import { dequeue, enqueue, queuedExample, queuedFingerprints, queueEntry } from '../store/queue.ts';
import type { Store } from '../store/store.ts';
import { type MessageRecord, trimmed } from './records.ts';

export type Incoming = MessageRecord & { fingerprint: string; place: number };

export function markPending(table: ClusterTable, fingerprints: string[]): void {
  for (const fingerprint of fingerprints) table.pending.put(fingerprint, randomInt(2 ** 31));
}

function sharedEntry(store: Store, fingerprint: string): Entry {
  const { decisions, clearedAt, storedAt, repeats } = entryOf(store, fingerprint);
  return { decisions, clearedAt, storedAt, ...(repeats && { repeats }) };
}

export function recordOf(store: Store, fingerprint: string): MessageRecord {
  const entry = sharedEntry(store, fingerprint);
  if (labelOf(entry)) return { entry, example: trainedExample(store, fingerprint) };
  const waiting = queueEntry(store, fingerprint);
  return { entry, example: queuedExample(store, fingerprint), waiting: waiting && trimmed(waiting) };
}

/** Marks the ledger's new changes as pending, whichever command made them. */
export function collectChanges(table: ClusterTable): void {
  const { store } = table;
  markPending(table, [...changedSince(store, (table.progress as Progress).collected)]);
  table.advance({ collected: store.state.serial });
}

/** Positive where their example is to be kept. It matters only if both were stored in the same millisecond. */
function compareExamples(store: Store, { fingerprint, example }: Incoming): number {
  const [ours, theirs] = [trainedExample(store, fingerprint), example].map((either) => {
    const { fields, parts, signals } = either as Example;
    const texts = parts.map((p) => [p.type, p.name, p.charset, p.encoding, p.text]);
    // The lesser is kept. A list sorts before `null`, so an example with signals beats the same one without.
    return JSON.stringify([fields, texts, signals ? Object.entries(signals) : null]);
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
    // Left without `signals`, the example would get those that this host saved, and differ from the sender's.
    const example = incoming.example && { signals: {}, ...incoming.example };
    return { fingerprint: incoming.fingerprint, example, change };
  });
  amend(store, amendments);
  return outcomes;
}

/** Adds the message to the review queue, or takes it out. A record that is older than our entry does neither. */
function updateQueue(table: ClusterTable, outcome: Outcome, settings: QueueSettings): void {
  const { fingerprint, entry, example, waiting, place } = outcome.incoming;
  const lead = lastChange(entry) - outcome.lastBefore;
  const wasShared = table.queued.get(fingerprint) !== undefined;
  if (wasShared) table.queued.remove(fingerprint);
  if (lead < 0) return;
  if (!waiting || !example) {
    if (lead > 0 || wasShared) dequeue(table.store, fingerprint);
    return;
  }
  const isWanted =
    settings.max_count > 0 && !waiting.envelope.to.some((to) => isListed(to, settings.exclude_recipients));
  if (!isWanted && !queueEntry(table.store, fingerprint)) return;
  table.queued.put(fingerprint, place);
  enqueue(table.store, [{ fingerprint, example, waiting }], settings, Date.now());
}

/** Takes in records, in the stream's order. */
export function applyMessages(table: ClusterTable, records: Incoming[], settings: QueueSettings): void {
  const { store } = table;
  collectChanges(table);
  const { pulse: lastHeartbeat } = table.progress as Progress;
  for (const outcome of mergeAll(store, records)) {
    const { fingerprint, entry, place } = outcome.incoming;
    updateQueue(table, outcome, settings);
    if (outcome.hasOtherExample || !isDeepStrictEqual(sharedEntry(store, fingerprint), entry)) {
      markPending(table, [fingerprint]);
    } else if (place < lastHeartbeat) {
      // A record before our heartbeat cannot be lost unnoticed, since the heartbeat would be lost with it.
      table.pending.remove(fingerprint);
    }
  }
  table.advance({ collected: store.state.serial });
}

/** The messages that have joined or left the local queue, where the stream does not show that yet. */
export function queueChanges(table: ClusterTable): string[] {
  const shared = new Set(table.queued.ids());
  const joined = [...queuedFingerprints(table.store)].filter((fingerprint) => !shared.delete(fingerprint));
  return [...joined, ...shared].filter((fingerprint) => table.pending.get(fingerprint) === undefined);
}
