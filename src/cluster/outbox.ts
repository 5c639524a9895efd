// Sends the pending changes of the ledger and the review queue. A change stays pending until the stream has
// its record, so it is sent again after any failure or crash.
import { lastChange } from '../store/entry.ts';
import type { Link } from './link.ts';
import { recordOf } from './messages.ts';
import { encodeMessage } from './records.ts';

/** Little enough to be acknowledged in time over a slow line. */
export const RECORDS_AT_ONCE = 500;
const BYTES_AT_ONCE = 2 ** 20;

/** Sends one batch. Gives whether there was any. */
export async function sendMessages(link: Link): Promise<boolean> {
  const { table, stream } = link;
  const sends: (() => Promise<unknown>)[] = [];
  const onceSent: (() => void)[] = [];
  let total = 0;
  for (const [fingerprint, mark] of table.pending.entries(RECORDS_AT_ONCE)) {
    if (total >= BYTES_AT_ONCE) break;
    const record = recordOf(table.store, fingerprint);
    const place = table.queued.get(fingerprint);
    // There is nothing to say of a message that left the queue, and that nobody ever labelled.
    if (record.waiting || lastChange(record.entry) > 0) {
      const bytes = encodeMessage(record);
      total += bytes.length;
      sends.push(() => stream.put(`message.${fingerprint}`, bytes));
    } else if (place !== undefined) {
      sends.push(() => stream.remove(place));
      onceSent.push(() => table.queued.get(fingerprint) === place && table.queued.remove(fingerprint));
    }
    onceSent.push(() => table.pending.get(fingerprint) === mark && table.pending.remove(fingerprint));
  }
  if (onceSent.length === 0) return false;
  await Promise.all(sends.map((send) => send()));
  await link.commit(() => {
    for (const change of onceSent) change();
  });
  return true;
}
