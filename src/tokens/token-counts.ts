// A spam count and a ham count for each token hash.
import { withRoom } from './arrays.ts';
import { HashIndex } from './hash-index.ts';

export class TokenCounts {
  readonly index = new HashIndex();
  /** The counts, by the number that `index` gives. */
  spam = new Int32Array(1024);
  ham = new Int32Array(1024);

  /** Adds signed counts, and tells the token's number. */
  add(low: number, high: number, spam: number, ham: number): number {
    const number = this.index.add(low, high);
    if (number === this.spam.length) {
      this.spam = withRoom(this.spam, number + 1);
      this.ham = withRoom(this.ham, number + 1);
    }
    this.spam[number] += spam;
    this.ham[number] += ham;
    return number;
  }
}
