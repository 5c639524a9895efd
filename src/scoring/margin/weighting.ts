// How a message becomes a vector: each feature gets a scale from its counts, and each zone of the
// message is then brought to a set length, so that a long body cannot drown the header.
import type { Counts } from '../scorer.ts';

/** The scale of a feature that training never saw. It has no weight, but it dilutes those that do. */
export const UNSEEN_SCALE = 1.2;

const SMOOTHING = 0.3;
/** Added to a zone's squared length, so that a zone with next to nothing in it stays weak. */
const SLACK = 20;

/** Large for a feature that leans to one class, and that few messages have. */
export function scaleOf(spam: number, ham: number, size: Counts): number {
  if (spam + ham === 0) return UNSEEN_SCALE;
  const all = size.spam + size.ham;
  const inSpam = (spam * all) / (2 * Math.max(size.spam, 1));
  const inHam = (ham * all) / (2 * Math.max(size.ham, 1));
  const lean = Math.abs(Math.log((inSpam + SMOOTHING) / (inHam + SMOOTHING)));
  const rarity = Math.log((all + 1) / (spam + ham + 0.5)) / Math.log(all + 1);
  return 1.5 * (1 + lean ** 1.4) * rarity ** 2.2;
}

/** What to multiply a zone's scales by, given the sum of their squares. */
export function zoneFactor(_zone: number, squares: number): number {
  return 1 / Math.sqrt(squares + SLACK);
}
