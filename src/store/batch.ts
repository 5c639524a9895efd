// Gathers amendments into large transactions: each writes every token that it meets, so few are quicker.
import { textLength } from '../message/example.ts';
import { type Amended, type Amendment, amend, BATCH } from './amend.ts';
import type { Store } from './store.ts';

/** A batch ends early once its text is this long, so that long messages need no more memory than short. */
const BATCH_CHARS = 24_000_000;

/** The first batches are smaller, so that writing starts soon. */
const FIRST_LIMIT = BATCH / 8;

export class Batch {
  private readonly store: Store;
  private readonly onWritten: ((amended: Amended[]) => void) | undefined;
  private readonly amendments: Amendment[] = [];
  private chars = 0;
  private limit = FIRST_LIMIT;

  constructor(store: Store, onWritten?: (amended: Amended[]) => void) {
    this.store = store;
    this.onWritten = onWritten;
  }

  add(amendment: Required<Amendment>): void {
    this.chars += textLength(amendment.example);
    if (this.amendments.push(amendment) >= this.limit || this.chars >= BATCH_CHARS) this.write();
  }

  /** Writes what has gathered. To be called at the end too. */
  write(): void {
    this.chars = 0;
    this.limit = Math.min(2 * this.limit, BATCH);
    const amended = amend(this.store, this.amendments.splice(0));
    this.onWritten?.(amended);
  }
}
