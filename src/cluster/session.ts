// The work of one connection: catch up with the stream, then send and read side by side. It ends when it is told
// to, or by throwing. Its progress is in the store, so the next session goes on from there.
import { setTimeout as sleep } from 'node:timers/promises';
import { HeldOutbox } from '../quarantine/remote/outbox.ts';
import { forwardRequests, serveRequests } from '../quarantine/remote/server.ts';
import { ageCutoff } from '../store/clock.ts';
import { DAY, SECOND } from '../time.ts';
import { receiveDocuments, sendDocument } from './document-transfer.ts';
import { changedDocuments, collectDocuments } from './documents.ts';
import { Inbox } from './inbox.ts';
import { HEARTBEAT_EVERY } from './lag.ts';
import type { Link } from './link.ts';
import { collectChanges, markPending, queueChanges } from './messages.ts';
import { RECORDS_AT_ONCE, sendMessages } from './outbox.ts';

const POLL_EVERY = SECOND / 10;
/** A stream that has records for us, and gives none for this long, is stuck. */
const STUCK_AFTER = 10 * SECOND;
/** A host that comes back later than this finds its heartbeat gone, and so compares everything again. */
const RETIRED_AFTER = 7 * DAY;

/** Keeps the stream from growing for ever: it removes what no host has a use for any more. */
async function sweep(link: Link, now: number): Promise<void> {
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

/** `onHeard` is called once the stream is seen to deliver, and `onInStep` once nothing is left to read or send. */
export async function runSession(
  link: Link,
  stop: AbortSignal,
  onHeard: () => void,
  onInStep: () => void,
): Promise<void> {
  const { table, stream } = link;
  const inbox = new Inbox(link);
  const heldOutbox = new HeldOutbox(link);
  const requests = serveRequests(link);
  let scanned = { time: 0, transaction: -1 };
  let silence = 0;

  async function pause(): Promise<void> {
    const { taken } = inbox;
    await sleep(POLL_EVERY);
    // Counted in pauses, since a wait for the store's lock is no fault of the stream's.
    silence = inbox.taken === taken && link.unread > 0 ? silence + POLL_EVERY : 0;
    if (inbox.failure) throw inbox.failure;
    if (silence > STUCK_AFTER) throw new Error('the stream stopped delivering');
  }

  /** The queue and the documents have no log of changes, so they are scanned: not often, and only after a write. */
  function scanForChanges(): void {
    if (performance.now() - scanned.time < SECOND / 2) return;
    const before = scanned.transaction;
    scanned = { time: performance.now(), transaction: table.store.lastTxnId };
    if (scanned.transaction === before) return;
    table.store.refresh();
    const changed = queueChanges(table);
    if (changed.length > 0) link.write(() => markPending(table, changed));
    if (changedDocuments(table).length > 0) link.write(() => collectDocuments(table));
  }

  /** Gives whether it sent anything, in which case more may be waiting. */
  async function step(): Promise<boolean> {
    if (inbox.failure) throw inbox.failure;
    forwardRequests(link);
    if (table.store.state.serial > link.progress.collected) link.write(() => collectChanges(table));

    // Nothing is sent before the stream has been read, so that forgotten text does not return to it.
    if (inbox.hasCaughtUp) {
      heldOutbox.collect();
      // These compare the store with the stream, and so wait until what was sent has come back.
      if (link.unread === 0) {
        scanForChanges();
        await receiveDocuments(link);
        if (await sendDocument(link)) return true;
      }
      if ((await sendMessages(link)) || (await heldOutbox.send())) return true;
    }

    if (inbox.hasNewcomer) link.echo();
    inbox.hasNewcomer = false;
    const isDue = Math.abs(Date.now() - link.heartbeatAt) >= HEARTBEAT_EVERY;
    if (isDue || (!link.idle && link.isInStep)) await link.heartbeat();
    if (isDue && inbox.hasCaughtUp) await sweep(link, Date.now());
    return false;
  }

  try {
    const { read } = link.progress;
    stream.follow(read, (record, toCome) => inbox.take(record, toCome)).catch(inbox.fail);
    stream.listen((bytes) => inbox.takeEcho(bytes), inbox.fail);
    while (link.progress.read === read && !stop.aborted) await pause();
    if (!stop.aborted) onHeard();
    let wasInStep = false;
    while (!stop.aborted) {
      if (await step()) continue;
      if (!wasInStep && link.isInStep) {
        wasInStep = true;
        onInStep();
      }
      await pause();
    }
  } finally {
    inbox.close();
    await Promise.all(requests);
  }
}
