// The training examples as rows of feature numbers, read in one pass.
import { withRoom } from '../../tokens/arrays.ts';
import { TokenCounts } from '../../tokens/token-counts.ts';
import { featuresOf } from '../../tokens/tokenize.ts';
import { type Tokens, ZONES } from '../../tokens/tokens.ts';
import type { Counts, Labelled } from '../scorer.ts';
import type { Prior } from './prior.ts';

export interface Row {
  /** 1 for spam, −1 for ham. */
  sign: number;
  /** The margin that imported counts give it, and what the weights should add to that. */
  prior: number;
  target: number;
  /** Where in this array each zone's features end, and then the features, zone by zone. */
  cells: Int32Array;
}

/** Rows share blocks of this many cells, so that nothing is copied as the matrix grows. */
const BLOCK = 1 << 18;

export class Matrix {
  readonly rows: Row[] = [];
  readonly counts = new TokenCounts();
  readonly size: Counts = { spam: 0, ham: 0 };
  /** For each feature, the part of its scale that imported counts give. Empty without imports. */
  floors = new Float32Array(0);
  private readonly prior: Prior;
  private block = new Int32Array(0);

  constructor(prior: Prior) {
    this.prior = prior;
  }

  get trust(): number {
    return this.prior.trust;
  }

  add({ example, label }: Labelled): void {
    const features = featuresOf(example);
    const cells = this.allot(features);
    const [spam, ham] = label === 'spam' ? [1, 0] : [0, 1];
    const prior = this.prior.weigh(features);
    if (this.trust < 1) this.floors = withRoom(this.floors, this.counts.index.length + features.length);
    const numbers = this.counts.addAll(features, spam, ham);
    for (let at = 0; at < numbers.length; at++) cells[cells[features.zone[at]]++] = numbers[at];
    for (let at = 0; at < this.prior.length; at++) this.floors[numbers[at]] = this.prior.floors[at];
    // Every example teaches its share, also where the imports were right; where they were not, it makes up the rest.
    const sign = spam - ham;
    this.rows.push({ sign, prior, target: sign * Math.max(this.trust, 1 - sign * prior), cells });
    this.size[label]++;
  }

  /** Cells for a row, which open with where each zone starts: filling the zones turns those into their ends. */
  private allot(features: Tokens): Int32Array {
    const length = ZONES + features.length;
    if (this.block.length < length) this.block = new Int32Array(Math.max(BLOCK, length));
    const cells = this.block.subarray(0, length);
    this.block = this.block.subarray(length);
    for (let at = 0; at < features.length; at++) cells[features.zone[at]]++;
    for (let zone = 0, start = ZONES; zone < ZONES; zone++) {
      const count = cells[zone];
      cells[zone] = start;
      start += count;
    }
    return cells;
  }
}
