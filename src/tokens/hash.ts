// A token's 64-bit hash, as two 32-bit lanes over its UTF-16 code units. Models store
// these hashes, so a change here needs a new tokenizer version.

export interface Hash {
  low: number;
  high: number;
}

/** Many hashes. The arrays may be longer than `length`. */
export interface Hashes {
  readonly length: number;
  readonly low: Int32Array;
  readonly high: Int32Array;
}

export function stepLow(low: number, unit: number): number {
  return Math.imul(low ^ unit, 0x01000193);
}

export function stepHigh(high: number, unit: number): number {
  return Math.imul((high + unit) | 0, 0x2c1b3c6d);
}

export function hashOf(text: string): Hash {
  let low = 0x811c9dc5 | 0;
  let high = 0x297a2d39;
  for (let at = 0; at < text.length; at++) {
    low = stepLow(low, text.charCodeAt(at));
    high = stepHigh(high, text.charCodeAt(at));
  }
  return { low, high };
}
