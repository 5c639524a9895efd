// Takes training back. A message that is left without a label loses its stored text and its counts.

import type { Label } from '../message/example.ts';
import { type Amended, amend } from '../store/amend.ts';
import {
  clearedUpTo,
  type Entry,
  type LabelEvent,
  labellerOf,
  labelOf,
  timeAfter,
  without,
  withoutRepeats,
} from '../store/entry.ts';
import { entryOf, ledgerEntries } from '../store/ledger.ts';
import { queueEntry } from '../store/queue.ts';
import { strikeRun } from '../store/runs.ts';
import type { Store } from '../store/store.ts';

/** What to forget: the labels that meet every condition given. */
export interface Selection {
  fingerprints?: string[];
  run?: string;
  /** The name of a source selects that source alone. A kind or a folder selects the sources under it. */
  source?: string;
  user?: string;
  /** Who answers for the label, as `labellerOf` gives it. */
  labeller?: string;
  label?: Label;
  since?: number;
  until?: number;
}

type Rule = (entry: Entry) => Entry;
export type Entries = Iterable<[fingerprint: string, entry: Entry]>;

export type Forgotten = Amended & { fingerprint: string };

/** The entries that a selection may touch. Those of a run are a list, which can be read again at no cost. */
export function entriesFor(store: Store, { fingerprints, run }: Selection): Entries {
  if (fingerprints) return [...new Set(fingerprints)].map((named) => [named, entryOf(store, named)]);
  if (run === undefined) return ledgerEntries(store);
  const entries: [string, Entry][] = [];
  for (const [fingerprint, entry] of ledgerEntries(store))
    if ([entry.repeats, ...entry.decisions].some((part) => part?.run === run))
      entries.push([fingerprint, entry]);
  return entries;
}

function sourceTest(store: Store, { source: name, fingerprints }: Selection): (source: string) => boolean {
  if (name === undefined) return () => true;
  // Tombstones count, so that forgetting a source twice does not go on to the sources under it.
  for (const [, { decisions }] of entriesFor(store, { fingerprints }))
    if (decisions.some(({ source }) => source === name)) return (source) => source === name;
  return (source) => source.startsWith(`${name}:`) || source.startsWith(`${name}/`);
}

function isSelected(event: LabelEvent, { run, user, labeller, label, since, until }: Selection): boolean {
  return (
    (run === undefined || event.run === run) &&
    (user === undefined || event.user === user) &&
    (labeller === undefined || labellerOf(event) === labeller) &&
    (label === undefined || event.label === label) &&
    (since === undefined || event.time >= since) &&
    (until === undefined || event.time < until)
  );
}

function selectsOnlyBy(selection: Selection, key: keyof Selection): boolean {
  return Object.entries(selection).every(([name, value]) => name === key || value === undefined);
}

function ruleFor(store: Store, selection: Selection): Rule {
  const now = Date.now();
  if (selection.fingerprints && selectsOnlyBy(selection, 'fingerprints'))
    return (entry) => clearedUpTo(entry, timeAfter(entry, now));
  const isFromSource = sourceTest(store, selection);
  return (entry) =>
    without(entry, (event) => isFromSource(event.source) && isSelected(event, selection), now);
}

/** What `forget` would do, for each labelled or queued message that the selection touches. */
export function planForgetting(
  store: Store,
  selection: Selection,
  entries = entriesFor(store, selection),
  rule = ruleFor(store, selection),
): Forgotten[] {
  const plan: Forgotten[] = [];
  for (const [fingerprint, entry] of entries) {
    const changed = rule(entry);
    const before = labelOf(entry);
    if (changed !== entry && (before || queueEntry(store, fingerprint)))
      plan.push({ fingerprint, before, after: labelOf(changed) });
  }
  return plan;
}

/** A caller that has read `entries` already passes them, which saves a pass over the ledger. */
export function forget(
  store: Store,
  selection: Selection,
  entries = entriesFor(store, selection),
): Forgotten[] {
  const wholeRun = selectsOnlyBy(selection, 'run') && selection.run;
  const rule = ruleFor(store, selection);
  const change: Rule = wholeRun ? (entry) => withoutRepeats(rule(entry), wholeRun, Date.now()) : rule;
  const planned = planForgetting(store, selection, entries, rule).map(({ fingerprint }) => fingerprint);
  // A run may also have changed only how many times a message counts.
  const repeated = wholeRun ? [...entries].filter(([, { repeats }]) => repeats?.run === wholeRun) : [];
  const touched = new Set([...planned, ...repeated.map(([fingerprint]) => fingerprint)]);
  const amendments = [...touched].map((fingerprint) => ({ fingerprint, change }));
  const amended = amend(store, amendments);
  if (wholeRun) strikeRun(store, wholeRun);
  return planned.map((fingerprint, at) => ({ ...amended[at], fingerprint }));
}
