// Which configured folders give no mail. Whoever asks is seldom who reads them, so the daemon and the
// timer leave reports in the store. Nothing here opens a message or a connection.
import type { Config } from '../../config/schema.ts';
import { Memory, type Reader, type Report } from '../../store/folders.ts';
import type { Store } from '../../store/store.ts';
import { HOUR } from '../../time.ts';
import { configuredGlobs, discover } from './disk/discover.ts';
import { diskProblem, isGone } from './disk/problems.ts';
import { shortHash } from './evidence.ts';
import type { Problem } from './folder.ts';
import { accountsOf } from './imap/account.ts';

/** An older report is from a reader that no longer runs. */
const REPORT_HOLDS_FOR = HOUR;
const MAX_REPORTED = 100;

function settingsOf(config: Config): string {
  return shortHash(JSON.stringify([configuredGlobs(config), accountsOf(config)]));
}

function distinct(problems: Problem[]): Problem[] {
  return [...new Map(problems.map((problem) => [problem.name, problem])).values()];
}

export function saveReport(store: Store, config: Config, reader: Reader, problems: Problem[]): void {
  const report = {
    time: Date.now(),
    settings: settingsOf(config),
    problems: distinct(problems).slice(0, MAX_REPORTED),
  };
  store.write(() => new Memory(store).setReport(reader, report));
}

/** The last report of a reader that still runs, under these settings. */
export function currentReport(store: Store, config: Config, reader: Reader): Report | undefined {
  const report = new Memory(store).report(reader);
  const holds =
    report?.settings === settingsOf(config) && Math.abs(Date.now() - report.time) < REPORT_HOLDS_FOR;
  return holds ? report : undefined;
}

/** What this process finds wrong with the folders on disk. */
function problemsOnDisk(config: Config): Problem[] {
  const problems: Problem[] = [];
  for (const folder of discover(configuredGlobs(config), (problem) => problems.push(problem))) {
    try {
      folder.probe();
    } catch (error) {
      if (!isGone(error)) problems.push(diskProblem(folder.path, error));
    }
  }
  return problems;
}

/** The configured folders and accounts that cannot be read, each with the reason and the mend. */
export function folderProblems(config: Config, store: Store): Problem[] {
  const own = problemsOnDisk(config);
  const [sync, daemon] = [currentReport(store, config, 'sync'), currentReport(store, config, 'daemon')];
  // Only those who do the reading know what they are denied, and the timer is denied least.
  const others = sync || daemon ? own.filter(({ denied }) => !denied) : own;
  const ofDaemon = (daemon?.problems ?? []).filter(({ denied }) => !(denied && sync));
  return distinct([...others, ...ofDaemon, ...(sync?.problems ?? [])]);
}
