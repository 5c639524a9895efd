// What was trained lately, read from the ledger's log of changes, newest first. It only reads.

import { deliveredVerdict } from '../filter/x-bogosity.ts';
import type { Example, Label } from '../message/example.ts';
import { printable } from '../printable.ts';
import { headlineOf } from '../review/display.ts';
import { SOURCE } from '../review/queue.ts';
import { type Entry, type LabelEvent, latestEvent } from '../store/entry.ts';
import { changedSince, entryOf, trainedExample } from '../store/ledger.ts';
import type { Store } from '../store/store.ts';
import { AUTOMATIC } from '../training/label.ts';

export interface Lesson {
  id: string;
  from: string;
  subject: string;
  label: Label;
  source: string;
  user: string;
  run?: string;
  time: number;
}

export interface Corrections {
  /** Good mail that had been marked or labelled Spam, and the reverse. */
  hamAsSpam: number;
  spamAsHam: number;
  /** Unsure mail that got a label. */
  settled: number;
}

interface Change {
  fingerprint: string;
  entry: Entry;
  decision: LabelEvent & { label: Label };
}

/** Corrections are counted among this many labels, which bounds the time that it takes. */
const COUNTED_LABELS = 5000;

function* newestLabels(store: Store): Generator<Change> {
  for (const fingerprint of changedSince(store, 0, true)) {
    const entry = entryOf(store, fingerprint);
    const decision = entry && latestEvent(entry);
    if (decision?.label)
      yield { fingerprint, entry: entry as Entry, decision: { ...decision, label: decision.label } };
  }
}

function exampleOf(store: Store, fingerprint: string): Example {
  return trainedExample(store, fingerprint) as Example;
}

export function recentLessons(store: Store, limit: number, source?: string): Lesson[] {
  const lessons: Lesson[] = [];
  for (const { fingerprint, decision } of newestLabels(store)) {
    if (lessons.length === limit) break;
    if (source !== undefined && decision.source !== source) continue;
    const headline = headlineOf(exampleOf(store, fingerprint));
    lessons.push({ id: fingerprint, ...headline, ...decision, user: printable(decision.user) });
  }
  return lessons;
}

/** What the message was taken for before its label: by an earlier label, or by our header on the stored copy. */
function takenFor(store: Store, { fingerprint, entry, decision }: Change): string | undefined {
  const overruled = entry.decisions.find(({ label }) => label !== null && label !== decision.label);
  if (overruled?.label) return overruled.label;
  if (decision.source === SOURCE) return 'unsure';
  const { band, isOurs } = deliveredVerdict(exampleOf(store, fingerprint));
  return isOurs ? band?.toLowerCase() : undefined;
}

export function correctionsSince(store: Store, time: number): Corrections {
  const corrections = { hamAsSpam: 0, spamAsHam: 0, settled: 0 };
  let counted = 0;
  for (const change of newestLabels(store)) {
    if (counted++ === COUNTED_LABELS) break;
    const { decision } = change;
    if (decision.time < time || decision.source === AUTOMATIC) continue;
    const before = takenFor(store, change);
    if (before === 'unsure') corrections.settled++;
    else if (before === 'spam' && decision.label === 'ham') corrections.hamAsSpam++;
    else if (before === 'ham' && decision.label === 'spam') corrections.spamAsHam++;
  }
  return corrections;
}
