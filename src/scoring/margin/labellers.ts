// Judges each user's and source's labels by a model of everyone else's. Real mistakes come in runs: a wrong
// folder, or a user who files good mail as spam. A labeller whom the others mostly contradict is distrusted.
import type { Label } from '../../message/example.ts';
import type { Row } from './matrix.ts';

/** Fewer labels than this cannot be judged as a whole, and can do little harm. */
const LEAST_LABELS = 20;
/** The others must have this many labels of the same class, or they have no opinion. */
const LEAST_OTHERS = 10;
/** A label is contradicted if the others give these log odds against it. */
const AGAINST = 1.5;

/** The log odds of spam for each of some rows, by a model that was fitted without those and the `others`. */
export type HeldOutOdds = (rows: number[], others: number[]) => number[];

function byLabeller(rows: Row[], label: Label): number[][] {
  const groups = new Map<string, number[]>();
  for (const [at, row] of rows.entries()) {
    if (row.label !== label) continue;
    if (!groups.has(row.labeller)) groups.set(row.labeller, []);
    groups.get(row.labeller)?.push(at);
  }
  return [...groups.values()].sort((a, b) => b.length - a.length);
}

/** The rows of distrusted labellers, but for those that the others firmly agree with. */
export function distrustedRows(rows: Row[], heldOutOdds: HeldOutOdds): number[] {
  let distrusted: number[] = [];
  // Spam labels are judged first: to distrust them can never make good mail Spam.
  for (const label of ['spam', 'ham'] as const) {
    const groups = byLabeller(rows, label);
    const all = groups.reduce((sum, group) => sum + group.length, 0);
    const judged = groups.filter((group) => group.length >= LEAST_LABELS);
    // Half of the labellers at a time, so that the cost does not grow with their number.
    for (const half of [0, 1].map((parity) => judged.filter((_, place) => place % 2 === parity))) {
      const held = half.flat();
      if (held.length === 0 || all - held.length < LEAST_OTHERS) continue;
      const support = heldOutOdds(held, distrusted).map((logOdds) => (label === 'spam' ? logOdds : -logOdds));
      for (const group of half) {
        const own = support.splice(0, group.length);
        if (own.filter((each) => each < -AGAINST).length > group.length / 2)
          distrusted = distrusted.concat(group.filter((_, at) => own[at] < AGAINST));
      }
    }
  }
  return distrusted;
}
