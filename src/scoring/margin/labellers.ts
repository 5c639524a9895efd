// Judges each user's and source's labels by a model of everyone else's. Real mistakes come in runs: a wrong
// folder, or a user who files good mail as spam. A labeller whom the others mostly contradict is distrusted.
import type { Label } from '../../message/example.ts';
import type { Row } from './matrix.ts';

/** Fewer labels than this cannot be judged as a whole, and can do little harm. */
const LEAST_LABELS = 20;
/** The others must have this many labels of the same class, or they have no opinion. */
const LEAST_OTHERS = 10;
/** A label is contradicted if the others give these log odds against it. Their own mistakes are seldom so sure. */
const AGAINST = 3.5;
/** This share of a labeller's labels must be both contradicted and open to doubt. */
const LEAST_DOUBTED = { spam: 0.2, ham: 0.5 };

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

/** Three turns, however many labellers. The largest comes last, so that no careless one is among its judges. */
function turnsOf(largestFirst: number[][]): number[][][] {
  const judged = largestFirst.filter((group) => group.length >= LEAST_LABELS);
  const half = (parity: number): number[][] => judged.slice(1).filter((_, place) => place % 2 === parity);
  return [half(0), half(1), judged.slice(0, 1)];
}

/** All of a distrusted labeller's rows of that class: those that look right are often the hardest mistakes. */
export function distrustedRows(
  rows: Row[],
  heldOutOdds: HeldOutOdds,
  mayBeWrong: (row: number) => boolean,
): number[] {
  let distrusted: number[] = [];
  // Spam labels are judged first: to distrust them can never make good mail Spam.
  for (const label of ['spam', 'ham'] as const) {
    const groups = byLabeller(rows, label);
    const all = groups.reduce((sum, group) => sum + group.length, 0) + distrusted.length;
    for (const turn of turnsOf(groups)) {
      const held = turn.flat();
      const others = all - distrusted.length - held.length;
      if (held.length === 0 || others < LEAST_OTHERS) continue;
      const support = heldOutOdds(held, distrusted).map((logOdds) => (label === 'spam' ? logOdds : -logOdds));
      for (const group of turn) {
        const own = support.splice(0, group.length);
        const contradicted = group.filter((_, at) => own[at] < -AGAINST);
        const doubted = contradicted.filter(mayBeWrong);
        if (contradicted.length > group.length / 2 && doubted.length >= LEAST_DOUBTED[label] * group.length)
          distrusted = distrusted.concat(group);
      }
    }
  }
  return distrusted;
}
