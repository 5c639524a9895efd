// An evolved rule: programs that vote, the words that their features count, and how they voted on mail
// that they were not bred on. It is plain data, which is checked before it is interpreted.
import * as v from 'valibot';
import { featureNames } from './features.ts';
import { interpreterFor } from './interpreter.ts';
import { isWellTyped, MOST_NODES, OPERATORS, type Operator, type Program } from './program.ts';

const count = v.pipe(v.number(), v.integer(), v.minValue(0));
const node = v.union([
  v.picklist(Object.keys(OPERATORS) as Operator[]),
  v.boolean(),
  v.number(),
  v.object({ feature: count }),
]);
const SHAPE = v.object({
  words: v.array(v.string()),
  /** Best first. */
  programs: v.pipe(
    v.array(v.pipe(v.array(node), v.maxLength(MOST_NODES), v.check(isWellTyped))),
    v.nonEmpty(),
  ),
  /** How many held-out messages of each class got 0, 1, 2 … votes. */
  heldOut: v.object({ spam: v.array(count), ham: v.array(count) }),
});

export type Rule = v.InferOutput<typeof SHAPE>;

export function isRule(data: unknown): data is Rule {
  if (!v.is(SHAPE, data)) return false;
  const features = featureNames(data.words).length;
  return data.programs.flat().every((one) => typeof one !== 'object' || one.feature < features);
}

const onOneRow = interpreterFor(1);

/** How many programs call a message with these features spam. */
export function votesOn(features: number[], programs: Program[]): number {
  const columns = features.map((value) => Float64Array.of(value));
  return programs.reduce((votes, program) => votes + onOneRow(program, columns)[0], 0);
}
