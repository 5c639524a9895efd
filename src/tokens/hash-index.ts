// Numbers token hashes 0, 1, 2 … in the order that they first come.
import type { Hashes } from './hash.ts';

// Senders choose the tokens, and must not be able to choose ones that crowd one run of slots.
// Nothing outside this class depends on a slot, so results are the same on every run.
const SALT = (Math.random() * 2 ** 32) | 1;

const FIRST_BITS = 12;

export class HashIndex {
  length = 0;
  /** The hashes, by number. There is always room for one more. */
  low = new Int32Array(0);
  high = new Int32Array(0);
  /** A hash's number plus one, or 0 in a free slot. Fewer than half are taken. */
  private slots = new Int32Array(0);
  private shift = 0;

  constructor() {
    this.resize(FIRST_BITS);
  }

  /** The hash's number, or -1. */
  find(low: number, high: number): number {
    return this.slots[this.slotOf(low, high)] - 1;
  }

  /** The hash's number. A new one gets what `length` was before the call. */
  add(low: number, high: number): number {
    const { slots, length } = this;
    const slot = this.slotOf(low, high);
    // Arithmetic in place of a branch, which the processor could not predict.
    const isNew = (slots[slot] - 1) >>> 31;
    slots[slot] |= (length + 1) & -isNew;
    this.length = length + isNew;
    const number = slots[slot] - 1;
    if (this.length === this.low.length) this.resize(33 - this.shift);
    return number;
  }

  /** Adds each, and puts its number in `numbers`. In a large index this is far quicker than one by one. */
  addAll({ length, low, high }: Hashes, numbers: Int32Array): void {
    // Loops without a branch let the processor fetch many places from memory at once.
    for (let at = 0; at < length; at++) numbers[at] = this.slots[this.homeOf(low[at], high[at])];
    for (let at = 0; at < length; at++) numbers[at] = this.low[numbers[at]] ^ this.high[numbers[at]];
    for (let at = 0; at < length; at++) numbers[at] = this.add(low[at], high[at]);
  }

  clear(): void {
    this.length = 0;
    if (this.slots.length === 1 << FIRST_BITS) this.slots.fill(0);
    else this.resize(FIRST_BITS);
  }

  private homeOf(low: number, high: number): number {
    return Math.imul(Math.imul(low, SALT) ^ high, 0x9e3779b1) >>> this.shift;
  }

  /** The hash's slot, or the free one where it would be. */
  private slotOf(low: number, high: number): number {
    const { slots, length, low: lows, high: highs } = this;
    // The hash is stored as the next number, which a free slot maps to. So one test finds a match or a free slot.
    lows[length] = low;
    highs[length] = high;
    for (let slot = this.homeOf(low, high); ; slot = (slot + 1) & (slots.length - 1)) {
      const held = slots[slot] - 1;
      const number = held + ((held >> 31) & (length + 1));
      if (((lows[number] ^ low) | (highs[number] ^ high)) === 0) return slot;
    }
  }

  private resize(bits: number): void {
    const { length, low, high } = this;
    this.slots = new Int32Array(1 << bits);
    this.shift = 32 - bits;
    this.low = new Int32Array(1 << (bits - 1));
    this.high = new Int32Array(1 << (bits - 1));
    this.length = 0;
    for (let number = 0; number < length; number++) this.add(low[number], high[number]);
  }
}
