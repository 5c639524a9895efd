// How a message becomes a vector: each feature gets a scale from its counts, and each zone of the
// message is then brought to a set length, so that a long body cannot drown the header.
import { Zone } from '../../tokens/tokens.ts';
import type { Counts } from '../scorer.ts';

/** The scale of a feature that training never saw. It has no weight, but it dilutes those that do. */
export const UNSEEN_SCALE = 1.4;

const SMOOTHING = 0.5;
/** Added to a zone's squared length, so that a zone with next to nothing in it stays weak. */
const SLACK = 22;

/** A number for each zone, in the zones' order. */
export function byZone(values: Partial<Record<keyof typeof Zone, number>>): Float64Array {
  return Float64Array.from(Object.keys(Zone) as (keyof typeof Zone)[], (name) => values[name] ?? 0);
}

const LENGTHS = byZone({
  headline: 0.7,
  header: 0.8,
  text: 1.1,
  markup: 0.2,
  opening: 0.55,
  layout: 0.5,
  headlineShape: 0.5,
  links: 0.5,
  fieldOrder: 0.5,
  tagOrder: 0.45,
});

/** From about 1 for a feature of one message down to about 0 for a feature of all. */
export function rarityOf(seen: number, all: number): number {
  return Math.max(0, Math.log((all + 1) / (seen + 0.5)) / Math.log(all + 1));
}

/**
 * Large for a feature that leans to one class, and that few messages have. Rarity is what tells a
 * wanted newsletter, by its own few words, from the spam that it shares all its common words with.
 */
export function scaleOf(spam: number, ham: number, size: Counts): number {
  if (spam + ham === 0) return UNSEEN_SCALE;
  const all = size.spam + size.ham;
  const inSpam = (spam * all) / (2 * Math.max(size.spam, 1));
  const inHam = (ham * all) / (2 * Math.max(size.ham, 1));
  const lean = Math.abs(Math.log((inSpam + SMOOTHING) / (inHam + SMOOTHING)));
  return 1.5 * (1 + lean ** 1.1) * rarityOf(spam + ham, all) ** 1.6;
}

/** What to multiply a zone's scales by, given the sum of their squares. */
export function zoneFactor(zone: number, squares: number): number {
  return LENGTHS[zone] / Math.sqrt(squares + SLACK);
}
