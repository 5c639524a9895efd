// Follows the folders on disk. It sleeps until the kernel announces a change, and then scans only the
// folders of that owner. Periodic rescans find what is not announced.
import { basename } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Logger } from 'pino';
import type { Config } from '../../../config/schema.ts';
import { SECOND } from '../../../time.ts';
import type { Follower } from '../folder.ts';
import { byOwner, type Learner } from '../learner.ts';
import { diskProblem, isGone, type Problem } from '../problems.ts';
import { configuredGlobs, type DiskFolder, discover } from './discover.ts';
import { type Listener, Watches } from './watches.ts';

/** A move is several changes, which are best seen together. */
const GATHER_FOR = SECOND / 4;
/** Rescans are at least this many times as far apart as it takes to find the folders. */
const RESCAN_SHARE = 500;
/** After a scan comes a rest this many times as long, so that a busy mbox cannot take a whole core. */
const REST = 2;
const LONGEST_REST = 2 * SECOND;

interface Context {
  config: Config;
  learner: Learner;
  log: Logger;
  signal: AbortSignal;
}

export class DiskFollower implements Follower {
  private readonly context: Context;
  private readonly watches = new Watches();
  private readonly problems = new Map<string, Problem>();
  private owners = new Map<string, DiskFolder[]>();
  /** The owners to scan, each with the time until which their folders were unchanged, or 0. */
  private readonly due = new Map<string, number>();
  private isLayoutStale = false;
  /** On the monotonic clock, as all waiting is. */
  private rescanAt = 0;
  private lacksWatches = false;
  private wake: () => void = () => {};

  constructor(context: Context) {
    this.context = context;
  }

  async pause(took: number): Promise<number> {
    const restEnds = performance.now() + Math.min(REST * took, LONGEST_REST);
    if (this.due.size === 0 && !this.isLayoutStale) {
      const timer = setTimeout(() => this.wake(), Math.min(this.rescanAt - performance.now(), 2 ** 30));
      await new Promise<void>((resolve) => {
        this.wake = resolve;
      });
      clearTimeout(timer);
    }
    return Math.max(GATHER_FOR, restEnds - performance.now());
  }

  close(): void {
    this.watches.set(new Map());
    this.wake();
  }

  async scan(): Promise<Problem[]> {
    const isRescan = performance.now() >= this.rescanAt;
    if (isRescan) this.problems.clear();
    if (isRescan || this.isLayoutStale) this.findFolders(isRescan);

    // Announced changes come first, also in the middle of a long rescan.
    const waiting = isRescan ? [...this.owners.keys()] : [];
    const announced = new Set(this.due.keys());
    for (;;) {
      const [first] = waiting.length > 0 ? this.due.keys() : announced;
      const owner = first ?? waiting.pop();
      if (owner === undefined) break;
      const quietUntil = this.due.get(owner);
      this.due.delete(owner);
      announced.delete(owner);
      await this.context.learner.scan(this.owners.get(owner) ?? [], {
        quietUntil,
        onProgress: () => this.yieldTurn(),
        onFailure: ({ path }, error) => isGone(error) || this.note(diskProblem(path, error)),
      });
      await this.yieldTurn();
    }
    return [...this.problems.values()];
  }

  /** Files are read synchronously, so this lets the kernel's announcements and the order to stop come in. */
  private async yieldTurn(): Promise<void> {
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
    const { config, log } = this.context;
    const started = performance.now();
    const known = new Set([...this.owners.values()].flat().flatMap(({ watched }) => watched));
    const listeners = new Map<string, Listener[]>();
    const listen = (directory: string, listener: Listener): void => {
      listeners.set(directory, [...(listeners.get(directory) ?? []), listener]);
    };
    this.isLayoutStale = false;
    const folders = discover(configuredGlobs(config), this.note, (directory, fits) =>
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
    const lacksWatches = this.watches.set(listeners);
    if (lacksWatches && !this.lacksWatches)
      log.warn('some folders are only rescanned, not watched; raise the sysctl fs.inotify.max_user_watches');
    this.lacksWatches = lacksWatches;
    const interval = Math.max(
      config.folders.rescan_seconds * SECOND,
      RESCAN_SHARE * (performance.now() - started),
    );
    if (isRescan) this.rescanAt = performance.now() + interval;
  }
}
