// The labels that were given lately, and the mistakes that they corrected, from the ledger's log of changes.
import { deliveredVerdict } from '../filter/x-bogosity.ts';
import { type Example, fieldValue, type Label } from '../message/example.ts';
import { printable } from '../printable.ts';
import { SOURCE } from '../review/queue.ts';
import { type LabelEvent, latestEvent } from '../store/entry.ts';
import { changedSince, entryOf, trainedExample } from '../store/ledger.ts';
import type { Store } from '../store/store.ts';
import { AUTOMATIC } from '../training/label.ts';

/** The event that gave a message its present label. `id` is the message's fingerprint. */
type Labelling = LabelEvent & { id: string; label: Label };

export type RecentLabel = Labelling & { from: string; subject: string };

/** Good mail that had been marked or labelled Spam, the reverse, and Unsure mail that got a label. */
type Corrections = Record<'hamAsSpam' | 'spamAsHam' | 'settled', number>;

/** Corrections are counted among this many labels, which bounds the time that it takes. */
const COUNTED_LABELS = 5000;

function* newestLabels(store: Store): Generator<Labelling> {
  for (const id of changedSince(store, 0, true)) {
    const event = latestEvent(entryOf(store, id));
    if (event?.label) yield { id, ...event, label: event.label };
  }
}

export function recentLabels(store: Store, limit: number, source?: string): RecentLabel[] {
  const recent: RecentLabel[] = [];
  for (const event of newestLabels(store)) {
    if (recent.length === limit) break;
    if (source !== undefined && event.source !== source) continue;
    const example = trainedExample(store, event.id) as Example;
    const [from, subject] = ['from', 'subject'].map((name) => printable(fieldValue(example, name)));
    recent.push({ ...event, from, subject, user: printable(event.user) });
  }
  return recent;
}

/** What the message was taken for before: by an earlier label, or by our header on the stored copy. */
function takenFor(store: Store, event: Labelling): string | undefined {
  const overruled = entryOf(store, event.id).decisions.find(({ label }) => label && label !== event.label);
  if (overruled?.label) return overruled.label;
  if (event.source === SOURCE) return 'unsure';
  const { band, isOurs } = deliveredVerdict(trainedExample(store, event.id) as Example);
  return isOurs ? band?.toLowerCase() : undefined;
}

export function correctionsSince(store: Store, time: number): Corrections {
  const corrections = { hamAsSpam: 0, spamAsHam: 0, settled: 0 };
  let counted = 0;
  for (const event of newestLabels(store)) {
    if (counted++ === COUNTED_LABELS) break;
    if (event.time < time || event.source === AUTOMATIC) continue;
    const before = takenFor(store, event);
    if (before === 'unsure') corrections.settled++;
    else if (before === 'spam' && event.label === 'ham') corrections.hamAsSpam++;
    else if (before === 'ham' && event.label === 'spam') corrections.spamAsHam++;
  }
  return corrections;
}
