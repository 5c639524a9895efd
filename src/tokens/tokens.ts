// What the tokenizer gives: an example's distinct tokens, each with a hash and a zone.
import type { Hashes } from './hash.ts';

/** The part or aspect of a message that a token comes from. The wordlist's tokens lie in the first four. */
export const Zone = {
  headline: 0,
  header: 1,
  text: 2,
  markup: 3,
  opening: 4,
  layout: 5,
  headlineShape: 6,
  links: 7,
  fieldOrder: 8,
  tagOrder: 9,
} as const;
export type Zone = (typeof Zone)[keyof typeof Zone];

export const ZONES = Object.keys(Zone).length;

/** The distinct tokens of one example, by the hashes that `hashOf` also gives from their text. */
export interface Tokens extends Hashes {
  /** Where each was first seen. */
  readonly zone: Uint8Array;
  /** The token as the wordlist spells it: at most 200 bytes of UTF-8, with no white space or control character. */
  text(index: number): string;
}

/** An example's tokens, of which there are `tokenCount`, followed by the features of its style. */
export interface Features extends Tokens {
  readonly tokenCount: number;
}

/** Features without their text, which a model does not need. */
export type HashedFeatures = Omit<Features, 'text'>;

/** What a reader sees as words: the text, the subject and the sender. */
export const SEEN_ZONES: number[] = [Zone.text, Zone.headline];

export function wordsOf(tokens: Tokens, zones = SEEN_ZONES): Set<string> {
  const words = new Set<string>();
  for (let at = 0; at < tokens.length; at++) if (zones.includes(tokens.zone[at])) words.add(tokens.text(at));
  return words;
}

/** The high half of the hash of each token in these zones. */
export function hashesIn({ length, high, zone }: Tokens, zones: number[]): Int32Array {
  return high.subarray(0, length).filter((_, at) => zones.includes(zone[at]));
}
