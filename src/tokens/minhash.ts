// Estimates how much two sets of hashes overlap, by one-permutation MinHash. A sketch has a power of two of
// buckets, and each keeps the least hash that fell into it. Models store sketches, so their layout is fixed.

/** In a bucket that no hash fell into. */
export const EMPTY = 0x7fffffff;

/** If so many buckets differ before any agrees, the sets are taken to share nothing. */
const EARLY_MISMATCHES = 12;

/** Overwrites the sketch with that of these hashes. */
export function fillSketch(sketch: Int32Array, hashes: Int32Array): Int32Array {
  const shift = Math.clz32(sketch.length) + 1;
  sketch.fill(EMPTY);
  for (const hash of hashes) sketch[hash >>> shift] = Math.min(sketch[hash >>> shift], hash & 0x3ffffff);
  return sketch;
}

/** The share of their hashes that two sets have in common. The second sketch lies in `others` from `start`. */
export function overlap(sketch: Int32Array, others: Int32Array, start = 0): number {
  let same = 0;
  let different = 0;
  for (let bucket = 0; bucket < sketch.length; bucket++) {
    if (others[start + bucket] !== sketch[bucket]) different++;
    else if (sketch[bucket] !== EMPTY) same++;
    if (same === 0 && different === EARLY_MISMATCHES) return 0;
  }
  return different === 0 ? 1 : same / (same + different);
}
