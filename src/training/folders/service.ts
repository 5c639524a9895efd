// The daemon's thread for folder learning. It runs a follower for the disk and one for each IMAP account,
// logs each fault once, and leaves a report for `status` and `check`. No fault here stops the daemon.
import { setMaxListeners } from 'node:events';
import type { Config } from '../../config/schema.ts';
import type { Service, StoreContext } from '../../daemon/service.ts';
import { reasonOf } from '../../errors.ts';
import { MINUTE, SECOND } from '../../time.ts';
import { configuredGlobs } from './disk/discover.ts';
import { DiskFollower } from './disk/follow.ts';
import { describeProblem, type Problem } from './folder.ts';
import type { FollowerContext } from './follower.ts';
import { currentReport, saveReport } from './health.ts';
import { accountsOf } from './imap/account.ts';
import { Learner } from './learner.ts';

const SAVE_EVERY = 20 * MINUTE;
const MAX_LOGGED = 10;

/** Follows what a configuration names, until the function that it gives is called. */
function follow({ config, store, log }: StoreContext): () => Promise<void> {
  const learner = new Learner(store);
  const stop = new AbortController();
  setMaxListeners(0, stop.signal);
  const problems = new Map<unknown, Problem[]>();

  function save(): void {
    try {
      learner.save();
      saveReport(store, config, 'daemon', [...problems.values()].flat());
    } catch (error) {
      log.error(`the state of folder learning could not be saved: ${reasonOf(error)}`);
    }
  }

  function report(follower: unknown, now: Problem[]): void {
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

  function contextFor(follower: unknown): FollowerContext {
    return { learner, log, signal: stop.signal, onProblems: (now) => report(follower, now) };
  }

  const disk = new DiskFollower(
    configuredGlobs(config),
    config.folders.rescan_seconds * SECOND,
    contextFor('disk'),
  );
  const running = [
    disk.run(),
    ...accountsOf(config).map(async (account) => {
      const { followAccount } = await import('./imap/follow.ts');
      await followAccount(account, contextFor(account));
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
  // On the next turn, so that the daemon's start does not wait for a first pass.
  let following = new Promise(setImmediate).then(() => follow(context));
  return {
    prepare: (config: Config) => () => {
      following = following.then((stop) => stop()).then(() => follow({ ...context, config }));
    },
    close: () => following.then((stop) => stop()),
  };
}
