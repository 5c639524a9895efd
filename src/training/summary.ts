// Where the labels in the ledger came from: by source, and by run of training.
import type { Counts } from '../scoring/scorer.ts';
import { type Entry, latestEvent } from '../store/entry.ts';

export type SourceCounts = Counts & { source: string; latest: number };
export type RunCounts = Counts & { id: string; time: number; sources: string[] };

export interface Summary {
  /** Each message counts once, for the source of its latest label. The largest source is first. */
  sources: SourceCounts[];
  /** The runs of every host, with their labels that were not taken back. The newest is first. */
  runs: RunCounts[];
}

export function summarise(entries: Iterable<[string, Entry]>): Summary {
  const sources = new Map<string, SourceCounts>();
  const runs = new Map<string, RunCounts>();
  function sourceWith(source: string, time: number): SourceCounts {
    const counts = sources.get(source) ?? { source, spam: 0, ham: 0, latest: 0 };
    counts.latest = Math.max(counts.latest, time);
    sources.set(source, counts);
    return counts;
  }
  function runWith(id: string, source: string, time: number): RunCounts {
    const run = runs.get(id) ?? { id, time, spam: 0, ham: 0, sources: [] };
    run.time = Math.max(run.time, time);
    if (!run.sources.includes(source)) run.sources.push(source);
    runs.set(id, run);
    return run;
  }

  for (const [, entry] of entries) {
    const { decisions, repeats } = entry;
    const latest = latestEvent(entry);
    if (latest?.label) sourceWith(latest.source, latest.time)[latest.label]++;
    for (const { run, label, source, time } of decisions)
      if (run && label) runWith(run, source, time)[label]++;
    if (repeats?.run && repeats.count > 1) runWith(repeats.run, '--rounds', repeats.time);
  }
  return {
    sources: [...sources.values()].sort((a, b) => b.spam + b.ham - a.spam - a.ham),
    runs: [...runs.values()].sort((a, b) => b.time - a.time),
  };
}
