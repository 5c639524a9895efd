// Cuts from a program whatever does not help on the training cases: dead branches, constant
// arithmetic, double negation, and terms that decide too few cases to be more than chance.
import { type Cases, ratesOf } from './cases.ts';
import { interpreterFor } from './interpreter.ts';
import { constant, endOf, type Program, subtree, typeOf, withSubtree } from './program.ts';

/** Each smaller tree that could stand for the subtree at `start`: a part of it, or its value in the first case. */
function standIns(program: Program, start: number, columns: Cases['columns']): Program[] {
  const end = endOf(program, start);
  const type = typeOf(program[start]);
  const trees: Program[] = [];
  for (let at = start + 1; at < end; at++) if (typeOf(program[at]) === type) trees.push(subtree(program, at));
  if (type === 'boolean') return [...trees, [true], [false]];
  const value = interpreterFor(1)(subtree(program, start), columns)[0];
  return Number.isFinite(value) ? [...trees, [constant(value)]] : trees;
}

/** The result is well typed. It loses at most `nodeCost` of accuracy for each node that goes. */
export function simplified(program: Program, { columns, labels }: Cases, nodeCost: number): Program {
  const onAll = interpreterFor(labels.length);
  const fitnessOf = (candidate: Program): number =>
    ratesOf(onAll(candidate, columns), labels).all - nodeCost * candidate.length;

  let best = program;
  let fitness = fitnessOf(best);
  for (let length = Infinity; best.length < length; ) {
    length = best.length;
    for (let start = 0; start < best.length; start++) {
      const whole = best;
      if (typeof whole[start] !== 'string') continue;
      for (const tree of standIns(whole, start, columns)) {
        const candidate = withSubtree(whole, start, tree);
        const its = fitnessOf(candidate);
        if (its > fitness) [best, fitness] = [candidate, its];
      }
    }
  }
  return best;
}
