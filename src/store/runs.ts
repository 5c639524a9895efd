// Runs of training. Each label that a run adds carries its id, so that the run can be taken back by itself.
import { randomBytes } from 'node:crypto';
import type { Store } from './store.ts';

/** How many of this host's runs are kept in order, for `forget --run last`. */
const MOST_NOTED = 100;

export function newRun(): string {
  return randomBytes(4).toString('hex');
}

/** This host's runs that were not taken back, oldest first. Their order does not depend on the clock. */
export function notedRuns(store: Store): string[] {
  return (store.tables.meta.get('runs') as string[] | undefined) ?? [];
}

/** Makes it this host's last run, unless it is noted already. */
export function noteRun(store: Store, run: string): void {
  changeRuns(store, (runs) => [...new Set([...runs, run])].slice(-MOST_NOTED));
}

export function strikeRun(store: Store, run: string): void {
  changeRuns(store, (runs) => runs.filter((other) => other !== run));
}

function changeRuns(store: Store, change: (runs: string[]) => string[]): void {
  store.write(() => store.tables.meta.putSync('runs', change(notedRuns(store))));
}
