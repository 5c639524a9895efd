// Labels that the rest of the training contradicts. Where many examples look wholly like the other
// class, they are more likely slips than surprises, and the weights are fitted without them. Slip or
// not, each keeps a say over its own near copies, which are found by a sketch of their text.
import { type Features, Zone } from '../../tokens/tokens.ts';
import { median } from '../cutoffs.ts';
import type { Matrix } from './matrix.ts';

/** Fewer contradictions than this are the model's own mistakes, and it must learn from them. */
const LEAST_COUNT = 3;
const LEAST_SHARE = 0.002;
/** More than this show a model that has little idea, and not an owner who slips. */
const MOST_SHARE = 0.04;
/** A doubted example lies at least this far along the way from its class's median to the other's. */
const LEAST_WAY = 0.6;
/** Every message is held against each doubt, so they are limited, though never to fewer than the slips. */
const MOST_DOUBTS = 500;

const BUCKET_BITS = 6;
const BUCKETS = 1 << BUCKET_BITS;
/** A doubt is its label's sign, a spare number that keeps the next aligned, and its sketch. */
const DOUBT_NUMBERS = 2 + BUCKETS;
const EMPTY = 0x7fffffff;
/** Text of fewer features is too short to know its copies by. */
const LEAST_FEATURES = 16;
/** The share of features that a near copy has in common with the original. */
const NEAR = 0.6;
/** So many buckets that differ, before any that agrees, rule one out. */
const HOPELESS = 12;

export interface Contradictions {
  /** The rows that look like the other class, those that do so most first. */
  doubted: number[];
  /** Those of them that are taken for slips. */
  slips: number[];
}

/** Judges each row by its cross-validated margin. */
export function contradictionsIn({ rows }: Matrix, margins: Float64Array): Contradictions {
  const middleOf = (sign: number): number =>
    median(margins.filter((_, row) => rows[row].sign === sign).sort());
  const [spam, ham] = [middleOf(1), middleOf(-1)];
  if (spam <= ham) return { doubted: [], slips: [] };
  const ways = margins.map(
    (margin, row) => (rows[row].sign > 0 ? spam - margin : margin - ham) / (spam - ham),
  );
  const doubted = [...rows.keys()].filter((row) => ways[row] > LEAST_WAY).sort((a, b) => ways[b] - ways[a]);
  const beyond = doubted.filter((row) => ways[row] > 1).length;
  const areSlips =
    beyond >= Math.max(LEAST_COUNT, LEAST_SHARE * rows.length) && beyond <= MOST_SHARE * rows.length;
  // About half of all slips lie beyond the other class's median; thrice the count allows for chance.
  const slips = areSlips ? doubted.slice(0, 3 * beyond) : [];
  return { doubted: doubted.slice(0, Math.max(slips.length, MOST_DOUBTS)), slips };
}

/** One-permutation min-hashing: two sketches agree in a bucket as often as their sets overlap. */
function addToSketch(sketch: Int32Array, hash: number): void {
  const bucket = hash >>> (32 - BUCKET_BITS);
  sketch[bucket] = Math.min(sketch[bucket], hash & 0x3ffffff);
}

function textOf({ rows }: Matrix, row: number): Int32Array {
  const { cells } = rows[row];
  return cells.subarray(cells[Zone.text - 1], cells[Zone.text]);
}

export function canBeSketched(matrix: Matrix, row: number): boolean {
  return textOf(matrix, row).length >= LEAST_FEATURES;
}

export class Doubts {
  readonly bytes: Uint8Array;
  private readonly numbers: Int32Array;
  private readonly sketch = new Int32Array(BUCKETS);

  constructor(bytes: Uint8Array) {
    this.bytes = bytes;
    this.numbers = new Int32Array(bytes.buffer, bytes.byteOffset, bytes.length / 4);
  }

  static of(matrix: Matrix, rows: number[]): Doubts {
    const numbers = new Int32Array(DOUBT_NUMBERS * rows.length).fill(EMPTY);
    for (const [place, row] of rows.entries()) {
      const doubt = numbers.subarray(DOUBT_NUMBERS * place, DOUBT_NUMBERS * (place + 1));
      doubt[0] = matrix.rows[row].sign;
      const sketch = doubt.subarray(-BUCKETS);
      for (const feature of textOf(matrix, row)) addToSketch(sketch, matrix.features.high[feature]);
    }
    return new Doubts(new Uint8Array(numbers.buffer));
  }

  /** Whether the message is a near copy of one whose label has this sign, and is doubted. */
  isNear({ length, high, zone }: Features, sign: number): boolean {
    const { numbers, sketch } = this;
    if (numbers.length === 0) return false;
    sketch.fill(EMPTY);
    for (let at = 0; at < length; at++) if (zone[at] === Zone.text) addToSketch(sketch, high[at]);
    for (let at = 0; at < numbers.length; at += DOUBT_NUMBERS)
      if (numbers[at] === sign && this.overlaps(at + DOUBT_NUMBERS - BUCKETS)) return true;
    return false;
  }

  private overlaps(start: number): boolean {
    const { numbers, sketch } = this;
    let same = 0;
    let different = 0;
    for (let bucket = 0; bucket < BUCKETS; bucket++) {
      if (numbers[start + bucket] !== sketch[bucket]) different++;
      else if (sketch[bucket] !== EMPTY) same++;
      if (same === 0 && different === HOPELESS) return false;
    }
    return same >= NEAR * (same + different);
  }
}
