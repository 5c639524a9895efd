// A ready hash table from features to a weight and a scale. Opening one makes views and reads nothing.

import { withRoom } from '../../tokens/arrays.ts';
import type { Hashes } from '../../tokens/hash.ts';

export interface Entries extends Hashes {
  weight(entry: number): number;
  scale(entry: number): number;
}

/** It opens with the units of its weights and of its scales. */
const HEADER_BYTES = 16;
/** A slot holds the high half of a hash, never 0 in a taken slot, then a weight and a scale of 16 bits each. */
const SLOT_BYTES = 8;
const LARGEST = 0x7fff;
const FILL = 0.7;

export function tableBytes(entries: number): number {
  return HEADER_BYTES + SLOT_BYTES * (Math.ceil(entries / FILL) + 1);
}

export class Table {
  private readonly units: Float64Array;
  private readonly checks: Int32Array;
  private readonly values: Int16Array;
  private readonly slots: number;
  private found = new Int32Array(0);

  /** The bytes must start at a multiple of eight. */
  constructor({ buffer, byteOffset, length }: Uint8Array) {
    this.slots = (length - HEADER_BYTES) / SLOT_BYTES;
    this.units = new Float64Array(buffer, byteOffset, 2);
    this.checks = new Int32Array(buffer, byteOffset + HEADER_BYTES, 2 * this.slots);
    this.values = new Int16Array(buffer, byteOffset + HEADER_BYTES, 4 * this.slots);
  }

  /** Fills a table of `tableBytes` zeros. */
  fill(entries: Entries): this {
    const { units, checks, values } = this;
    units.fill(1e-12);
    for (let entry = 0; entry < entries.length; entry++) {
      units[0] = Math.max(units[0], Math.abs(entries.weight(entry)) / LARGEST);
      units[1] = Math.max(units[1], entries.scale(entry) / LARGEST);
    }
    for (let entry = 0; entry < entries.length; entry++) {
      const slot = this.slotOf(entries.low[entry], entries.high[entry]);
      checks[2 * slot] = entries.high[entry] || 1;
      values[4 * slot + 2] = Math.round(entries.weight(entry) / units[0]);
      values[4 * slot + 3] = Math.round(entries.scale(entry) / units[1]);
    }
    return this;
  }

  /** Each feature's slot, or the free one where it would be, whose weight is 0. They hold until the next call. */
  slotsOf({ length, low, high }: Hashes): Int32Array {
    this.found = withRoom(this.found, length);
    const { found, checks } = this;
    // A loop without a branch lets the processor fetch many slots from memory at once.
    for (let at = 0; at < length; at++) found[at] = checks[2 * this.homeOf(low[at])];
    for (let at = 0; at < length; at++) found[at] = this.slotOf(low[at], high[at]);
    return found;
  }

  private homeOf(low: number): number {
    return ((Math.imul(low, 0x9e3779b1) >>> 0) * 2 ** -32 * this.slots) | 0;
  }

  private slotOf(low: number, high: number): number {
    const { checks, slots } = this;
    const check = high || 1;
    let slot = this.homeOf(low);
    while (checks[2 * slot] !== check && checks[2 * slot] !== 0) if (++slot === slots) slot = 0;
    return slot;
  }

  has(slot: number): boolean {
    return this.checks[2 * slot] !== 0;
  }

  weight(slot: number): number {
    return this.values[4 * slot + 2] * this.units[0];
  }

  scale(slot: number): number {
    return this.values[4 * slot + 3] * this.units[1];
  }
}
