// The tokens of a message that a reader sees as words. Pure.
import type { Example } from '../message/example.ts';
import { tokenize } from '../tokens/tokenize.ts';
import { Zone } from '../tokens/tokens.ts';

/** The text, and the subject and sender. */
export const SEEN_ZONES: number[] = [Zone.text, Zone.headline];

/** As the scorer spells them. */
export function wordsOf(example: Example, zones = SEEN_ZONES): Set<string> {
  const tokens = tokenize(example);
  const words = new Set<string>();
  for (let at = 0; at < tokens.length; at++) if (zones.includes(tokens.zone[at])) words.add(tokens.text(at));
  return words;
}
