// Finds suspected label noise: examples that cross-validation scores like the other class. If there are enough
// of them to suggest mislabelling, the worst are left out of the fit. The model keeps a sketch of each
// suspect's text, so that a near copy gets Unsure and not the band that contradicts the suspect's label.
import { EMPTY, fillSketch, overlap } from '../../tokens/minhash.ts';
import { type Features, hashesIn, Zone } from '../../tokens/tokens.ts';
import { median } from '../cutoffs.ts';
import type { Matrix } from './matrix.ts';

/** Fewer contradictions than this are the model's own mistakes, and it must learn from them. */
const LEAST_COUNT = 3;
const LEAST_SHARE = 0.002;
/** More than this point to a weak model, and not to wrong labels. */
const MOST_SHARE = 0.04;
/** A suspect lies at least this far along the way from its class's median to the other's. */
const LEAST_WAY = 0.6;
/** Every message is compared with each suspect, so their number is capped. Excluded rows are always kept. */
const MOST_SUSPECTS = 500;

const BUCKETS = 64;
/** A stored suspect is its label's sign, one number of padding, and its sketch. */
const SUSPECT_NUMBERS = 2 + BUCKETS;
/** A text with fewer features is too short for its copies to be recognised. */
const LEAST_FEATURES = 16;
/** The share of features that a near copy has in common with the original. */
const NEAR = 0.6;

export interface LabelNoise {
  /** The rows that look like the other class, the worst first. */
  suspected: number[];
  /** Those of them that are taken to be mislabelled, and left out of the fit. */
  excluded: number[];
}

/** Judges each row by its cross-validated margin. */
export function labelNoiseIn({ rows }: Matrix, margins: Float64Array): LabelNoise {
  const middleOf = (sign: number): number =>
    median(margins.filter((_, row) => rows[row].sign === sign).sort());
  const [spam, ham] = [middleOf(1), middleOf(-1)];
  if (spam <= ham) return { suspected: [], excluded: [] };
  const ways = margins.map(
    (margin, row) => (rows[row].sign > 0 ? spam - margin : margin - ham) / (spam - ham),
  );
  const suspected = [...rows.keys()].filter((row) => ways[row] > LEAST_WAY).sort((a, b) => ways[b] - ways[a]);
  const beyond = suspected.filter((row) => ways[row] > 1).length;
  const isNoisy =
    beyond >= Math.max(LEAST_COUNT, LEAST_SHARE * rows.length) && beyond <= MOST_SHARE * rows.length;
  // About half of all wrong labels lie beyond the other class's median. Three times the count allows for chance.
  const excluded = isNoisy ? suspected.slice(0, 3 * beyond) : [];
  return { suspected: suspected.slice(0, Math.max(excluded.length, MOST_SUSPECTS)), excluded };
}

function textOf({ rows }: Matrix, row: number): Int32Array {
  const { cells } = rows[row];
  return cells.subarray(cells[Zone.text - 1], cells[Zone.text]);
}

export function canBeSketched(matrix: Matrix, row: number): boolean {
  return textOf(matrix, row).length >= LEAST_FEATURES;
}

export class Suspects {
  readonly bytes: Uint8Array;
  private readonly numbers: Int32Array;

  constructor(bytes: Uint8Array) {
    this.bytes = bytes;
    this.numbers = new Int32Array(bytes.buffer, bytes.byteOffset, bytes.length / 4);
  }

  static of(matrix: Matrix, rows: number[]): Suspects {
    const numbers = new Int32Array(SUSPECT_NUMBERS * rows.length).fill(EMPTY);
    for (const [place, row] of rows.entries()) {
      const suspect = numbers.subarray(SUSPECT_NUMBERS * place, SUSPECT_NUMBERS * (place + 1));
      const hashes = textOf(matrix, row).map((feature) => matrix.features.high[feature]);
      suspect[0] = matrix.rows[row].sign;
      fillSketch(suspect.subarray(-BUCKETS), hashes);
    }
    return new Suspects(new Uint8Array(numbers.buffer));
  }

  /** Whether the message is a near copy of a suspect whose label has this sign. */
  isNear(features: Features, sign: number): boolean {
    const { numbers } = this;
    if (numbers.length === 0) return false;
    const sketch = fillSketch(new Int32Array(BUCKETS), hashesIn(features, [Zone.text]));
    for (let at = 0; at < numbers.length; at += SUSPECT_NUMBERS)
      if (numbers[at] === sign && overlap(sketch, numbers, at + SUSPECT_NUMBERS - BUCKETS) >= NEAR)
        return true;
    return false;
  }
}
