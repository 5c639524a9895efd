// A hash table from features to a weight and a scale, used straight from the model's bytes without parsing.
import type { Hash, Hashes } from '../../tokens/hash.ts';

export interface Entries extends Hashes {
  weight(entry: number): number;
  scale(entry: number): number;
}

/** The header holds the units of its weights and of its scales. */
const HEADER_BYTES = 16;
/** A slot holds the high half of a hash, never 0 in a taken slot, then a weight and a scale of 16 bits each. */
const SLOT_BYTES = 8;
const LARGEST = 0x7fff;
const FILL = 0.7;

/** In place of a scale, which is never below zero. */
export const ABSENT = -1;

export function tableBytes(entries: number): number {
  return HEADER_BYTES + SLOT_BYTES * (Math.ceil(entries / FILL) + 1);
}

export class Table {
  private readonly units: Float64Array;
  private readonly words: Int32Array;
  private readonly slots: number;
  private readonly stride: number;

  /** The bytes must start at a multiple of eight. */
  constructor({ buffer, byteOffset, length }: Uint8Array) {
    this.slots = (length - HEADER_BYTES) / SLOT_BYTES;
    this.stride = this.slots / 2 ** 32;
    this.units = new Float64Array(buffer, byteOffset, 2);
    this.words = new Int32Array(buffer, byteOffset + HEADER_BYTES, 2 * this.slots);
  }

  /** Fills a table of `tableBytes` zeros. */
  fill(...lists: Entries[]): this {
    const { units } = this;
    units.fill(1e-12);
    for (const entries of lists) {
      for (let entry = 0; entry < entries.length; entry++) {
        units[0] = Math.max(units[0], Math.abs(entries.weight(entry)) / LARGEST);
        units[1] = Math.max(units[1], entries.scale(entry) / LARGEST);
      }
    }
    for (const entries of lists) this.put(entries);
    return this;
  }

  private put(entries: Entries): void {
    const { units, words } = this;
    for (let entry = 0; entry < entries.length; entry++) {
      const slot = this.slotOf(entries.low[entry], entries.high[entry]);
      words[2 * slot] = entries.high[entry] || 1;
      const weight = Math.round(entries.weight(entry) / units[0]);
      words[2 * slot + 1] = (Math.round(entries.scale(entry) / units[1]) << 16) | (weight & 0xffff);
    }
  }

  entryOf({ low, high }: Hash): { weight: number; scale: number } | undefined {
    const { words, units } = this;
    const slot = this.slotOf(low, high);
    const pair = words[2 * slot + 1];
    return words[2 * slot] === 0
      ? undefined
      : { weight: ((pair << 16) >> 16) * units[0], scale: (pair >> 16) * units[1] };
  }

  /** Gives each feature's weight and scale, or 0 and `ABSENT`. */
  lookUp({ length, low, high }: Hashes, weights: Float64Array, scales: Float64Array): void {
    const { words, units } = this;
    const [weightUnit, scaleUnit] = [units[0], units[1]];
    // A loop without a branch lets the processor fetch many slots from memory at once.
    for (let at = 0; at < length; at++) weights[at] = words[2 * this.homeOf(low[at])];
    for (let at = 0; at < length; at++) {
      const slot = this.slotOf(low[at], high[at]);
      const pair = words[2 * slot + 1];
      weights[at] = ((pair << 16) >> 16) * weightUnit;
      scales[at] = words[2 * slot] === 0 ? ABSENT : (pair >> 16) * scaleUnit;
    }
  }

  private homeOf(low: number): number {
    return ((Math.imul(low, 0x9e3779b1) >>> 0) * this.stride) | 0;
  }

  /** The feature's slot, or the free one where it would be. */
  private slotOf(low: number, high: number): number {
    const { words, slots } = this;
    const check = high || 1;
    let slot = this.homeOf(low);
    while (words[2 * slot] !== check && words[2 * slot] !== 0) if (++slot === slots) slot = 0;
    return slot;
  }
}
