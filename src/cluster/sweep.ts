// Keeps the stream from growing for ever: it removes what no host has a use for any more.
import { ageCutoff } from '../store/clock.ts';
import { DAY } from '../time.ts';
import type { Link } from './link.ts';
import { RECORDS_AT_ONCE } from './outbox.ts';

/** A host that comes back later than this finds its heartbeat gone, and so compares everything again. */
const RETIRED_AFTER = 7 * DAY;

export async function sweep(link: Link, now: number): Promise<void> {
  const { table, stream } = link;
  const cutoff = ageCutoff(table.store, RETIRED_AFTER, now);
  for (const [host, { name, heardAt, place }] of table.hosts.entries()) {
    if (host === link.host || heardAt > cutoff) continue;
    for (const id of table.heldBy(host).ids()) {
      const record = await stream.get(`held.${host}.${id}`);
      if (record) await stream.remove(record.place);
    }
    await stream.remove(place);
    link.write(() => {
      table.heldBy(host).clear();
      table.hosts.remove(host);
    });
    link.log.warn({ host: name }, 'a host was silent for a week, and is no longer listed');
  }

  // The record that says that a message is no longer held is needed until every host has read it.
  const readByAll = Math.min(...table.hosts.entries().map(([, { read }]) => read));
  const due = table.gone.entries(RECORDS_AT_ONCE).filter(([, place]) => place <= readByAll);
  if (due.length === 0) return;
  await Promise.all(due.map(([, place]) => stream.remove(place)));
  link.write(() => {
    for (const [key, place] of due) if (table.gone.get(key) === place) table.gone.remove(key);
  });
}
