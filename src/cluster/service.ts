// Keeps this host in the cluster: one session after another, on each server in turn, for as long as the
// daemon runs. Only wrong settings stop it from starting. Any other fault is logged once, shown in
// `status`, and tried again.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Config } from '../config/schema.ts';
import type { Service, StoreContext } from '../daemon/service.ts';
import { reasonOf } from '../errors.ts';
import { printable } from '../printable.ts';
import { ClusterTable } from '../store/cluster.ts';
import { MINUTE, SECOND } from '../time.ts';
import { type Server, serversOf } from './access.ts';
import { DuplicateHost, identityOf, Link, startAfresh } from './link.ts';
import { runSession } from './session.ts';
import { explained, SharedStream } from './stream.ts';

const FIRST_WAIT = SECOND / 10;
const LONGEST_WAIT = 2 * SECOND;

export function start({ config, store, log }: StoreContext): Service {
  const table = new ClusterTable(store);
  let servers = serversOf(config);
  /** Ends the present session, or the wait for the next. */
  let stop = new AbortController();
  let isClosing = false;
  let wait = FIRST_WAIT;
  /** What was logged since this host was last in step. */
  const warnings = new Set<string>();

  function warnOnce(warning: string): void {
    if (!warnings.has(warning)) log.warn(warning);
    warnings.add(warning);
  }

  /** Puts the fault, or '' for none, where `status` finds it. */
  function setFault(fault: string): void {
    try {
      const isKnown = (): boolean => table.progress?.host === identityOf(config).host;
      if (isKnown() && table.fault === fault) return;
      store.write(() => {
        if (!isKnown()) startAfresh(table, config);
        table.fault = fault;
      });
    } catch (error) {
      warnOnce(reasonOf(error));
    }
  }

  async function connectAndRun(server: Server, settings: Config): Promise<void> {
    const stream = await SharedStream.connect(server, settings.cluster.stream);
    try {
      const link = new Link(table, stream, settings, log);
      const comparesAll = await link.join();
      // Not as soon as it connects, or a record that NATS keeps refusing would fill the log.
      const onInStep = (): void => {
        warnings.clear();
        wait = FIRST_WAIT;
        log.info({ server: server.address, host: link.progress.name, comparesAll }, 'joined the cluster');
      };
      await runSession(link, stop.signal, () => setFault(''), onInStep);
    } finally {
      await stream.close();
    }
  }

  async function run(): Promise<void> {
    setFault('it has not reached NATS yet');
    for (let turn = 0; !isClosing; turn++) {
      stop = new AbortController();
      const server = servers[turn % servers.length];
      try {
        await connectAndRun(server, config);
      } catch (error) {
        const fault = printable(`${server.address}: ${explained(error)}`);
        warnOnce(`out of touch with the cluster, and training is kept for later: ${fault}`);
        setFault(fault);
        const pause = error instanceof DuplicateHost ? MINUTE : wait;
        wait = Math.min(2 * wait, LONGEST_WAIT);
        await sleep(pause, undefined, { signal: stop.signal }).catch(() => {});
      }
    }
    setFault('the daemon is not running');
  }

  // Deferred, so that the daemon starts even while another process has the store's write lock.
  const running = sleep(0).then(run);

  return {
    reload(next): void {
      servers = serversOf(next);
      config = next;
      stop.abort();
    },
    close(): Promise<void> {
      isClosing = true;
      stop.abort();
      return running;
    },
  };
}
