// Has the model fitted again once training has paused. The fit is a process of its own, so that it can be
// ended at any moment, and its memory goes back to the system.
import { setTimeout as sleep } from 'node:timers/promises';
import { reasonOf } from '../errors.ts';
import { ProcessEnded, runInProcess } from '../jobs/process.ts';
import { MINUTE, SECOND } from '../time.ts';
import { isFitDue } from '../training/model.ts';
import type { StoreContext } from './service.ts';

const POLL_EVERY = SECOND / 2;
/** A steady stream of labels never pauses, so it may put a fit off for this long at most. */
const LONGEST_WAIT = MINUTE / 2;
/** After a fit, the next waits this many times as long as it took, so that fits take a small share of one core. */
const REST = 4;

/** Resolves once there is training to fit, and it has paused or has waited long enough. */
async function untilDue(context: StoreContext, signal: AbortSignal): Promise<void> {
  const { store } = context;
  let lastSerial = -1;
  let dueSince = 0;
  for (;;) {
    await sleep(POLL_EVERY, undefined, { signal });
    if (store.isReplaced) continue;
    const now = performance.now();
    const { serial } = store.state;
    const isDue = serial > 0 && isFitDue(store, context.config.scoring);
    dueSince = isDue ? dueSince || now : 0;
    if (isDue && (serial === lastSerial || now - dueSince > LONGEST_WAIT)) return;
    lastSerial = serial;
  }
}

/** Runs until `signal` aborts, and never rejects. Each fit takes `context.config` as it is by then. */
export async function keepFitted(context: StoreContext, signal: AbortSignal): Promise<void> {
  const { store, log } = context;
  while (!signal.aborted) {
    let rest = MINUTE;
    try {
      await untilDue(context, signal);
      const { data, scoring } = context.config;
      const started = performance.now();
      await runInProcess('fit', { data, scoring }, signal);
      const ms = Math.round(performance.now() - started);
      rest = REST * ms;
      log.info({ ms, examples: store.state.examples }, 'model fitted');
    } catch (error) {
      // systemd and a terminal send their signal to every process of the daemon.
      const isStopping = error instanceof ProcessEnded && ['SIGTERM', 'SIGINT'].includes(error.signal);
      if (isStopping || signal.aborted) continue;
      log.error(`the model could not be fitted, and the last one stays in use: ${reasonOf(error)}`);
    }
    await sleep(rest, undefined, { signal }).catch(() => {});
  }
}
