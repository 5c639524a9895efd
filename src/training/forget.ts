// Takes training back. A message that is left without a label loses its stored text and its counts.

import { type Amended, amend } from '../store/amend.ts';
import {
  clearedUpTo,
  type Entry,
  type LabelEvent,
  labelOf,
  timeAfter,
  without,
  withoutRepeats,
} from '../store/entry.ts';
import { entryOf, ledgerEntries } from '../store/ledger.ts';
import { queueEntry } from '../store/queue.ts';
import { strikeRun } from '../store/runs.ts';
import type { Store } from '../store/store.ts';

/** What to forget: the decisions that meet every condition given. */
export interface Selection {
  fingerprints?: string[];
  run?: string;
  /** A source, which means itself alone. Any other name is a kind or a folder, and means the sources under it. */
  source?: string;
  user?: string;
  since?: number;
  until?: number;
}

type Rule = (entry: Entry) => Entry;

export type Forgotten = Amended & { fingerprint: string };

/** Tombstones count, so that forgetting a source twice does not go on to the sources under it. */
function isSource(store: Store, name: string, fingerprints: string[] | undefined): boolean {
  const { ledger } = store.tables;
  for (const fingerprint of fingerprints ?? ledger.getKeys()) {
    if (ledger.get(fingerprint)?.decisions.some(({ source }) => source === name)) return true;
  }
  return false;
}

function sourceTest(store: Store, { source: name, fingerprints }: Selection): (source: string) => boolean {
  if (name === undefined) return () => true;
  if (isSource(store, name, fingerprints)) return (source) => source === name;
  return (source) => source.startsWith(`${name}:`) || source.startsWith(`${name}/`);
}

function isSelected(decision: LabelEvent, { run, user, since, until }: Selection): boolean {
  return (
    (run === undefined || decision.run === run) &&
    (user === undefined || decision.user === user) &&
    (since === undefined || decision.time >= since) &&
    (until === undefined || decision.time < until)
  );
}

function isUnconditional(selection: Selection): boolean {
  return Object.values(selection).every((condition) => condition === undefined);
}

function ruleFor(store: Store, selection: Selection): Rule {
  const now = Date.now();
  const { fingerprints, ...conditions } = selection;
  if (fingerprints && isUnconditional(conditions)) {
    return (entry) => clearedUpTo(entry, timeAfter(entry, now));
  }
  const isFromSource = sourceTest(store, selection);
  return (entry) =>
    without(entry, (decision) => isFromSource(decision.source) && isSelected(decision, selection), now);
}

/** What `forget` would do, for each message that the ledger or the queue holds and the selection touches. */
export function planForgetting(
  store: Store,
  selection: Selection,
  rule = ruleFor(store, selection),
): Forgotten[] {
  const named = selection.fingerprints && [...new Set(selection.fingerprints)];
  const plan: Forgotten[] = [];
  for (const fingerprint of named ?? store.tables.examples.getKeys()) {
    const entry = entryOf(store, fingerprint);
    const before = labelOf(entry);
    if (!before && !queueEntry(store, fingerprint)) continue;
    const changed = rule(entry);
    if (changed !== entry) plan.push({ fingerprint, before, after: labelOf(changed) });
  }
  return plan;
}

/** The messages whose repeats this run set. */
function repeatedIn(store: Store, run: string): string[] {
  const found: string[] = [];
  for (const [fingerprint, { repeats }] of ledgerEntries(store))
    if (repeats?.run === run) found.push(fingerprint);
  return found;
}

export function forget(store: Store, selection: Selection): Forgotten[] {
  const { run, ...conditions } = selection;
  const wholeRun = isUnconditional(conditions) && run;
  const rule = ruleFor(store, selection);
  const change: Rule = wholeRun ? (entry) => withoutRepeats(rule(entry), wholeRun, Date.now()) : rule;
  const amendAll = (fingerprints: string[]): Amended[] =>
    amend(
      store,
      fingerprints.map((fingerprint) => ({ fingerprint, change })),
    );

  const planned = planForgetting(store, selection, rule).map(({ fingerprint }) => fingerprint);
  const amended = amendAll(planned);
  if (wholeRun) {
    amendAll(repeatedIn(store, wholeRun));
    strikeRun(store, wholeRun);
  }
  return amended.map((labels, at) => ({ ...labels, fingerprint: planned[at] }));
}
