// Least squares with a ridge, towards each row's target, by dual coordinate descent.
// It is deterministic, and each pass is linear in the size of the matrix.
import { ZONES } from '../../tokens/tokens.ts';
import { seeded, shuffle } from '../random.ts';
import type { Counts } from '../scorer.ts';
import type { Matrix, Row } from './matrix.ts';
import { scaleOf, zoneFactor } from './weighting.ts';

/** How much a mistake costs, against large weights. */
const COST = 8;
/** The value of a feature that every message has. */
const CONSTANT = 0.5;

// A feature's numbers lie side by side, as a pass reads them together. A row that trains sees each
// scale as it would be without that row, as new mail will: otherwise its own words would all look informative.
const WEIGHT = 0;
const SCALE = 1;
const SCALE_IN_SPAM = 2;
const SCALE_IN_HAM = 3;
const STRIDE = 4;

export class Solver {
  /** How far the examples have taken over from imported counts. */
  readonly trust: number;
  private readonly matrix: Matrix;
  private readonly features: Float32Array;
  private readonly constant: number;
  private constantWeight = 0;
  /** For each row: its dual variable, its squared length, and its zones' factors. */
  private readonly duals: Float64Array;
  private readonly squares: Float64Array;
  private readonly factors: Float64Array;

  constructor(matrix: Matrix, trust: number) {
    this.matrix = matrix;
    this.trust = trust;
    this.constant = CONSTANT * trust;
    this.features = new Float32Array(STRIDE * matrix.features.length);
    this.duals = new Float64Array(matrix.rows.length);
    this.squares = new Float64Array(matrix.rows.length);
    this.factors = new Float64Array(ZONES * matrix.rows.length);
  }

  get bias(): number {
    return this.constantWeight * this.constant;
  }

  weight(feature: number): number {
    return this.features[STRIDE * feature + WEIGHT];
  }

  scale(feature: number): number {
    return this.features[STRIDE * feature + SCALE];
  }

  /** Forgets the last solution. One that was fitted to wrong labels is a poor start. */
  reset(): void {
    this.duals.fill(0);
  }

  /** Fits all rows but those held out or ignored, starting from the last solution, and gives the held rows' margins. */
  solve(passes: number, heldOut: number[], ignored: Iterable<number>): number[] {
    const { rows } = this.matrix;
    const held = new Set([...heldOut, ...ignored]);
    const order = Int32Array.from(rows.keys()).filter((row) => !held.has(row));
    this.count(held, -1);
    const size = { ...this.matrix.size };
    this.rescale(size);
    this.count(held, 1);
    for (const row of order) {
      this.measure(row, trainingScale(rows[row]));
      if (this.duals[row] !== 0) this.move(row, this.duals[row]);
    }

    const random = seeded(1);
    for (let pass = 0; pass < passes; pass++) {
      for (const row of shuffle(order, random)) {
        const { sign, prior } = rows[row];
        // The target is the margin that the imports leave missing, but never less than the examples' share.
        const target = sign * Math.max(this.trust, 1 - sign * (1 - this.trust) * prior);
        // Each class costs the same in all, however few its messages.
        const ridge = (sign > 0 ? size.spam : size.ham) / (COST * order.length);
        const error = target - this.margin(row, trainingScale(rows[row])) - ridge * this.duals[row];
        const step = error / (this.squares[row] + ridge);
        this.duals[row] += step;
        this.move(row, step);
      }
    }
    return heldOut.map((row) => {
      this.measure(row, SCALE);
      return (1 - this.trust) * rows[row].prior + this.margin(row, SCALE);
    });
  }

  private count(rows: Set<number>, change: number): void {
    for (const row of rows) {
      const { label, cells } = this.matrix.rows[row];
      const counts = this.matrix.counts[label];
      for (let at = ZONES; at < cells.length; at++) counts[cells[at]] += change;
      this.matrix.size[label] += change;
    }
  }

  /** Sets every scale from the counts, and every weight to zero. */
  private rescale(size: Counts): void {
    const { features, trust } = this;
    const { counts, floors } = this.matrix;
    const { spam, ham } = counts;
    // Most features are rare, so the same few counts come up again and again.
    const known = new Float32Array(64 * 64);
    function scale(inSpam: number, inHam: number): number {
      if (inSpam >= 64 || inHam >= 64) return scaleOf(inSpam, inHam, size);
      known[64 * inSpam + inHam] ||= scaleOf(inSpam, inHam, size);
      return known[64 * inSpam + inHam];
    }
    for (let feature = 0, at = 0; at < features.length; feature++, at += STRIDE) {
      const floor = trust < 1 ? (1 - trust) * floors[feature] : 0;
      features[at + WEIGHT] = 0;
      features[at + SCALE] = floor + trust * scale(spam[feature], ham[feature]);
      features[at + SCALE_IN_SPAM] = floor + trust * scale(Math.max(spam[feature] - 1, 0), ham[feature]);
      features[at + SCALE_IN_HAM] = floor + trust * scale(spam[feature], Math.max(ham[feature] - 1, 0));
    }
    this.constantWeight = 0;
  }

  private measure(row: number, scale: number): void {
    const { features } = this;
    const { cells } = this.matrix.rows[row];
    this.squares[row] = this.constant ** 2;
    for (let zone = 0, at = ZONES; zone < ZONES; zone++) {
      let squares = 0;
      for (const end = cells[zone]; at < end; at++) {
        const value = features[STRIDE * cells[at] + scale];
        squares += value * value;
      }
      const factor = zoneFactor(zone, squares);
      this.factors[ZONES * row + zone] = factor;
      this.squares[row] += squares * factor * factor;
    }
  }

  private margin(row: number, scale: number): number {
    const { features } = this;
    const { cells } = this.matrix.rows[row];
    let margin = this.bias;
    for (let zone = 0, at = ZONES; zone < ZONES; zone++) {
      let sum = 0;
      for (const end = cells[zone]; at < end; at++) {
        const feature = STRIDE * cells[at];
        sum += features[feature + WEIGHT] * features[feature + scale];
      }
      margin += sum * this.factors[ZONES * row + zone];
    }
    return margin;
  }

  /** Adds `step` times the row's vector to the weights. */
  private move(row: number, step: number): void {
    const { features } = this;
    const { cells } = this.matrix.rows[row];
    const scale = trainingScale(this.matrix.rows[row]);
    this.constantWeight += step * this.constant;
    for (let zone = 0, at = ZONES; zone < ZONES; zone++) {
      const amount = step * this.factors[ZONES * row + zone];
      for (const end = cells[zone]; at < end; at++) {
        const feature = STRIDE * cells[at];
        features[feature + WEIGHT] += amount * features[feature + scale];
      }
    }
  }
}

function trainingScale({ sign }: Row): number {
  return sign > 0 ? SCALE_IN_SPAM : SCALE_IN_HAM;
}
