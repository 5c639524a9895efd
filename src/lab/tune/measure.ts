// Greg Louis's measure of a setting: pool the ham, find the cutoff that flags the target number of it,
// and count the spam that each run then misses.
import { type Ranked, rankError } from '../metrics.ts';

export interface Measure {
  /** Spam from this spamicity. */
  cutoff: number;
  falsePositives: number;
  missed: number;
  /** The percentage of all mail that is on the wrong side of the cutoff: in all, and in each run. */
  percent: number;
  runs: number[];
  /** 1 − AUC, which settles ties. */
  rankError: number;
}

export interface Design {
  /** Into how many replicate runs each class is dealt. */
  runs: number;
  /** How many ham may be at or over the cutoff. */
  target: number;
}

/** The paper's largest target, or 1% of the ham if that is less. With fewer, one odd ham decides all. */
export function defaultTarget(ham: number): number {
  return Math.min(21, Math.floor(ham / 100));
}

export function measured({ spam, ham }: Ranked, { runs, target }: Design): Measure {
  const sorted = { spam: spam.toSorted(), ham: ham.toSorted() };
  const passed = sorted.ham[Math.max(0, ham.length - 1 - target)];
  const falsePositives = ham.length - 1 - sorted.ham.lastIndexOf(passed);
  const missedByRun = new Array<number>(runs).fill(0);
  for (let place = 0; place < spam.length; place++) if (spam[place] <= passed) missedByRun[place % runs]++;
  const missed = missedByRun.reduce((sum, count) => sum + count);
  const percentOf = (errors: number): number => (100 * errors) / (spam.length + ham.length);
  return {
    // Half way to the next spam, so that the counts hold also for a cutoff that is rounded.
    cutoff: (passed + (sorted.spam[missed] ?? 1)) / 2,
    falsePositives,
    missed,
    percent: percentOf(falsePositives + missed),
    runs: missedByRun.map((count) => percentOf(falsePositives + runs * count)),
    rankError: rankError(sorted),
  };
}
