// Which configured folders give no mail. `status` and `check` seldom run as the user who reads the folders,
// so the daemon and the timer leave reports in the store. Nothing here opens a message or a connection.
import type { Config } from '../../config/schema.ts';
import { folderReport, type Reader, type Report, setFolderReport } from '../../store/folders.ts';
import type { Store } from '../../store/store.ts';
import { HOUR } from '../../time.ts';
import { configuredGlobs, discover } from './disk/discover.ts';
import { shortHash } from './evidence.ts';
import { accountsOf } from './imap/account.ts';
import { diskProblem, isGone, type Problem } from './problems.ts';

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
  store.write(() => setFolderReport(store, reader, report));
}

/** The last report of a reader that still runs, under these settings. */
export function currentReport(store: Store, config: Config, reader: Reader): Report | undefined {
  const report = folderReport(store, reader);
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
  // A denial counts only if the reader with the most rights met it: the timer, or else the daemon.
  const others = sync || daemon ? own.filter(({ denied }) => !denied) : own;
  const ofDaemon = (daemon?.problems ?? []).filter(({ denied }) => !(denied && sync));
  return distinct([...others, ...ofDaemon, ...(sync?.problems ?? [])]);
}
