// The tokens of a message that a reader sees as words. Pure.
import { type Tokens, Zone } from './tokens.ts';

/** The text, and the subject and sender. */
export const SEEN_ZONES: number[] = [Zone.text, Zone.headline];

export function wordsOf(tokens: Tokens, zones = SEEN_ZONES): Set<string> {
  const words = new Set<string>();
  for (let at = 0; at < tokens.length; at++) if (zones.includes(tokens.zone[at])) words.add(tokens.text(at));
  return words;
}
