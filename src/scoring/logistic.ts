// Logistic regression with a normal prior on each weight, by Newton's method. For a few dozen weights.

/** The inputs of one case that are not zero. */
export interface Inputs {
  places: number[];
  values: number[];
}

export interface Belief {
  means: number[];
  /** One over each weight's variance. */
  precisions: number[];
}

/** No weight moves further in one step, since far from the solution a full step overshoots. */
const LONGEST_STEP = 2;

export function probabilityOf(logOdds: number): number {
  return 1 / (1 + Math.exp(-logOdds));
}

export function logOddsOf(probability: number): number {
  return Math.log(probability / (1 - probability));
}

export function predict({ places, values }: Inputs, weights: number[]): number {
  let sum = 0;
  for (let at = 0; at < places.length; at++) sum += weights[places[at]] * values[at];
  return sum;
}

/** Solves a positive definite system by elimination, and overwrites it. */
function solve(matrix: Float64Array[], sides: number[]): number[] {
  for (const [pivot, own] of matrix.entries()) {
    for (const [row, other] of matrix.entries()) {
      const factor = other[pivot] / own[pivot];
      if (row === pivot || factor === 0) continue;
      for (let at = pivot; at < own.length; at++) other[at] -= factor * own[at];
      sides[row] -= factor * sides[pivot];
    }
  }
  return sides.map((side, row) => side / matrix[row][row]);
}

/** Better weights than those given. Each case has a target from 0 to 1, and counts as `shares` says. */
export function newtonStep(
  weights: number[],
  cases: Inputs[],
  targets: ArrayLike<number>,
  shares: ArrayLike<number>,
  { means, precisions }: Belief,
): number[] {
  const slope = weights.map((weight, at) => precisions[at] * (weight - means[at]));
  const curvature = weights.map(() => new Float64Array(weights.length));
  for (const [at, precision] of precisions.entries()) curvature[at][at] = precision;
  for (const [index, inputs] of cases.entries()) {
    const { places, values } = inputs;
    const probability = probabilityOf(predict(inputs, weights));
    const error = shares[index] * (probability - targets[index]);
    const spread = shares[index] * probability * (1 - probability);
    for (let a = 0; a < places.length; a++) {
      slope[places[a]] += error * values[a];
      const row = curvature[places[a]];
      for (let b = 0; b < places.length; b++) row[places[b]] += spread * values[a] * values[b];
    }
  }
  const step = solve(curvature, slope);
  const damping = Math.max(1, ...step.map((each) => Math.abs(each) / LONGEST_STEP));
  return weights.map((weight, at) => weight - step[at] / damping);
}
