// Runs of training. Each decision that a run adds bears its id, so that the run can be taken back by itself.
import { randomBytes } from 'node:crypto';
import type { Counts } from '../scoring/scorer.ts';
import { ledgerEntries } from '../store/ledger.ts';
import type { Store } from '../store/store.ts';

export type RunCounts = Counts & { id: string; time: number; sources: string[] };

export function newRun(): string {
  return randomBytes(4).toString('hex');
}

/** The runs of every host, with the labels of theirs that were not taken back. The newest is first. */
export function runsOf(store: Store): RunCounts[] {
  const runs = new Map<string, RunCounts>();
  function runWith(id: string, source: string, time: number): RunCounts {
    const run = runs.get(id) ?? { id, time, spam: 0, ham: 0, sources: [] };
    run.time = Math.max(run.time, time);
    if (!run.sources.includes(source)) run.sources.push(source);
    runs.set(id, run);
    return run;
  }
  for (const [, { decisions, repeats }] of ledgerEntries(store)) {
    for (const { run, label, source, time } of decisions)
      if (run && label) runWith(run, source, time)[label]++;
    if (repeats?.run && repeats.count > 1) runWith(repeats.run, '--rounds', repeats.time);
  }
  return [...runs.values()].sort((a, b) => b.time - a.time);
}
