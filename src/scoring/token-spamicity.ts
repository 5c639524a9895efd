import type { Counts } from './scorer.ts';

/** Robinson's f(w): the share of spam among a token's messages, were the classes equal, drawn towards `x`. */
export function tokenSpamicity(counts: Counts, totals: Counts, s: number, x: number): number {
  const seen = counts.spam + counts.ham;
  if (seen === 0) return x;
  const inSpam = counts.spam / Math.max(totals.spam, 1);
  const inHam = counts.ham / Math.max(totals.ham, 1);
  return (s * x + (seen * inSpam) / (inSpam + inHam)) / (s + seen);
}
