// How commands print runs of training.
import type { RunCounts } from '../training/summary.ts';
import { print, printTable, shownTime } from './output.ts';

const SOURCES_SHOWN = 3;

export function announceRun(run: string): void {
  print(`To take this run back: bogogate forget --run ${run}`);
}

function runRow({ id, spam, ham, time, sources }: RunCounts): string[] {
  const more = sources.length > SOURCES_SHOWN ? ` and ${sources.length - SOURCES_SHOWN} more` : '';
  return [id, `${spam}`, `${ham}`, shownTime(time), sources.slice(0, SOURCES_SHOWN).join(', ') + more];
}

export function printRuns(runs: RunCounts[]): void {
  printTable([['Run', 'Spam', 'Ham', 'When', 'From'], ...runs.map(runRow)]);
}
