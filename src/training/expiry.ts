// Keeps the ledger within its limits. Spam and ham are limited separately, so a flood of one cannot push out the other.
import type { LedgerSettings } from '../config/sections/mail.ts';
import type { Label } from '../message/example.ts';
import { type Amendment, amend } from '../store/amend.ts';
import { ageCutoff } from '../store/clock.ts';
import { clearedUpTo, latestEvent } from '../store/entry.ts';
import { ledgerEntries } from '../store/ledger.ts';
import type { Store } from '../store/store.ts';
import { DAY } from '../time.ts';

interface Dated {
  fingerprint: string;
  time: number;
}

function newestFirst(store: Store): Record<Label, Dated[]> {
  const classes: Record<Label, Dated[]> = { spam: [], ham: [] };
  for (const [fingerprint, entry] of ledgerEntries(store)) {
    const event = latestEvent(entry);
    if (event?.label) classes[event.label].push({ fingerprint, time: event.time });
  }
  for (const dated of Object.values(classes)) dated.sort((a, b) => b.time - a.time);
  return classes;
}

/** Expires what is due, or the oldest `most` of that, and gives how many. */
export function expire(store: Store, settings: LedgerSettings, now: number, most = Infinity): number {
  const { spam, ham } = store.state.examples;
  if (Math.max(spam, ham) <= Math.min(settings.min_per_class, settings.max_per_class)) return 0;

  const oldest = ageCutoff(store, settings.max_age_days * DAY, now);
  const isDue = ({ time }: Dated, rank: number): boolean =>
    rank >= settings.max_per_class || (rank >= settings.min_per_class && time < oldest);
  const due = Object.values(newestFirst(store)).flatMap((dated) => dated.filter(isDue));
  // Cleared only up to the label's own time, so that a later one, made here or on another host, stays.
  const amendments: Amendment[] = due
    .sort((a, b) => a.time - b.time)
    .slice(0, most)
    .map(({ fingerprint, time }) => ({ fingerprint, change: (entry) => clearedUpTo(entry, time) }));
  return amend(store, amendments, now).filter(({ after }) => !after).length;
}
