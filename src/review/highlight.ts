// Finds the words in a text that pushed the verdict. It asks the scorer which tokens each word gives, so it
// works for any scorer, and sees through the same disguises.
import type { Evidence, Scorer } from '../scoring/scorer.ts';
import { wordsOf } from '../tokens/tokens.ts';

/** A stretch of text. Joined in order, the pieces are the whole text. */
export interface Piece {
  text: string;
  /** From -1, for the strongest push towards ham, to 1, for the strongest towards spam. */
  weight: number;
}

/** A word is highlighted if it weighs as much as one of this many strongest tokens. More would not stand out. */
const STRONG_TOKENS = 20;
const WORD = /[\p{L}\p{N}$](?:[\p{L}\p{N}\p{M}\p{Cf}._~'’`-]{0,38}[\p{L}\p{N}\p{M}])?!{0,9}|\p{So}/gu;
const PLAIN_TEXT = { type: 'text/plain', name: '', charset: '', encoding: '' };

/** `evidence` is strongest first. `field` names the header field that the text is from, if any. */
export function highlight(
  text: string,
  evidence: Evidence[],
  tokensOf: Scorer['tokensOf'],
  field?: string,
): Piece[] {
  const weights = new Map(evidence.map(({ token, weight }) => [token, weight]));
  const strongest = Math.abs(evidence[0]?.weight ?? 0) || 1;
  const threshold = Math.abs(evidence[STRONG_TOKENS - 1]?.weight ?? 0);

  function weightOf(word: string): number {
    const tokens = tokensOf(
      field ? { fields: [[field, word]], parts: [] } : { fields: [], parts: [{ ...PLAIN_TEXT, text: word }] },
    );
    let sum = 0;
    for (const token of wordsOf(tokens)) sum += weights.get(token) ?? 0;
    return Math.abs(sum) < threshold ? 0 : Math.max(-1, Math.min(1, sum / strongest));
  }

  const known = new Map<string, number>();
  const pieces: Piece[] = [];
  let end = 0;
  for (const { 0: word, index: start } of text.matchAll(WORD)) {
    const weight = known.get(word) ?? weightOf(word);
    known.set(word, weight);
    if (weight === 0) continue;
    pieces.push({ text: text.slice(end, start), weight: 0 }, { text: word, weight });
    end = start + word.length;
  }
  return [...pieces, { text: text.slice(end), weight: 0 }].filter((piece) => piece.text !== '');
}
