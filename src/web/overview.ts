// How the filter is doing, in counts alone. It only reads.
import type { HostLag } from '../cluster/lag.ts';
import { type Status, statusOf } from '../filter/status.ts';
import type { ReviewQueue } from '../review/queue.ts';
import type { Band } from '../scoring/scorer.ts';
import { isInCluster } from '../store/cluster.ts';
import { addTraffic, noTraffic, trafficSince } from '../store/traffic.ts';
import { DAY } from '../time.ts';
import { type Corrections, correctionsSince } from './recent-labels.ts';

export interface Overview {
  status: Status;
  /** The hours in which there was mail, each by its start. */
  hours: { time: number; bands: Record<Band, number> }[];
  bands: Record<Band, number>;
  histogram: number[];
  corrections: Corrections;
  hosts: HostLag[];
}

/** `queue` must be fresh. */
export async function overviewOf(queue: ReviewQueue, days: number): Promise<Overview> {
  const { store, classifier, config, quarantine } = queue;
  const since = Date.now() - days * DAY;
  const hours = trafficSince(store, since);
  return {
    status: statusOf(store, classifier, config, quarantine.count),
    hours: hours.map(({ time, bands }) => ({ time, bands })),
    ...hours.reduce(addTraffic, noTraffic()),
    corrections: correctionsSince(store, since),
    hosts: isInCluster(store) ? (await import('../cluster/lag.ts')).hostLags(store) : [],
  };
}
