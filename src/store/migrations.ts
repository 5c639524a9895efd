// Brings a store of an earlier format up to FORMAT. Commands that only read take an earlier format as it is.
import { uptime } from 'node:os';
import { HOUR, SECOND } from '../time.ts';
import type { Store } from './store.ts';
import { type Clock, FORMAT, type State } from './tables.ts';

/** The latest time that a store of format 1 shows, or 0. */
function lastUse({ tables }: Store): number {
  const fits = [...tables.modelStamps.getRange()].map(({ value }) => value.time);
  const mail = [...tables.traffic.getKeys({ reverse: true, limit: 1 })].map((hour) => hour * HOUR);
  const labels = [...tables.changes.getRange({ reverse: true, limit: 1 })].flatMap(
    ({ value }) => tables.ledger.get(value)?.decisions.at(-1)?.time ?? [],
  );
  return Math.max(0, ...fits, ...mail, ...labels);
}

/** Format 2 adds the clock, and fields of a label event that format 1 would mistake or drop. */
function toFormat2(store: Store): void {
  const time = lastUse(store);
  if (time > 0)
    store.tables.meta.putSync('clock', { time, uptime: uptime() * SECOND, skipped: [] } satisfies Clock);
}

/** Format 3 adds the table of signals, which opening the store has made, and renames `upheaval` in the state. */
function toFormat3(store: Store): void {
  const { upheaval, ...state } = store.state as State & { upheaval: number };
  // A restore has set the new field already.
  store.state = { ...state, resetSerial: state.resetSerial ?? upheaval };
  // Earlier formats noted here that a command was about to fit.
  store.tables.meta.removeSync('fitClaimedAt');
}

/** Inside a transaction, so that it happens whole or not at all. */
export function upgrade(store: Store): void {
  const { format } = store.state;
  if (format === FORMAT) return;
  if (format < 2) toFormat2(store);
  if (format < 3) toFormat3(store);
  store.state = { ...store.state, format: FORMAT };
}
