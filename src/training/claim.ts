// A command that will fit the model says so, lest the daemon do the same work beside it. A claim only ever
// delays the daemon's fit, and lapses by itself if the command dies.
import type { Store } from '../store/store.ts';
import { SECOND } from '../time.ts';

/** Several times as long as a fit takes. */
function claimMilliseconds(store: Store): number {
  const { spam, ham } = store.state.examples;
  return 3 * SECOND + (spam + ham) / 2;
}

export function claimFit(store: Store): void {
  store.write(() => store.tables.meta.putSync('fitClaimedAt', Date.now()));
}

export function endClaim(store: Store): void {
  store.write(() => store.tables.meta.removeSync('fitClaimedAt'));
}

export function isFitClaimed(store: Store, now: number): boolean {
  const claimedAt = store.tables.meta.get('fitClaimedAt') as number | undefined;
  return claimedAt !== undefined && Math.abs(now - claimedAt) < claimMilliseconds(store);
}
