// How far behind each host is, from the store alone. Cheap, and it needs neither NATS nor the daemon.

import { ClusterTable, hostNames, type Progress } from '../store/cluster.ts';
import { countChangedSince } from '../store/ledger.ts';
import type { Store } from '../store/store.ts';
import { SECOND } from '../time.ts';

export const HEARTBEAT_EVERY = 5 * SECOND;
const SILENT_AFTER = 3 * HEARTBEAT_EVERY;

export interface HostLag {
  /** Its name, made unique in the list. */
  host: string;
  isThisHost: boolean;
  isInTouch: boolean;
  /** 0 while it is in touch with nothing to send or to read, and otherwise how long ago that last was. */
  lagSeconds: number;
  /** Changes that it has yet to send, and the most that it has yet to read. */
  unsent: number;
  unread: number;
  /** Why this host is out of touch, where that is known. */
  fault?: string;
}

export function unsentOf(table: ClusterTable, { collected }: Progress): number {
  const changes = countChangedSince(table.store, collected);
  const documents = table.versions.entries().filter(([, { isOwed }]) => isOwed);
  return table.pending.count() + changes + documents.length;
}

/** This host, and then the others by name. Empty where the store is in no cluster. */
export function hostLags(store: Store, now = Date.now()): HostLag[] {
  const table = new ClusterTable(store);
  const { progress } = table;
  if (!progress) return [];

  const lags = [...hostNames(table)].map(([id, host]): HostLag => {
    const heard = table.hosts.get(id);
    const isThisHost = id === progress.host;
    const isInTouch = !table.fault && now - (heard?.heardAt ?? 0) < SILENT_AFTER;
    const unsent = isThisHost ? unsentOf(table, progress) : (heard?.unsent ?? 0);
    const unread = heard?.unread ?? 0;
    const inStepAt = heard && !isThisHost ? heard.heardAt - heard.lag : progress.inStepAt;
    const isInStep = isInTouch && unsent + unread === 0;
    const lagSeconds = isInStep ? 0 : Math.max(1, Math.round((now - inStepAt) / SECOND));
    const fault = (isThisHost && table.fault) || undefined;
    return { host, isThisHost, isInTouch, lagSeconds, unsent, unread, fault };
  });
  return lags.sort((a, b) => Number(b.isThisHost) - Number(a.isThisHost) || a.host.localeCompare(b.host));
}
