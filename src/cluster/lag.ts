// How far behind each host is, from the store alone. Cheap, and it needs neither NATS nor the daemon.

import { ClusterTable, type Progress } from '../store/cluster.ts';
import { countChangedSince } from '../store/ledger.ts';
import type { Store } from '../store/store.ts';
import { SECOND } from '../time.ts';

export const PULSE_EVERY = 5 * SECOND;
const SILENT_AFTER = 3 * PULSE_EVERY;

export interface HostLag {
  /** Its name, which no other in the list has. */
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

/** The names of the hosts, by id. Hosts that share one are told apart by their ids. */
export function hostNames(table: ClusterTable): Map<string, string> {
  const { progress } = table;
  const names = new Map(table.hosts.entries().map(([id, { name }]) => [id, name]));
  if (progress) names.set(progress.host, progress.name);
  const all = [...names.values()];
  const isShared = (name: string): boolean => all.indexOf(name) !== all.lastIndexOf(name);
  return new Map([...names].map(([id, name]) => [id, isShared(name) ? `${name}-${id.slice(0, 6)}` : name]));
}

export function unsentOf(table: ClusterTable, { collected }: Progress): number {
  const changes = countChangedSince(table.store, collected);
  const documents = table.editions.entries().filter(([, { isOwed }]) => isOwed);
  return table.owed.count() + changes + documents.length;
}

function isInTouch(table: ClusterTable, host: string, now: number): boolean {
  return !table.fault && now - (table.hosts.get(host)?.heardAt ?? 0) < SILENT_AFTER;
}

/** This host, and then the others by name. Empty where the store is in no cluster. */
export function hostLags(store: Store, now = Date.now()): HostLag[] {
  const table = new ClusterTable(store);
  const { progress } = table;
  if (!progress) return [];

  const lags = [...hostNames(table)].map(([id, host]): HostLag => {
    const heard = table.hosts.get(id);
    const isThisHost = id === progress.host;
    const inTouch = isInTouch(table, id, now);
    const unsent = isThisHost ? unsentOf(table, progress) : (heard?.unsent ?? 0);
    const unread = heard?.unread ?? 0;
    const inStepAt = heard && !isThisHost ? heard.heardAt - heard.lag : progress.inStepAt;
    const isInStep = inTouch && unsent + unread === 0;
    const lagSeconds = isInStep ? 0 : Math.max(1, Math.round((now - inStepAt) / SECOND));
    const fault = (isThisHost && table.fault) || undefined;
    return { host, isThisHost, isInTouch: inTouch, lagSeconds, unsent, unread, fault };
  });
  return lags.sort((a, b) => Number(b.isThisHost) - Number(a.isThisHost) || a.host.localeCompare(b.host));
}
