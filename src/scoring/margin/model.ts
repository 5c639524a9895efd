// The model as bytes: a few numbers, the table of imported counts, the suspected label noise, and the table
// of fitted weights. That table also holds each example's held-out margin, under a key that is no feature.
import { type Hash, hashOf } from '../../tokens/hash.ts';
import type { Counts, Cutoffs } from '../scorer.ts';
import { Suspects } from './label-noise.ts';
import { Prior } from './prior.ts';
import { type Entries, Table, tableBytes } from './table.ts';

export interface Model {
  /** How many messages of each class it stands for, imported ones included. */
  size: Counts;
  /** As margins. */
  cutoffs: Cutoffs;
  bias: number;
  usualNovelty: number;
  prior: Prior;
  suspects: Suspects;
  weights: Table;
}

const HEADER_NUMBERS = 9;
const HEADER_BYTES = 8 * HEADER_NUMBERS;

/** No feature has a space in it. */
export function heldOutKey(fingerprint: string): Hash {
  return hashOf(`example ${fingerprint}`);
}

export function packModel(
  { size, cutoffs, bias, usualNovelty, prior, suspects }: Omit<Model, 'weights'>,
  weights: Entries,
  heldOut: Entries,
): Uint8Array {
  const suspectsAt = HEADER_BYTES + prior.bytes.length;
  const weightsAt = suspectsAt + suspects.bytes.length;
  const bytes = new Uint8Array(weightsAt + tableBytes(weights.length + heldOut.length));
  const header = [size.spam, size.ham, cutoffs.ham, cutoffs.spam, bias, usualNovelty, prior.trust];
  new Float64Array(bytes.buffer).set([...header, suspectsAt, weightsAt]);
  bytes.set(prior.bytes, HEADER_BYTES);
  bytes.set(suspects.bytes, suspectsAt);
  new Table(bytes.subarray(weightsAt)).fill(weights, heldOut);
  return bytes;
}

/** Makes views of the bytes, and copies them only if they are not aligned to eight. */
export function openModel(stored: Uint8Array): Model {
  const bytes = stored.byteOffset % 8 === 0 ? stored : new Uint8Array(stored);
  const header = new Float64Array(bytes.buffer, bytes.byteOffset, HEADER_NUMBERS);
  const [spam, ham, hamCutoff, spamCutoff, bias, usualNovelty, trust, suspectsAt, weightsAt] = header;
  return {
    size: { spam, ham },
    cutoffs: { ham: hamCutoff, spam: spamCutoff },
    bias,
    usualNovelty,
    prior: new Prior(bytes.subarray(HEADER_BYTES, suspectsAt), trust),
    suspects: new Suspects(bytes.subarray(suspectsAt, weightsAt)),
    weights: new Table(bytes.subarray(weightsAt)),
  };
}
