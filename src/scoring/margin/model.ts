// The model as bytes: a few numbers, then a ready hash table. Loading makes views and reads nothing.
import type { Counts, Cutoffs } from '../scorer.ts';

export interface Summary {
  /** How many messages of each class it stands for. */
  size: Counts;
  /** As margins. */
  cutoffs: Cutoffs;
  bias: number;
}

export interface Entries {
  length: number;
  low: Int32Array;
  high: Int32Array;
  weight(entry: number): number;
  scale(entry: number): number;
}

const HEADER_NUMBERS = 8;
const HEADER_BYTES = 8 * HEADER_NUMBERS;
/** A slot holds the high half of a hash, which is never 0 in a taken slot, then a weight and a scale of 16 bits each. */
const SLOT_BYTES = 8;
const LARGEST = 0x7fff;
const FILL = 0.7;

export class Model implements Summary {
  readonly bytes: Uint8Array;
  readonly size: Counts;
  readonly cutoffs: Cutoffs;
  readonly bias: number;
  private readonly weightUnit: number;
  private readonly scaleUnit: number;
  private readonly checks: Int32Array;
  private readonly values: Int16Array;
  private readonly slots: number;

  constructor(stored: Uint8Array) {
    this.bytes = stored.byteOffset % 8 === 0 ? stored : new Uint8Array(stored);
    const { buffer, byteOffset, length } = this.bytes;
    const [spam, ham, hamCutoff, spamCutoff, bias, weightUnit, scaleUnit] = new Float64Array(
      buffer,
      byteOffset,
      HEADER_NUMBERS,
    );
    this.size = { spam, ham };
    this.cutoffs = { ham: hamCutoff, spam: spamCutoff };
    this.bias = bias;
    this.weightUnit = weightUnit;
    this.scaleUnit = scaleUnit;
    this.slots = (length - HEADER_BYTES) / SLOT_BYTES;
    this.checks = new Int32Array(buffer, byteOffset + HEADER_BYTES, 2 * this.slots);
    this.values = new Int16Array(buffer, byteOffset + HEADER_BYTES, 4 * this.slots);
  }

  static of({ size, cutoffs, bias }: Summary, entries: Entries): Model {
    let weightUnit = 1e-12;
    let scaleUnit = 1e-12;
    for (let entry = 0; entry < entries.length; entry++) {
      weightUnit = Math.max(weightUnit, Math.abs(entries.weight(entry)) / LARGEST);
      scaleUnit = Math.max(scaleUnit, entries.scale(entry) / LARGEST);
    }
    const bytes = new Uint8Array(HEADER_BYTES + SLOT_BYTES * (Math.ceil(entries.length / FILL) + 1));
    new Float64Array(bytes.buffer).set([
      size.spam,
      size.ham,
      cutoffs.ham,
      cutoffs.spam,
      bias,
      weightUnit,
      scaleUnit,
    ]);
    const model = new Model(bytes);
    for (let entry = 0; entry < entries.length; entry++) {
      const slot = model.slotOf(entries.low[entry], entries.high[entry]);
      model.checks[2 * slot] = entries.high[entry] || 1;
      model.values[4 * slot + 2] = Math.round(entries.weight(entry) / weightUnit);
      model.values[4 * slot + 3] = Math.round(entries.scale(entry) / scaleUnit);
    }
    return model;
  }

  /** The feature's slot, or the free one where it would be, whose weight is 0. */
  slotOf(low: number, high: number): number {
    const { checks, slots } = this;
    const check = high || 1;
    let slot = Math.floor((Math.imul(low, 0x9e3779b1) >>> 0) * 2 ** -32 * slots);
    while (checks[2 * slot] !== check && checks[2 * slot] !== 0) if (++slot === slots) slot = 0;
    return slot;
  }

  has(slot: number): boolean {
    return this.checks[2 * slot] !== 0;
  }

  weight(slot: number): number {
    return this.values[4 * slot + 2] * this.weightUnit;
  }

  scale(slot: number): number {
    return this.values[4 * slot + 3] * this.scaleUnit;
  }
}
