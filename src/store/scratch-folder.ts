// A private folder for work in progress, removed when the work ends, since it may hold a copy of people's mail.
import { lstatSync, mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { isRunning } from '../processes.ts';
import { DAY } from '../time.ts';

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;
/** Release 1.0 put no host or process in the name. */
const NAME = /^\.bogogate-(?:(.+)-(\d+)-)?\w{6}$/;

function remove(folder: string): void {
  rmSync(folder, { recursive: true, force: true });
}

/** Removes what killed processes left. Another host's or container's pid says nothing, so its folder gets a day. */
function sweep(parent: string): void {
  for (const name of readdirSync(parent).filter((name) => NAME.test(name))) {
    const [, host, pid] = NAME.exec(name) as RegExpExecArray;
    const stats = lstatSync(join(parent, name), { throwIfNoEntry: false });
    if (!stats?.isDirectory() || stats.uid !== process.geteuid?.()) continue;
    const hasEnded = host === hostname() && !isRunning(Number(pid));
    if (hasEnded || stats.mtimeMs < Date.now() - DAY) remove(join(parent, name));
  }
}

/** Runs `work` on a new folder in `parent`. A signal aborts `stop`, removes the folder, and is then raised again. */
export async function inScratchFolder<T>(
  parent: string,
  work: (folder: string, stop: AbortSignal) => Promise<T>,
): Promise<T> {
  const stop = new AbortController();
  let folder: string | undefined;
  function end(): void {
    stop.abort();
    if (folder) remove(folder);
    for (const signal of SIGNALS) process.off(signal, interrupt);
  }
  function interrupt(signal: NodeJS.Signals): void {
    end();
    process.kill(process.pid, signal);
  }

  for (const signal of SIGNALS) process.on(signal, interrupt);
  try {
    sweep(parent);
    folder = mkdtempSync(join(parent, `.bogogate-${hostname()}-${process.pid}-`));
    return await work(folder, stop.signal);
  } finally {
    end();
  }
}
