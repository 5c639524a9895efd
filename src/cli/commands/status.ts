import { type Listening, listening } from '../../check/listening.ts';
import type { HostLag } from '../../cluster/lag.ts';
import type { Config } from '../../config/schema.ts';
import { counted } from '../../counted.ts';
import { type Status, statusOf } from '../../filter/status.ts';
import { Quarantine } from '../../quarantine/maildir.ts';
import type { Counts } from '../../scoring/scorer.ts';
import { appliedSettings } from '../../store/applied.ts';
import { isInCluster } from '../../store/cluster.ts';
import { storedImports } from '../../store/imports.ts';
import { ledgerEntries } from '../../store/ledger.ts';
import { hasStore } from '../../store/store.ts';
import { folderProblems } from '../../training/folders/health.ts';
import type { Problem } from '../../training/folders/problems.ts';
import { type Summary, summarise } from '../../training/summary.ts';
import { openClassifier } from '../classifier.ts';
import { type Call, Command } from '../command.ts';
import { modelFindings, printFinding } from '../findings.ts';
import { printRuns } from '../listing.ts';
import { print, printJson, printTable, shownBytes, shownTime } from '../output.ts';

interface Report extends Status, Summary {
  config: string | undefined;
  listeners: Listening[];
  applied: boolean;
  imports: (Counts & { name: string })[];
  /** Learning folders that cannot be read. */
  folders: Problem[];
  cluster: HostLag[];
}

const SOURCES_SHOWN = 12;
const RUNS_SHOWN = 5;

async function reportOn(config: Config): Promise<Report> {
  const listeners = await listening(config);
  const classifier = await openClassifier(config);
  const { store } = classifier;
  return {
    ...statusOf(classifier, config, await new Quarantine(config).count()),
    config: config.file,
    listeners,
    applied: appliedSettings(store).layers.some((layer) => layer.scorer),
    imports: storedImports(store).map(({ name, totals }) => ({ name, ...totals })),
    ...summarise(ledgerEntries(store)),
    folders: folderProblems(config, store),
    cluster: isInCluster(store) ? (await import('../../cluster/lag.ts')).hostLags(store) : [],
  };
}

function balance({ spam, ham }: Counts): string {
  const share = spam + ham > 0 ? ` (${Math.round((100 * spam) / (spam + ham))}% spam)` : '';
  return `${spam} spam, ${ham} ham${share}`;
}

function hostRow({ host, isThisHost, isInTouch, lagSeconds, unsent, unread, fault }: HostLag): string[] {
  const behind = `${isInTouch ? '' : 'out of touch, '}${lagSeconds} s behind, ${unsent} to send, ${unread} to read`;
  const state = lagSeconds === 0 ? 'in step' : behind;
  return ['Host', `${host}${isThisHost ? ' (this one)' : ''}: ${state}${fault ? `: ${fault}` : ''}`];
}

function listenerRow({ setting, address, fault, effect }: Listening): string[] {
  const name = { 'milter.listen': 'Milter', 'smtp.listen': 'Proxy', 'smtp.upstream': 'Next hop' }[setting];
  return [name, fault ? `${address} does not answer (${fault}). ${effect}` : `${address} answers`];
}

function printReport(report: Report): void {
  const { cutoffs, health, sources, runs } = report;
  const bands = `Ham up to ${cutoffs.ham.toFixed(4)}, Spam from ${cutoffs.spam.toFixed(4)}`;
  const fitted = report.fittedAt ? `, fitted ${shownTime(report.fittedAt)}` : '';
  printTable([
    ['Store', `${report.data} (${hasStore(report.data) ? shownBytes(report.bytes) : 'not made yet'})`],
    ['Configuration', report.config ?? 'none, so the defaults apply'],
    ...report.listeners.map(listenerRow),
    ['Scorer', `${report.scorer}${report.applied ? ' (with settings from --apply)' : ''}${fitted}`],
    ['Verdicts', report.missing ? `all Unsure: ${report.missing}` : bands],
    ...health.summary,
    ['Examples', balance(report.examples)],
    ...(health.leftOut > 0
      ? [['Left out', `${counted(health.leftOut, 'label')}, as probably wrong: see bogogate suspects`]]
      : []),
    ...report.imports.map((imported) => ['Imported', `${imported.name}: ${balance(imported)}`]),
    ['Wordlist', counted(report.tokens, 'token')],
    ['To review', counted(report.queued, 'message')],
    ['In quarantine', counted(report.held, 'message')],
    ...report.folders.map(({ name, reason, mend }) => ['Not learning', `${name}: ${reason}. ${mend}`]),
    ...report.cluster.map(hostRow),
  ]);
  for (const finding of modelFindings(health)) {
    print();
    printFinding(finding);
  }
  if (sources.length === 0) return;
  print();
  printTable([
    ['Spam', 'Ham', 'Latest', 'Source'],
    ...sources
      .slice(0, SOURCES_SHOWN)
      .map((row) => [`${row.spam}`, `${row.ham}`, shownTime(row.latest), row.source]),
  ]);
  if (sources.length > SOURCES_SHOWN) print(`and ${sources.length - SOURCES_SHOWN} more, which --json lists`);
  if (runs.length === 0) return;
  print();
  printRuns(runs.slice(0, RUNS_SHOWN));
  if (runs.length > RUNS_SHOWN) print(`and ${runs.length - RUNS_SHOWN} more, which --json lists`);
}

export const command = new Command('status', 'show the state of the filter and its training')
  .option('--json', 'write one JSON object')
  .examples('bogogate status', 'bogogate status --json')
  .run(async ({ config, flags }: Call<{ json?: boolean }>) => {
    const report = await reportOn(config);
    if (flags.json) printJson(report);
    else printReport(report);
  });
