// The model as bytes: a few numbers, the table of imported counts, and the table of fitted weights.
import type { Counts, Cutoffs } from '../scorer.ts';
import { Prior } from './prior.ts';
import { type Entries, Table, tableBytes } from './table.ts';

export interface Summary {
  /** How many messages of each class it stands for, imported ones included. */
  size: Counts;
  /** As margins. */
  cutoffs: Cutoffs;
  bias: number;
}

export interface Model extends Summary {
  prior: Prior;
  weights: Table;
}

const HEADER_NUMBERS = 7;
const HEADER_BYTES = 8 * HEADER_NUMBERS;

export function packModel({ size, cutoffs, bias }: Summary, prior: Prior, weights: Entries): Uint8Array {
  const split = HEADER_BYTES + prior.bytes.length;
  const bytes = new Uint8Array(split + tableBytes(weights.length));
  new Float64Array(bytes.buffer).set([
    size.spam,
    size.ham,
    cutoffs.ham,
    cutoffs.spam,
    bias,
    prior.trust,
    split,
  ]);
  bytes.set(prior.bytes, HEADER_BYTES);
  new Table(bytes.subarray(split)).fill(weights);
  return bytes;
}

/** Takes no time at any size, unless the bytes must be copied to where eight divides their address. */
export function openModel(stored: Uint8Array): Model {
  const bytes = stored.byteOffset % 8 === 0 ? stored : new Uint8Array(stored);
  const header = new Float64Array(bytes.buffer, bytes.byteOffset, HEADER_NUMBERS);
  const [spam, ham, hamCutoff, spamCutoff, bias, trust, split] = header;
  return {
    size: { spam, ham },
    cutoffs: { ham: hamCutoff, spam: spamCutoff },
    bias,
    prior: new Prior(bytes.subarray(HEADER_BYTES, split), trust),
    weights: new Table(bytes.subarray(split)),
  };
}
