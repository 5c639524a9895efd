// The record of senders that the training gives: for a fit, and as entries of the model's table.
import type { Label } from '../../message/example.ts';
import type { Hash } from '../../tokens/hash.ts';
import { TokenCounts } from '../../tokens/token-counts.ts';
import { historyTraits, keysToRecord } from '../../traits/history.ts';
import type { Row } from './matrix.ts';
import type { Entries, Table } from './table.ts';

type Sent = Pick<Row, 'senderKeys' | 'label'>;

export class Senders {
  private readonly counts = new TokenCounts();

  constructor(rows: Sent[] = []) {
    for (const row of rows) this.count(row, 1);
  }

  count({ senderKeys, label }: Sent, times: number): void {
    for (const { low, high } of keysToRecord(senderKeys, label))
      this.counts.add(low, high, label === 'spam' ? times : 0, label === 'ham' ? times : 0);
  }

  readonly record = ({ low, high }: Hash): Label | undefined => {
    const { index, spam, ham } = this.counts;
    const at = index.find(low, high);
    if (at < 0) return undefined;
    return ham[at] > 0 ? 'ham' : spam[at] > 0 ? 'spam' : undefined;
  };

  /** The history traits of a counted row, by the other rows alone. */
  traitsWithout(row: Sent): number[] {
    this.count(row, -1);
    const traits = historyTraits(row.senderKeys, this.record);
    this.count(row, 1);
    return traits;
  }

  entries(): Entries {
    const {
      index: { length, low, high },
      ham,
    } = this.counts;
    return { length, low, high, weight: (at) => (ham[at] > 0 ? -1 : 1), scale: () => 0 };
  }
}

/** Reads what `entries` put in a table. */
export function storedRecord(table: Table, key: Hash): Label | undefined {
  const weight = table.entryOf(key)?.weight;
  return weight === undefined ? undefined : weight > 0 ? 'spam' : 'ham';
}
