// The linear model of a message's words and style. Its margin is near +1 for spam and −1 for ham. Labels given
// since the fit are an overlay of changes to its weights.
import { withRoom } from '../../tokens/arrays.ts';
import { HashIndex } from '../../tokens/hash-index.ts';
import { type HashedFeatures, ZONES } from '../../tokens/tokens.ts';
import { noveltyOf } from './caution.ts';
import type { Model } from './model.ts';
import { ABSENT } from './table.ts';
import { UNSEEN_SCALE, zoneFactor } from './weighting.ts';

export class Words {
  private readonly model: Model;
  private readonly overlay = new HashIndex();
  private changes = new Float64Array(0);
  /** For each feature of the last message weighed: its scale and its weight. */
  private scales = new Float64Array(1024);
  private weights = new Float64Array(1024);
  /** For each zone of that message: what its scales are multiplied by, and the sum of their products with the weights. */
  private readonly factors = new Float64Array(ZONES);
  private readonly sums = new Float64Array(ZONES);
  /** For each zone of that message: how many features it has, and how many of those are new to the model. */
  private readonly all = new Int32Array(ZONES);
  private readonly unseen = new Int32Array(ZONES);

  constructor(model: Model) {
    this.model = model;
  }

  /** How much of the header of the last message weighed is new to the training. */
  get novelty(): number {
    return noveltyOf(this.all, this.unseen);
  }

  /** What one feature of the last message weighed adds to its margin. */
  termAt(features: HashedFeatures, at: number): number {
    const { prior } = this.model;
    return this.valueAt(features, at) * this.weights[at] + (at < prior.length ? prior.terms[at] : 0);
  }

  /** Makes the least change to the weights that moves the margin of the last message weighed by `distance`. */
  move(features: HashedFeatures, distance: number): void {
    const values = this.scales.subarray(0, features.length).map((_, at) => this.valueAt(features, at));
    const squares = values.reduce((sum, value) => sum + value * value, 0);
    if (squares === 0) return;
    const step = distance / squares;
    this.changes = withRoom(this.changes, this.overlay.length + features.length);
    for (const [at, value] of values.entries())
      this.changes[this.overlay.add(features.low[at], features.high[at])] += step * value;
  }

  /** A feature's value in the vector of the last message weighed. */
  private valueAt(features: HashedFeatures, at: number): number {
    return this.scales[at] * this.factors[features.zone[at]];
  }

  /** Adds the overlay to the weights. A feature that it has is no longer unseen. */
  private applyOverlay({ length, low, high, zone }: HashedFeatures): void {
    for (let at = 0; at < length; at++) {
      const changed = this.overlay.find(low[at], high[at]);
      if (changed < 0) continue;
      this.weights[at] += this.changes[changed];
      if (this.scales[at] === ABSENT) this.unseen[zone[at]]--;
    }
  }

  /** The message's margin by its weights. The fields above keep its terms until the next call. */
  weigh(features: HashedFeatures): number {
    const { length, zone } = features;
    this.scales = withRoom(this.scales, length);
    this.weights = withRoom(this.weights, length);
    const { scales, weights, factors, sums, all, unseen } = this;
    const { weights: table, prior, bias } = this.model;
    for (const each of [factors, sums, all, unseen]) each.fill(0);
    table.lookUp(features, weights, scales);
    if (this.overlay.length > 0) this.applyOverlay(features);

    let margin = bias + prior.weigh(features);
    const { floors, length: floored } = prior;
    const unseenScale = prior.trust * UNSEEN_SCALE;
    // Features of one zone come in runs, whose sums stay in registers.
    for (let at = 0; at < length; ) {
      const own = zone[at];
      const first = at;
      let sum = 0;
      let squares = 0;
      let absent = 0;
      for (; at < length && zone[at] === own; at++) {
        if (scales[at] === ABSENT) {
          scales[at] = unseenScale + (at < floored ? floors[at] : 0);
          absent++;
        }
        sum += scales[at] * weights[at];
        squares += scales[at] * scales[at];
      }
      sums[own] += sum;
      factors[own] += squares;
      all[own] += at - first;
      unseen[own] += absent;
    }
    for (let each = 0; each < ZONES; each++) {
      factors[each] = zoneFactor(each, factors[each]);
      margin += factors[each] * sums[each];
    }
    return margin;
  }
}
