// A label that the rest of the training contradicts still has a say over its sender's near copies of that message:
// they are Unsure, and not in the band that the label denies. The model keeps a sketch of each such text.
import { EMPTY, fillSketch, overlap } from '../../tokens/minhash.ts';
import { type Features, hashesIn, Zone } from '../../tokens/tokens.ts';
import type { SenderKeys } from '../../traits/history.ts';
import type { Matrix } from './matrix.ts';

const BUCKETS = 64;
/** A dispute is its label's sign, the hash of its sender's address, and its sketch. */
const NUMBERS = 2 + BUCKETS;
/** The share of features that a near copy has in common with the original. */
const NEAR = 0.6;

function sketchOf(features: Features): Int32Array {
  return fillSketch(new Int32Array(BUCKETS), hashesIn(features, [Zone.text]));
}

export class Disputes {
  readonly bytes: Uint8Array;
  private numbers: Int32Array;

  constructor(bytes: Uint8Array) {
    this.bytes = bytes;
    this.numbers = new Int32Array(bytes.buffer, bytes.byteOffset, bytes.length / 4);
  }

  static of(matrix: Matrix, rows: number[]): Disputes {
    const numbers = new Int32Array(NUMBERS * rows.length).fill(EMPTY);
    for (const [place, row] of rows.entries()) {
      const { cells, sign, senderKeys } = matrix.rows[row];
      const dispute = numbers.subarray(NUMBERS * place, NUMBERS * (place + 1));
      const text = cells.subarray(cells[Zone.text - 1], cells[Zone.text]);
      dispute.set([sign, senderKeys.address.high]);
      fillSketch(
        dispute.subarray(-BUCKETS),
        text.map((feature) => matrix.features.high[feature]),
      );
    }
    return new Disputes(new Uint8Array(numbers.buffer));
  }

  /** For a label given since the fit. It leaves the model's bytes alone. */
  add(features: Features, { address }: SenderKeys, sign: number): void {
    const numbers = new Int32Array(NUMBERS + this.numbers.length);
    numbers.set([sign, address.high, ...sketchOf(features)]);
    numbers.set(this.numbers, NUMBERS);
    this.numbers = numbers;
  }

  /** Whether the message is a near copy of one whose disputed label has this sign. */
  covers(features: Features, { address }: SenderKeys, sign: number): boolean {
    const { numbers } = this;
    let sketch: Int32Array | undefined;
    for (let at = 0; at < numbers.length; at += NUMBERS) {
      if (numbers[at + 1] !== address.high || numbers[at] !== sign) continue;
      sketch ??= sketchOf(features);
      if (overlap(sketch, numbers, at + NUMBERS - BUCKETS) >= NEAR) return true;
    }
    return false;
  }
}
