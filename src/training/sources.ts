// Where the labels in force came from.
import type { Counts } from '../scoring/scorer.ts';
import { latestEvent } from '../store/entry.ts';
import { ledgerEntries } from '../store/ledger.ts';
import type { Store } from '../store/store.ts';

export type SourceCounts = Counts & { source: string; latest: number };

/** Each message counts once, for the source of its latest decision. The largest source is first. */
export function sourcesOf(store: Store): SourceCounts[] {
  const sources = new Map<string, SourceCounts>();
  for (const [, entry] of ledgerEntries(store)) {
    const decision = latestEvent(entry);
    if (!decision?.label) continue;
    const counts = sources.get(decision.source) ?? { source: decision.source, spam: 0, ham: 0, latest: 0 };
    counts[decision.label]++;
    counts.latest = Math.max(counts.latest, decision.time);
    sources.set(decision.source, counts);
  }
  return [...sources.values()].sort((a, b) => b.spam + b.ham - a.spam - a.ham);
}
