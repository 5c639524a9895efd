// The one way in which training changes. Entries, examples, counts and totals change in the same
// transaction, so the wordlist always equals the imports plus each live example times its repeats.
import { type Example, type Label, type Reading, withSignals } from '../message/example.ts';
import type { Labelled } from '../scoring/scorer.ts';
import { Tally } from '../tokens/token-counts.ts';
import { TOKENIZER_VERSION, tokenize } from '../tokens/tokenize.ts';
import { noteStepBack } from './clock.ts';
import {
  type Entry,
  labelOf,
  lastChange,
  latestEvent,
  NO_ENTRY,
  repeatsOf,
  replacingRepeats,
} from './entry.ts';
import { storedImports } from './imports.ts';
import { isTooOldToScore, liveExamples, needsRebuild, OVERLAY_LIMIT } from './ledger.ts';
import { dequeue } from './queue.ts';
import { savedSignals } from './signals.ts';
import type { Store } from './store.ts';
import type { State } from './tables.ts';
import { noteWithdrawn } from './withdrawn.ts';
import { addCounts } from './wordlist.ts';

/** How many amendments make a transaction that is short enough for others to wait for. */
export const BATCH = 5000;

export interface Amendment {
  fingerprint: string;
  /** Needed where the message may get its first label. */
  example?: Example;
  /** One of the rules in entry.ts. If it sets a new `storedAt`, `example` takes the stored one's place. */
  change(entry: Entry): Entry;
}

/** A message's label before and after an amendment. */
export interface Amended {
  before: Label | undefined;
  after: Label | undefined;
}

/**
 * The example as a later read will give it, so that both count alike: with the signals from its arrival, and
 * without lone surrogates, which do not survive storing.
 */
export function asStored(store: Store, { fingerprint, example }: Reading): Example {
  const { fields, parts, signals = savedSignals(store, fingerprint) } = example;
  const text: Example = {
    fields: fields.map(([name, value]) => [name.toWellFormed(), value.toWellFormed()]),
    parts: parts.map((part) => ({ ...part, name: part.name.toWellFormed(), text: part.text.toWellFormed() })),
  };
  return withSignals(text, signals);
}

/** Counts an example in (`sign` 1) or out (-1). */
function count(state: State, tally: Tally, { example, label, repeats }: Labelled, sign: 1 | -1): void {
  const times = sign * repeats;
  tally.add(tokenize(example), label === 'spam' ? times : 0, label === 'ham' ? times : 0);
  state.totals[label] += times;
  state.examples[label] += sign;
}

/** Dates a newly stored example, and resets the repeats if the label changed. */
function afterLabelChange(before: Entry, after: Entry, now: number): Entry {
  const label = labelOf(after);
  const entry = { ...after, storedAt: label ? after.storedAt || now : 0 };
  const { repeats } = entry;
  if (!repeats || repeats.count === 1 || repeats !== before.repeats || label === labelOf(before))
    return entry;
  return replacingRepeats(entry, 1, repeats.label, now, latestEvent(entry)?.run);
}

/** `isLate`: it is among the last `OVERLAY_LIMIT` amendments, so a running classifier will apply it before the next fit. */
function amendOne(
  store: Store,
  state: State,
  tally: Tally,
  amendment: Amendment,
  now: number,
  isLate: boolean,
): Amended {
  const { ledger, examples, changes } = store.tables;
  const { fingerprint } = amendment;
  const stored = ledger.get(fingerprint);
  const old = stored ?? NO_ENTRY;
  const before = labelOf(old);
  const changed = amendment.change(old);
  if (changed === old) return { before, after: before };

  const entry = afterLabelChange(old, changed, now);
  const after = labelOf(entry);
  if (after !== before || repeatsOf(entry) !== repeatsOf(old) || entry.storedAt !== old.storedAt) {
    let example = examples.get(fingerprint);
    if (before && example) count(state, tally, { example, label: before, repeats: repeatsOf(old) }, -1);
    if (after && amendment.example && entry.storedAt !== old.storedAt) {
      example = asStored(store, { fingerprint, example: amendment.example });
      examples.putSync(fingerprint, example);
    }
    // Only a label that a person took back is unlearnt at once. One that merely expired was not wrong.
    if (isLate && !after && example && lastChange(entry) > lastChange(old))
      noteWithdrawn(store, fingerprint, example, state.serial + 1);
    if (!after) examples.removeSync(fingerprint);
    else if (example) count(state, tally, { example, label: after, repeats: repeatsOf(entry) }, 1);
    else throw new Error(`message ${fingerprint} got a label without an example`);
  }
  if (after || entry.clearedAt > old.clearedAt) dequeue(store, fingerprint);

  if (stored) changes.removeSync(stored.serial);
  changes.putSync(++state.serial, fingerprint);
  ledger.putSync(fingerprint, { ...entry, serial: state.serial });
  return { before, after };
}

/** Carries out the amendments, `BATCH` to a transaction. */
export function amend(store: Store, amendments: Amendment[], now = Date.now()): Amended[] {
  const results: Amended[] = [];
  for (let start = 0; start < amendments.length; start += BATCH) {
    store.write(() => {
      if (needsRebuild(store)) rebuildWordlist(store);
      noteStepBack(store);
      const { state } = store;
      const serial = state.serial;
      const tally = new Tally();
      for (const amendment of amendments.slice(start, start + BATCH)) {
        const isLate = amendments.length - results.length <= OVERLAY_LIMIT;
        results.push(amendOne(store, state, tally, amendment, now, isLate));
      }
      addCounts(store, tally.rows());
      if (state.serial !== serial) store.state = state;
    });
  }
  return results;
}

/** Counts everything anew in one transaction, so readers switch at once. Other writers wait for it. */
export function rebuildWordlist(store: Store): void {
  store.write(() => {
    const serial = store.state.serial + 1;
    const state: State = {
      ...store.state,
      tokenizer: TOKENIZER_VERSION,
      serial,
      resetSerial: serial,
      totals: { spam: 0, ham: 0 },
      examples: { spam: 0, ham: 0 },
    };
    if (isTooOldToScore(store)) store.tables.modelStamps.clearSync();
    store.tables.wordlist.clearSync();

    const tally = new Tally();
    for (const labelled of liveExamples(store)) count(state, tally, labelled, 1);
    addCounts(store, tally.rows());
    for (const imported of storedImports(store)) {
      addCounts(store, imported.rows());
      state.totals.spam += imported.totals.spam;
      state.totals.ham += imported.totals.ham;
    }
    store.state = state;
  });
}
