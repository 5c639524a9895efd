// The writer does the daemon's writing: it queues Unsures, saves signals, counts traffic, prunes, and has the model
// refitted. A write that fails is logged, and never reaches the mail.

import { reasonOf } from '../errors.ts';
import type { Signals } from '../message/example.ts';
import { Quarantine } from '../quarantine/maildir.ts';
import { ageCutoff, noteTime } from '../store/clock.ts';
import { leaveCluster } from '../store/cluster.ts';
import { type Arrival, enqueue, pruneQueue } from '../store/queue.ts';
import { keepReserve, pruneEvenIfFull } from '../store/reserve.ts';
import { pruneSignals, saveSignals } from '../store/signals.ts';
import type { Traffic } from '../store/tables.ts';
import { recordTraffic } from '../store/traffic.ts';
import { DAY, HOUR, MINUTE, SECOND } from '../time.ts';
import { expire } from '../training/expiry.ts';
import { logModelWarnings } from './model-log.ts';
import { keepFitted } from './refitter.ts';
import type { Service, StoreContext } from './service.ts';

export type ToWriter =
  | { type: 'unsure'; arrival: Arrival }
  | { type: 'signals'; fingerprint: string; signals: Signals }
  | { type: 'traffic'; traffic: Traffic };

export function start(context: StoreContext): Service<ToWriter> {
  const { store, log } = context;
  let arrivals: Arrival[] = [];
  let lastPruned = -Infinity;
  const stop = new AbortController();
  const fitting = keepFitted(context, stop.signal);
  logModelWarnings(context, stop.signal);

  function attempt(what: string, work: () => void): boolean {
    try {
      work();
      return true;
    } catch (error) {
      log.error(`${what} failed: ${reasonOf(error)}`);
      return false;
    }
  }

  function prune(): void {
    const { config } = context;
    const now = Date.now();
    lastPruned = performance.now();
    const gone = { held: 0, queued: 0, examples: 0 };
    attempt('pruning the quarantine', () => {
      const quarantine = new Quarantine(config);
      const days = config.quarantine.max_age_days;
      if (days) gone.held = quarantine.expire(ageCutoff(store, days * DAY, now));
      quarantine.sweep(ageCutoff(store, DAY, now));
    });
    attempt('pruning the store', () => {
      gone.queued = pruneEvenIfFull(store, (most) => pruneQueue(store, config.queue, now, most));
      gone.examples = pruneEvenIfFull(store, (most) => expire(store, config.ledger, now, most));
      pruneSignals(store, now);
      keepReserve(store);
    });
    attempt('noting the time', () => {
      const warning = noteTime(store, now);
      if (warning) log.warn(warning);
    });
    if (gone.held + gone.queued + gone.examples > 0) log.info(gone, 'expired');
  }

  /** One transaction for all that came while the last was being synced. */
  function writeArrivals(): void {
    const batch = arrivals;
    arrivals = [];
    if (batch.length === 0) return;
    const written = attempt('queueing for review', () =>
      enqueue(store, batch, context.config.queue, Date.now()),
    );
    if (!written && performance.now() - lastPruned > MINUTE) prune();
  }

  if (!context.config.cluster.url) attempt('leaving the cluster', () => leaveCluster(store));
  setImmediate(prune);
  setInterval(prune, HOUR);
  // A command that is interrupted leaves its snapshot registered. Until that is cleared LMDB reuses no
  // page, and the file grows with every write.
  setInterval(() => attempt('clearing dead readers', () => store.clearDeadReaders()), SECOND);

  return {
    receive(message): void {
      if (message.type === 'unsure') {
        if (arrivals.push(message.arrival) === 1) setImmediate(writeArrivals);
      } else if (message.type === 'signals') {
        attempt('saving signals', () => saveSignals(store, message.fingerprint, message.signals, Date.now()));
      } else {
        attempt('counting traffic', () => recordTraffic(store, message.traffic, Date.now()));
      }
    },
    reload(config): void {
      context.config = config;
      prune();
    },
    close(): Promise<void> {
      writeArrivals();
      stop.abort();
      return fitting;
    },
  };
}
