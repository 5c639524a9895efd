// The model as bytes: where its parts start, its settings and its report as JSON, the table of imported counts,
// the disputed labels, and the table of fitted weights. Under keys that are no features, that table also holds the
// record of senders, and each example's margin and spamicity in cross-validation.
import { type Hash, hashOf } from '../../tokens/hash.ts';
import type { Counts, Cutoffs, FitReport } from '../scorer.ts';
import type { Calibration } from './calibration.ts';
import { Disputes } from './disputes.ts';
import { Prior } from './prior.ts';
import { type Entries, Table, tableBytes } from './table.ts';

export interface Parameters {
  /** How many messages of each class it stands for, imported ones included. */
  size: Counts;
  /** How far the examples have taken over from imported counts. */
  trust: number;
  /** The margin of a message without features. */
  bias: number;
  calibration: Calibration;
  /** In log odds. */
  cutoffs: Cutoffs;
  /** For caution.ts: the traits' starting weights, and the plainness that Spam needs. */
  starting: number[];
  leastPlainness: number;
}

export interface Model extends Parameters {
  prior: Prior;
  disputes: Disputes;
  weights: Table;
  report(): FitReport | undefined;
}

const PARTS = 5;

/** No feature has a space in it. */
export function heldOutKey(fingerprint: string): Hash {
  return hashOf(`example ${fingerprint}`);
}

/** Padded with spaces, so that the next part starts at a multiple of eight. */
function toJson(value: unknown): Uint8Array {
  const text = Buffer.from(JSON.stringify(value ?? null));
  return Buffer.concat([text, Buffer.alloc((8 - (text.length % 8)) % 8, ' ')]);
}

function fromJson<T>(bytes: Uint8Array): T {
  return JSON.parse(Buffer.from(bytes).toString()) ?? undefined;
}

export function packModel(
  parameters: Parameters,
  report: FitReport | undefined,
  prior: Prior,
  disputes: Disputes,
  entries: Entries[],
): Uint8Array {
  const parts = [toJson(parameters), toJson(report), prior.bytes, disputes.bytes];
  const starts = [8 * PARTS];
  for (const [at, part] of parts.entries()) starts.push(starts[at] + part.length);
  const tableAt = starts[PARTS - 1];
  const bytes = new Uint8Array(tableAt + tableBytes(entries.reduce((sum, { length }) => sum + length, 0)));
  new Float64Array(bytes.buffer).set(starts);
  for (const [at, part] of parts.entries()) bytes.set(part, starts[at]);
  new Table(bytes.subarray(tableAt)).fill(...entries);
  return bytes;
}

/** Makes views of the bytes, and copies them only if they are not aligned to eight. */
export function openModel(stored: Uint8Array): Model {
  const bytes = stored.byteOffset % 8 === 0 ? stored : new Uint8Array(stored);
  const starts = [...new Float64Array(bytes.buffer, bytes.byteOffset, PARTS)];
  const [json, report, prior, disputes, weights] = starts.map((start, at) =>
    bytes.subarray(start, starts[at + 1]),
  );
  const parameters = fromJson<Parameters>(json);
  return {
    ...parameters,
    prior: new Prior(prior, parameters.trust),
    disputes: new Disputes(disputes),
    weights: new Table(weights),
    report: () => fromJson(report),
  };
}
