// The signals that mail had when it arrived. A copy in a user's folder has no envelope to work them out from,
// so training and the commands find them here, by fingerprint.
import type { Signals } from '../message/example.ts';
import { DAY } from '../time.ts';
import { ageCutoff } from './clock.ts';
import type { Store } from './store.ts';

/** Mail that is trained keeps its signals for longer, in its example. */
const KEPT_FOR = 90 * DAY;

export function savedSignals(store: Store, fingerprint: string): Signals {
  // A store of an earlier format lacks the table until it is opened to write.
  return store.tables.signals?.get(fingerprint)?.signals ?? {};
}

/** The first arrival's signals stand, so that sending a copy of a message cannot change them. */
export function saveSignals(store: Store, fingerprint: string, signals: Signals, time: number): void {
  const table = store.tables.signals;
  store.write(() => table.doesExist(fingerprint) || table.putSync(fingerprint, { time, signals }));
}

export function pruneSignals(store: Store, now: number): void {
  const table = store.tables.signals;
  const cutoff = ageCutoff(store, KEPT_FOR, now);
  const old = [...table.getRange().filter(({ value }) => value.time < cutoff)];
  if (old.length > 0) store.write(() => old.map(({ key }) => table.removeSync(key)));
}
