// What a fit found out about its training: how well the model should do, and which labels look wrong.
import type { FitReport, LabellerDoubt } from '../scorer.ts';
import type { Row } from './matrix.ts';
import type { Validation } from './validation.ts';

const MOST_SUSPECTS = 1000;
/** A labeller is named once this many of their labels of one class are left out, and this share of them. */
const NAMED_FROM = { labels: 10, share: 0.25 };

function doubtedLabellers(rows: Row[], wrong: Set<number>): LabellerDoubt[] {
  const all = new Map<string, LabellerDoubt>();
  for (const [at, { labeller, label }] of rows.entries()) {
    const doubt = all.get(label + labeller) ?? { labeller, label, labels: 0, leftOut: 0 };
    doubt.labels++;
    if (wrong.has(at)) doubt.leftOut++;
    all.set(label + labeller, doubt);
  }
  return [...all.values()]
    .filter(({ labels, leftOut }) => leftOut >= Math.max(NAMED_FROM.labels, NAMED_FROM.share * labels))
    .sort((a, b) => b.leftOut - a.leftOut);
}

/** `spamicities` are cross-validated, and `disputed` has the rows that they contradict, the worst first. */
export function reportOn(
  rows: Row[],
  { wrong }: Validation,
  disputed: number[],
  spamicities: Float64Array,
  spamCutoff: number,
): FitReport {
  const tested = { spam: 0, ham: 0 };
  const marked = { spam: 0, ham: 0 };
  for (const [at, { label }] of rows.entries()) {
    if (wrong.has(at)) continue;
    tested[label]++;
    if (spamicities[at] >= spamCutoff) marked[label]++;
  }
  return {
    tested,
    caught: marked.spam / Math.max(tested.spam, 1),
    hamAsSpam: marked.ham / Math.max(tested.ham, 1),
    leftOut: wrong.size,
    labellers: doubtedLabellers(rows, wrong),
    suspects: disputed.slice(0, MOST_SUSPECTS).map((at) => ({
      fingerprint: rows[at].fingerprint,
      label: rows[at].label,
      spamicity: spamicities[at],
      isLeftOut: wrong.has(at),
    })),
  };
}
