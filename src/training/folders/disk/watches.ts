// Has the kernel announce changes in directories. One that cannot be watched is left to the rescans.
import { type FSWatcher, lstatSync, watch } from 'node:fs';
import { codeOf } from '../../../errors.ts';

export type Listener = (name: string) => void;

interface Watch {
  watcher: FSWatcher;
  /** A directory that is replaced needs a new watch. */
  identity: string;
}

export class Watches {
  private readonly watches = new Map<string, Watch>();
  private listeners = new Map<string, Listener[]>();

  /** Watches these directories and no others. Tells whether the kernel has run out of watches. */
  set(listeners: Map<string, Listener[]>): boolean {
    this.listeners = listeners;
    for (const directory of this.watches.keys()) if (!listeners.has(directory)) this.end(directory);
    let hasRunOut = false;
    for (const directory of listeners.keys()) {
      try {
        this.start(directory);
      } catch (error) {
        hasRunOut ||= codeOf(error) === 'ENOSPC';
      }
    }
    return hasRunOut;
  }

  private start(directory: string): void {
    const { ino, birthtimeMs } = lstatSync(directory);
    const identity = `${ino} ${birthtimeMs}`;
    if (this.watches.get(directory)?.identity === identity) return;
    this.end(directory);
    const watcher = watch(directory, (_, name) => {
      for (const listener of this.listeners.get(directory) ?? []) listener(name ?? '');
    }).on('error', () => this.end(directory));
    this.watches.set(directory, { watcher, identity });
  }

  private end(directory: string): void {
    this.watches.get(directory)?.watcher.close();
    this.watches.delete(directory);
  }
}
