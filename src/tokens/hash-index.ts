// Numbers token hashes 0, 1, 2 … in the order that they first come.
import { withRoom } from './arrays.ts';

// Senders choose the tokens, and must not be able to choose ones that crowd one run of slots.
// Nothing outside this class depends on a slot, so results are the same on every run.
const SALT = (Math.random() * 2 ** 32) | 1;

const FIRST_BITS = 12;

export class HashIndex {
  length = 0;
  /** The hashes, by number. */
  low = new Int32Array(1024);
  high = new Int32Array(1024);
  /** A hash's number plus one, or 0 in a free slot. At most half are taken. */
  private slots = new Int32Array(1 << FIRST_BITS);
  private shift = 32 - FIRST_BITS;

  /** The hash's number, or -1. */
  find(low: number, high: number): number {
    return this.slots[this.slotOf(low, high)] - 1;
  }

  /** The hash's number. A new one gets what `length` was before the call. */
  add(low: number, high: number): number {
    const slot = this.slotOf(low, high);
    return this.slots[slot] === 0 ? this.insert(slot, low, high) : this.slots[slot] - 1;
  }

  clear(): void {
    this.length = 0;
    this.shift = 32 - FIRST_BITS;
    if (this.slots.length === 1 << FIRST_BITS) this.slots.fill(0);
    else this.slots = new Int32Array(1 << FIRST_BITS);
  }

  private slotOf(low: number, high: number): number {
    const { slots } = this;
    let slot = Math.imul(Math.imul(low, SALT) ^ high, 0x9e3779b1) >>> this.shift;
    for (let held = slots[slot]; held !== 0; held = slots[slot]) {
      if (this.low[held - 1] === low && this.high[held - 1] === high) break;
      slot = (slot + 1) & (slots.length - 1);
    }
    return slot;
  }

  private insert(slot: number, low: number, high: number): number {
    const number = this.length++;
    if (number === this.low.length) {
      this.low = withRoom(this.low, this.length);
      this.high = withRoom(this.high, this.length);
    }
    this.low[number] = low;
    this.high[number] = high;
    this.slots[slot] = this.length;
    if (this.length * 2 > this.slots.length) this.spread();
    return number;
  }

  private spread(): void {
    this.slots = new Int32Array(this.slots.length * 2);
    this.shift--;
    for (let number = 0; number < this.length; number++)
      this.slots[this.slotOf(this.low[number], this.high[number])] = number + 1;
  }
}
