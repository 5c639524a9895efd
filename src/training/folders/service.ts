// The daemon's thread for folder learning. It runs a follower for the disk and one for each IMAP account,
// logs each fault once, and leaves a report for `status` and `check`. No fault here stops the daemon.
import { setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Service, StoreContext } from '../../daemon/service.ts';
import { reasonOf } from '../../errors.ts';
import { MINUTE } from '../../time.ts';
import { DiskFollower } from './disk/follower.ts';
import type { Follower } from './folder.ts';
import { currentReport, saveReport } from './health.ts';
import { accountsOf } from './imap/account.ts';
import { Learner } from './learner.ts';
import { describeProblem, type Problem } from './problems.ts';

const SAVE_EVERY = 20 * MINUTE;
const MAX_LOGGED = 10;

/** Follows what a configuration names, until the function that it gives is called. */
function followAll({ config, store, log }: StoreContext): () => Promise<void> {
  const learner = new Learner(store, ({ spam, ham, relabelled }) => {
    if (spam + ham > 0) log.info({ spam, ham, relabelled }, 'learnt from folders');
  });
  const stop = new AbortController();
  const { signal } = stop;
  setMaxListeners(0, signal);
  const problems = new Map<Follower, Problem[]>();

  function save(): void {
    try {
      learner.save();
      saveReport(store, config, 'daemon', [...problems.values()].flat());
    } catch (error) {
      log.error(`the state of folder learning could not be saved: ${reasonOf(error)}`);
    }
  }

  function report(follower: Follower, now: Problem[]): void {
    const before = problems.get(follower);
    const known = new Set(before?.map(describeProblem));
    const fresh = now.filter((problem) => !known.has(describeProblem(problem)));
    problems.set(follower, now);
    if (before?.length === now.length && fresh.length === 0) return;
    const isTimerOn = currentReport(store, config, 'sync') !== undefined;
    const told = fresh.filter(({ denied }) => !(denied && isTimerOn));
    save();
    for (const problem of told.slice(0, MAX_LOGGED)) log.warn(describeProblem(problem));
    if (told.length > MAX_LOGGED)
      log.warn(`${told.length - MAX_LOGGED} more folders give no mail; see bogogate status`);
  }

  async function follow(follower: Follower): Promise<void> {
    signal.addEventListener('abort', () => follower.close());
    while (!signal.aborted) {
      const started = performance.now();
      try {
        const found = await follower.scan();
        signal.throwIfAborted();
        report(follower, found);
      } catch (error) {
        if (signal.aborted) return;
        log.error(`folder learning failed: ${reasonOf(error)}`);
      }
      await sleep(await follower.pause(performance.now() - started), undefined, { signal }).catch(() => {});
    }
  }

  const running = [
    follow(new DiskFollower({ config, learner, log, signal })),
    ...accountsOf(config).map(async (account) => {
      const { ImapFollower } = await import('./imap/follower.ts');
      await follow(new ImapFollower(account, learner));
    }),
  ];
  const timer = setInterval(save, SAVE_EVERY);

  return async () => {
    clearInterval(timer);
    stop.abort();
    await Promise.all(running);
    save();
  };
}

export function start(context: StoreContext): Service {
  // On the next turn, so that the daemon's start does not wait for a first scan.
  let following = new Promise(setImmediate).then(() => followAll(context));
  return {
    reload(config): void {
      following = following.then((stop) => stop()).then(() => followAll({ ...context, config }));
    },
    close: () => following.then((stop) => stop()),
  };
}
