// Takes training back. A message that is left without a label loses its stored text and its counts.
import {
  clearedUpTo,
  type Decision,
  type Entry,
  labelOf,
  NO_ENTRY,
  timeAfter,
  without,
} from '../store/entry.ts';
import { type Amended, amend } from '../store/ledger.ts';
import type { Store } from '../store/store.ts';

/** The time up to which mail that we write ourselves is cleared, so that it can never be learnt. */
export const FOR_EVER = Number.MAX_VALUE;

/** What to forget: the decisions that meet every condition given. */
export interface Selection {
  fingerprints?: string[];
  /** A whole source, or a kind or folder that sources lie under. */
  source?: string;
  user?: string;
  since?: number;
  until?: number;
}

export type Forgotten = Amended & { fingerprint: string };

function liesUnder(source: string, chosen: string): boolean {
  return source === chosen || source.startsWith(`${chosen}:`) || source.startsWith(`${chosen}/`);
}

function isSelected(decision: Decision, { source, user, since, until }: Selection): boolean {
  return (
    (source === undefined || liesUnder(decision.source, source)) &&
    (user === undefined || decision.user === user) &&
    (since === undefined || decision.time >= since) &&
    (until === undefined || decision.time < until)
  );
}

function ruleFor(selection: Selection, now: number): (entry: Entry) => Entry {
  const { fingerprints, ...conditions } = selection;
  if (fingerprints && Object.values(conditions).every((condition) => condition === undefined)) {
    return (entry) => clearedUpTo(entry, timeAfter(entry, now));
  }
  return (entry) => without(entry, (decision) => isSelected(decision, selection), now);
}

/** What `forget` would do, for each message that the ledger or the queue holds and the selection touches. */
export function planForgetting(store: Store, selection: Selection): Forgotten[] {
  const rule = ruleFor(selection, Date.now());
  const named = selection.fingerprints && [...new Set(selection.fingerprints)];
  const plan: Forgotten[] = [];
  for (const fingerprint of named ?? store.tables.examples.getKeys()) {
    const entry = store.tables.ledger.get(fingerprint) ?? NO_ENTRY;
    const before = labelOf(entry);
    if (!before && !store.tables.queue.doesExist(fingerprint)) continue;
    const changed = rule(entry);
    if (changed !== entry) plan.push({ fingerprint, before, after: labelOf(changed) });
  }
  return plan;
}

export function forget(store: Store, selection: Selection): Forgotten[] {
  const change = ruleFor(selection, Date.now());
  const amendments = planForgetting(store, selection).map(({ fingerprint }) => ({ fingerprint, change }));
  return amend(store, amendments).map((amended, at) => ({
    ...amended,
    fingerprint: amendments[at].fingerprint,
  }));
}
