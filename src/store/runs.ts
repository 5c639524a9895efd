// The order of this host's runs of training.
import type { Store } from './store.ts';

/** How many of this host's runs are kept in order, for `forget --run last`. */
const MOST_NOTED = 100;

/** This host's runs that were not taken back, oldest first. No clock decides their order. */
export function notedRuns(store: Store): string[] {
  return (store.tables.meta.get('runs') as string[] | undefined) ?? [];
}

/** Makes it this host's last run, unless it is noted already. */
export function noteRun(store: Store, run: string): void {
  store.write(() =>
    store.tables.meta.putSync('runs', [...new Set([...notedRuns(store), run])].slice(-MOST_NOTED)),
  );
}

export function strikeRun(store: Store, run: string): void {
  store.write(() =>
    store.tables.meta.putSync(
      'runs',
      notedRuns(store).filter((other) => other !== run),
    ),
  );
}
