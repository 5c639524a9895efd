// Reads the ledger and its examples. amend.ts changes them.
import { UserError } from '../errors.ts';
import type { Example } from '../message/example.ts';
import type { LiveExample } from '../scoring/scorer.ts';
import { TOKENIZER_VERSION } from '../tokens/tokenize.ts';
import { type Entry, labellerOf, latestEvent, NO_ENTRY, repeatsOf } from './entry.ts';
import type { Store } from './store.ts';

/** The most changes that are laid over a model. Past that, only a fit brings them in. */
export const OVERLAY_LIMIT = 200;

/** `NO_ENTRY` for a message that the ledger has never seen. */
export function entryOf(store: Store, fingerprint: string): Entry {
  return store.tables.ledger.get(fingerprint) ?? NO_ENTRY;
}

/** A message has one for exactly as long as it has a label. */
export function trainedExample(store: Store, fingerprint: string): Example | undefined {
  return store.tables.examples.get(fingerprint);
}

export function isTrained(store: Store, fingerprint: string): boolean {
  return store.tables.examples.doesExist(fingerprint);
}

/** The fingerprints of the entries that changed after `serial`, in the order of their last change. */
export function* changedSince(store: Store, serial: number, newestFirst = false): Generator<string> {
  const range = newestFirst ? { end: serial, reverse: true } : { start: serial + 1 };
  for (const { value } of store.tables.changes.getRange(range)) yield value;
}

export function countChangedSince(store: Store, serial: number): number {
  return store.tables.changes.getKeysCount({ start: serial + 1 });
}

/** Every entry, tombstones too, in fingerprint order. */
export function* ledgerEntries(store: Store): Generator<[fingerprint: string, entry: Entry]> {
  for (const { key, value } of store.tables.ledger.getRange()) yield [key, value];
}

export type LiveLabel = Required<Pick<LiveExample, 'label' | 'labeller'>>;

export function liveLabelOf(entry: Entry): LiveLabel | undefined {
  const event = latestEvent(entry);
  return event?.label ? { label: event.label, labeller: labellerOf(event) } : undefined;
}

/** The label of each message that has one, by fingerprint. */
export function liveLabels(store: Store): Map<string, LiveLabel> {
  const labels = new Map<string, LiveLabel>();
  for (const [fingerprint, entry] of ledgerEntries(store)) {
    const live = liveLabelOf(entry);
    if (live) labels.set(fingerprint, live);
  }
  return labels;
}

/** The example of a message that has a label. */
export function labelledExample(store: Store, fingerprint: string): LiveExample | undefined {
  const entry = entryOf(store, fingerprint);
  const live = liveLabelOf(entry);
  return (
    live && {
      ...live,
      fingerprint,
      example: trainedExample(store, fingerprint) as Example,
      repeats: repeatsOf(entry),
    }
  );
}

/** The live examples, in fingerprint order. */
export function* liveExamples(store: Store): Generator<LiveExample> {
  for (const fingerprint of store.tables.examples.getKeys())
    yield labelledExample(store, fingerprint) as LiveExample;
}

/** Counts and models from this tokenizer on are close enough to ours to score by, until they are rebuilt. */
const OLDEST_USABLE_TOKENIZER = 1;

export function isTooOldToScore(store: Store): boolean {
  return needsRebuild(store) && store.state.tokenizer < OLDEST_USABLE_TOKENIZER;
}

/** Whether an older tokenizer than ours made the counts. An older program must not undo a newer one's work. */
export function needsRebuild(store: Store): boolean {
  const { tokenizer } = store.state;
  if (tokenizer > TOKENIZER_VERSION) {
    throw new UserError(`a newer bogogate made the wordlist in ${store.file}; upgrade or restart this one`);
  }
  return tokenizer < TOKENIZER_VERSION;
}
