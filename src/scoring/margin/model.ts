// The model as bytes: a few numbers, the table of imported counts, the doubted labels, and the table
// of fitted weights. That table also holds each example's held-out margin, under a key that is no feature.
import { type Hash, hashOf } from '../../tokens/hash.ts';
import type { Counts, Cutoffs } from '../scorer.ts';
import { Doubts } from './label-noise.ts';
import { Prior } from './prior.ts';
import { type Entries, Table, tableBytes } from './table.ts';

export interface Model {
  /** How many messages of each class it stands for, imported ones included. */
  size: Counts;
  /** As margins. */
  cutoffs: Cutoffs;
  bias: number;
  usualStrangeness: number;
  prior: Prior;
  doubts: Doubts;
  weights: Table;
}

const HEADER_NUMBERS = 9;
const HEADER_BYTES = 8 * HEADER_NUMBERS;

/** No feature has a space in it. */
export function heldOutKey(fingerprint: string): Hash {
  return hashOf(`example ${fingerprint}`);
}

export function packModel(
  { size, cutoffs, bias, usualStrangeness, prior, doubts }: Omit<Model, 'weights'>,
  weights: Entries,
  heldOut: Entries,
): Uint8Array {
  const doubtsAt = HEADER_BYTES + prior.bytes.length;
  const weightsAt = doubtsAt + doubts.bytes.length;
  const bytes = new Uint8Array(weightsAt + tableBytes(weights.length + heldOut.length));
  const header = [size.spam, size.ham, cutoffs.ham, cutoffs.spam, bias, usualStrangeness, prior.trust];
  new Float64Array(bytes.buffer).set([...header, doubtsAt, weightsAt]);
  bytes.set(prior.bytes, HEADER_BYTES);
  bytes.set(doubts.bytes, doubtsAt);
  new Table(bytes.subarray(weightsAt)).fill(weights, heldOut);
  return bytes;
}

/** Takes no time at any size, unless the bytes must be copied to where eight divides their address. */
export function openModel(stored: Uint8Array): Model {
  const bytes = stored.byteOffset % 8 === 0 ? stored : new Uint8Array(stored);
  const header = new Float64Array(bytes.buffer, bytes.byteOffset, HEADER_NUMBERS);
  const [spam, ham, hamCutoff, spamCutoff, bias, usualStrangeness, trust, doubtsAt, weightsAt] = header;
  return {
    size: { spam, ham },
    cutoffs: { ham: hamCutoff, spam: spamCutoff },
    bias,
    usualStrangeness,
    prior: new Prior(bytes.subarray(HEADER_BYTES, doubtsAt), trust),
    doubts: new Doubts(bytes.subarray(doubtsAt, weightsAt)),
    weights: new Table(bytes.subarray(weightsAt)),
  };
}
