// The default scorer: a linear model whose margin is near +1 for spam and −1 for ham. Labels given
// since its fit are an overlay of changes to its weights.
import type { Example } from '../../message/example.ts';
import { withRoom } from '../../tokens/arrays.ts';
import { HashIndex } from '../../tokens/hash-index.ts';
import { featuresOf } from '../../tokens/tokenize.ts';
import { type Features, type HashedFeatures, ZONES } from '../../tokens/tokens.ts';
import { missingTraining } from '../missing.ts';
import {
  type Cutoffs,
  type Evidence,
  type LiveExample,
  type Method,
  type Scorer,
  strongestFirst,
} from '../scorer.ts';
import { fit, startFit } from './fit.ts';
import { heldOutKey, type Model, openModel } from './model.ts';
import { NOVELTY_PENALTY, noveltyOf } from './novelty.ts';
import { ABSENT } from './table.ts';
import { UNSEEN_SCALE, zoneFactor } from './weighting.ts';

const LEAST_TRAINING = 10;
/** The log odds of spam for each unit of margin. */
const STEEPNESS = 6;

function spamicityOf(margin: number): number {
  return 1 / (1 + Math.exp(-STEEPNESS * margin));
}

class Margin implements Scorer {
  readonly cutoffs: Cutoffs;
  readonly missing: string | undefined;
  readonly tokensOf = featuresOf;
  private readonly model: Model;
  private readonly overlay = new HashIndex();
  private changes = new Float64Array(0);
  /** By fingerprint: the margin that each new message of the overlay had before its label. */
  private readonly beforeLearning = new Map<string, number>();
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
    this.cutoffs = { ham: spamicityOf(model.cutoffs.ham), spam: spamicityOf(model.cutoffs.spam) };
    this.missing = missingTraining(model.size, LEAST_TRAINING);
  }

  score(example: Example): number {
    const features = featuresOf(example);
    const weighed = this.weigh(features);
    const margin = weighed + this.noveltyPenalty(weighed);
    return spamicityOf(margin + this.suspectShift(features, margin));
  }

  /** The weights are log odds, and add up to those of the score. */
  explain(example: Example): Evidence[] {
    const features = featuresOf(example);
    const weighed = this.weigh(features);
    const penalty = this.noveltyPenalty(weighed);
    const shift = this.suspectShift(features, weighed + penalty);
    const { bias, prior } = this.model;
    const evidence = [
      { token: '(every-message)', weight: STEEPNESS * bias },
      { token: '(unfamiliar-header)', weight: STEEPNESS * penalty },
      { token: '(near-copy-of-a-doubted-label)', weight: STEEPNESS * shift },
    ].filter(({ weight }) => weight !== 0);
    for (let at = 0; at < features.length; at++) {
      const weight =
        STEEPNESS *
        (this.valueAt(features, at) * this.weights[at] + (at < prior.length ? prior.terms[at] : 0));
      if (weight !== 0) evidence.push({ token: features.text(at), weight });
    }
    return strongestFirst(evidence);
  }

  /** Moves the message's margin to ±1, unless it is already beyond. */
  learn({ fingerprint, example, label }: LiveExample): void {
    const features = featuresOf(example);
    const sign = label === 'spam' ? 1 : -1;
    const margin = this.weigh(features);
    if (this.unlabelledMargin(fingerprint) === undefined) this.beforeLearning.set(fingerprint, margin);
    if (sign * margin < 1) this.move(features, sign - margin);
  }

  unlearn(fingerprint: string, features: HashedFeatures): void {
    const target = this.unlabelledMargin(fingerprint);
    if (target !== undefined) this.move(features, target - this.weigh(features));
  }

  scoreUnlabelled({ fingerprint }: LiveExample): number | undefined {
    const margin = this.unlabelledMargin(fingerprint);
    return margin === undefined ? undefined : spamicityOf(margin);
  }

  private unlabelledMargin(fingerprint: string): number | undefined {
    return this.beforeLearning.get(fingerprint) ?? this.model.weights.weightOf(heldOutKey(fingerprint));
  }

  /** Makes the least change to the weights that moves the margin of the last message weighed by `distance`. */
  private move(features: HashedFeatures, distance: number): void {
    const values = this.scales.subarray(0, features.length).map((_, at) => this.valueAt(features, at));
    const squares = values.reduce((sum, value) => sum + value * value, 0);
    if (squares === 0) return;
    const step = distance / squares;
    this.changes = withRoom(this.changes, this.overlay.length + features.length);
    for (const [at, value] of values.entries())
      this.changes[this.overlay.add(features.low[at], features.high[at])] += step * value;
  }

  /** Lowers the margin of the last message weighed if its header is unlike the training. Spam may become Unsure. */
  private noveltyPenalty(margin: number): number {
    const { cutoffs, usualNovelty, prior } = this.model;
    const excess = Math.max(0, noveltyOf(this.all, this.unseen) - usualNovelty);
    // It stops just short of the middle of Unsure, so that lowered messages keep their order.
    const most = 0.99 * Math.max(0, margin - (cutoffs.ham + cutoffs.spam) / 2);
    return -Math.min(prior.trust * NOVELTY_PENALTY * excess, most);
  }

  /** Moves the margin just into Unsure, if the message is a near copy of a suspect with the opposite label. */
  private suspectShift(features: Features, margin: number): number {
    const { cutoffs, suspects } = this.model;
    const inset = (cutoffs.spam - cutoffs.ham) / 100;
    const change = Math.min(Math.max(margin, cutoffs.ham + inset), cutoffs.spam - inset) - margin;
    return change !== 0 && suspects.isNear(features, Math.sign(change)) ? change : 0;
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
  private weigh(features: HashedFeatures): number {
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

export const margin: Method = {
  fit,
  startFit,
  load(bytes, wordlist, settings) {
    const untrained = { size: { spam: 0, ham: 0 }, examples: () => [], imports: [], wordlist };
    return new Margin(openModel(bytes ?? fit(untrained, settings)));
  },
};
