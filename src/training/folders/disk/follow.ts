// Follows the folders on disk. It sleeps until the kernel announces a change, and then looks only at the
// folders of that owner. Rescans find what is not announced. A pass that fails is logged and tried again.
import { basename } from 'node:path';
import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import { codeOf, reasonOf } from '../../../errors.ts';
import { SECOND } from '../../../time.ts';
import type { Problem } from '../folder.ts';
import { type FollowerContext, logLearnt } from '../follower.ts';
import { byOwner } from '../learner.ts';
import { type DiskFolder, discover, type Globs } from './discover.ts';
import { diskProblem, isGone } from './problems.ts';
import { type Listener, Watches } from './watches.ts';

/** A move is several changes, which are best seen together. */
const GATHER_FOR = SECOND / 4;
/** Looking for the folders takes about one part in this many of the time, however many there are. */
const RESCAN_SHARE = 500;
/** After a look comes a rest this many times as long, so that a busy mbox cannot take a whole core. */
const REST = 2;
const LONGEST_REST = 2 * SECOND;

export class DiskFollower {
  private readonly globs: Globs;
  private readonly rescanEvery: number;
  private readonly context: FollowerContext;
  private readonly watches = new Watches();
  private readonly problems = new Map<string, Problem>();
  private owners = new Map<string, DiskFolder[]>();
  /** The owners to look at, and until when their folders were quiet, or 0. */
  private readonly due = new Map<string, number>();
  private isLayoutStale = false;
  /** On the monotonic clock, as all waiting is. */
  private rescanAt = 0;
  private lacksWatches = false;
  private wake: () => void = () => {};

  constructor(globs: Globs, rescanEvery: number, context: FollowerContext) {
    this.globs = globs;
    this.rescanEvery = rescanEvery;
    this.context = context;
  }

  /** Resolves once the context's signal has stopped it. */
  async run(): Promise<void> {
    const { signal, log } = this.context;
    signal.addEventListener('abort', () => this.wake());
    while (!signal.aborted) {
      const started = performance.now();
      try {
        await this.catchUp();
      } catch (error) {
        if (!signal.aborted) log.error(`folder learning failed: ${reasonOf(error)}`);
      }
      const rest = Math.min(REST * (performance.now() - started), LONGEST_REST);
      const restEnds = performance.now() + rest;
      await this.somethingDue();
      await sleep(Math.max(GATHER_FOR, restEnds - performance.now()), undefined, { signal }).catch(() => {});
    }
    this.watches.set(new Map());
  }

  private async somethingDue(): Promise<void> {
    if (this.due.size > 0 || this.isLayoutStale || this.context.signal.aborted) return;
    let timer: NodeJS.Timeout | undefined;
    await new Promise<void>((resolve) => {
      this.wake = resolve;
      timer = setTimeout(resolve, Math.min(this.rescanAt - performance.now(), 2 ** 30));
    });
    clearTimeout(timer);
  }

  private async catchUp(): Promise<void> {
    const { learner, log, signal, onProblems } = this.context;
    const isRescan = performance.now() >= this.rescanAt;
    if (isRescan) this.problems.clear();
    if (isRescan || this.isLayoutStale) this.findFolders(isRescan);

    // Announced changes come first, also in the middle of a long pass.
    const waiting = isRescan ? [...this.owners.keys()] : [];
    const announced = new Set(this.due.keys());
    for (;;) {
      const [first] = waiting.length > 0 ? this.due.keys() : announced;
      const owner = first ?? waiting.pop();
      if (owner === undefined) break;
      const quietUntil = this.due.get(owner);
      this.due.delete(owner);
      announced.delete(owner);
      const tally = await learner.pass(this.owners.get(owner) ?? [], {
        quietUntil,
        onProgress: () => this.breathe(),
        onFailure: ({ path }, error) => isGone(error) || this.note(diskProblem(path, error)),
      });
      logLearnt(log, tally);
      await this.breathe();
    }
    signal.throwIfAborted();
    onProblems([...this.problems.values()]);
  }

  /** Reading files never waits, so announcements and the order to stop need a turn of their own. */
  private async breathe(): Promise<void> {
    await nextTurn();
    this.context.signal.throwIfAborted();
  }

  private readonly note = (problem: Problem): void => {
    this.problems.set(problem.name, problem);
  };

  private layoutChanged(): void {
    this.isLayoutStale = true;
    this.wake();
  }

  private findFolders(isRescan: boolean): void {
    const started = performance.now();
    const known = new Set([...this.owners.values()].flat().flatMap(({ watched }) => watched));
    const listeners = new Map<string, Listener[]>();
    const listen = (directory: string, listener: Listener): void => {
      listeners.set(directory, [...(listeners.get(directory) ?? []), listener]);
    };
    this.isLayoutStale = false;
    const folders = discover(this.globs, this.note, (directory, fits) =>
      listen(directory, (name) => fits(name) && this.layoutChanged()),
    );
    for (const { owner, watched, watchedName } of folders) {
      for (const directory of watched) {
        listen(directory, (name) => {
          // The directory itself was removed, or a new one is only now becoming a Maildir.
          if ([basename(directory), 'cur', 'new'].includes(name)) this.layoutChanged();
          if (!name.startsWith(watchedName ?? '')) return;
          if (!this.due.has(owner)) this.due.set(owner, Date.now() - GATHER_FOR);
          this.wake();
        });
        if (!isRescan && !known.has(directory)) this.due.set(owner, 0);
      }
    }
    this.owners = byOwner(folders);
    this.noteUnwatched(this.watches.set(listeners));
    if (isRescan)
      this.rescanAt =
        performance.now() + Math.max(this.rescanEvery, RESCAN_SHARE * (performance.now() - started));
  }

  private noteUnwatched(failures: Map<string, unknown>): void {
    const isShort = [...failures.values()].some((error) => codeOf(error) === 'ENOSPC');
    if (isShort && !this.lacksWatches) {
      this.context.log.warn(
        'some folders are only rescanned, not watched; raise the sysctl fs.inotify.max_user_watches',
      );
    }
    this.lacksWatches = isShort;
  }
}
