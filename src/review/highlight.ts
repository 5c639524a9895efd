// Finds, in text as it is shown, the words that pushed a verdict. It asks the tokenizer what each word
// gives, so it follows any scorer and sees through the same disguises. Pure.
import type { Example } from '../message/example.ts';
import type { Evidence } from '../scoring/scorer.ts';
import { type Tokens, wordsOf } from '../tokens/tokens.ts';

/** A stretch of text. Pieces in a row spell the whole of it. */
export interface Piece {
  text: string;
  /** From -1, for the strongest push towards ham, to 1, for the strongest towards spam. */
  weight: number;
}

/** A word is marked if it weighs as much as one of this many strongest tokens. More would not stand out. */
const STRONG_TOKENS = 20;
const WORD = /[\p{L}\p{N}$](?:[\p{L}\p{N}\p{M}\p{Cf}._~'’`-]{0,38}[\p{L}\p{N}\p{M}])?!{0,9}|\p{So}/gu;

function inText(text: string): Example {
  return { fields: [], parts: [{ type: 'text/plain', name: '', charset: '', encoding: '', text }] };
}

export class Marker {
  private readonly weights: Map<string, number>;
  private readonly least: number;
  private readonly spell: (example: Example) => Tokens;

  /** `evidence` is strongest first, and `spell` gives tokens as the scorer that gave it spells them. */
  constructor(evidence: Evidence[], spell: (example: Example) => Tokens) {
    const strongest = Math.abs(evidence[0]?.weight ?? 0) || 1;
    this.weights = new Map(evidence.map(({ token, weight }) => [token, weight / strongest]));
    this.least = Math.abs(evidence[STRONG_TOKENS - 1]?.weight ?? 0) / strongest;
    this.spell = spell;
  }

  private weightOf(example: Example): number {
    let sum = 0;
    for (const token of wordsOf(this.spell(example))) sum += this.weights.get(token) ?? 0;
    return Math.abs(sum) < this.least ? 0 : Math.max(-1, Math.min(1, sum));
  }

  /** `field` names the header field that the text is the value of, if it is one. */
  mark(text: string, field?: string): Piece[] {
    const known = new Map<string, number>();
    const pieces: Piece[] = [];
    let end = 0;
    for (const { 0: word, index: start } of text.matchAll(WORD)) {
      const weight =
        known.get(word) ?? this.weightOf(field ? { fields: [[field, word]], parts: [] } : inText(word));
      known.set(word, weight);
      if (weight === 0) continue;
      pieces.push({ text: text.slice(end, start), weight: 0 }, { text: word, weight });
      end = start + word.length;
    }
    return [...pieces, { text: text.slice(end), weight: 0 }].filter((piece) => piece.text !== '');
  }
}
