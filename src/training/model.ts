// Derives a scorer's model from the ledger, and switches to it in one transaction. The fit itself reads
// one snapshot and holds no lock.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Config } from '../config/schema.ts';
import type { ScoringSettings } from '../config/sections/scoring.ts';
import { loadMethod } from '../scoring/methods.ts';
import type { Method, Training } from '../scoring/scorer.ts';
import { rebuildWordlist } from '../store/amend.ts';
import { settingsInForce } from '../store/applied.ts';
import { labellerOf } from '../store/entry.ts';
import { Environment } from '../store/environment.ts';
import { storedImports } from '../store/imports.ts';
import { liveExamples, needsRebuild, OVERLAY_LIMIT } from '../store/ledger.ts';
import { type Fitted, modelStamp, switchModel } from '../store/models.ts';
import { openExistingStore, type Store } from '../store/store.ts';
import type { FitSummary } from '../store/tables.ts';
import { storedWordlist } from '../store/wordlist.ts';
import { MINUTE, SECOND } from '../time.ts';
import { CHECKED } from './label.ts';

export function storedTraining(store: Store): Training {
  return {
    size: store.state.examples,
    examples: () => liveExamples(store),
    imports: storedImports(store),
    wordlist: storedWordlist(store),
  };
}

/** Whether the training or the settings have changed since the last fit of the scorer in force. */
export function isFitDue(store: Store, configured: ScoringSettings): boolean {
  const settings = settingsInForce(store, configured);
  const stamp = modelStamp(store, settings.scorer);
  return (
    needsRebuild(store) || stamp?.serial !== store.state.serial || stamp.settings !== JSON.stringify(settings)
  );
}

function summaryOf(
  store: Store,
  method: Method,
  { settings, model }: Omit<Fitted, 'fit'>,
): FitSummary | undefined {
  const report = model && method.reportOf?.(model);
  if (!report) return undefined;
  const unfixed = { ...settings, ham_cutoff: undefined, spam_cutoff: undefined };
  const { cutoffs, missing } = method.load(model, storedWordlist(store), unfixed);
  if (missing) return undefined;
  const { tested, caught, hamAsSpam, leftOut, labellers } = report;
  // A person has looked at each of these labels, and was told then that it looks wrong.
  const checked = labellerOf({ source: CHECKED, user: '' });
  const doubted = labellers.filter(({ labeller }) => labeller !== checked);
  const rates = { tested, caught, hamAsSpam, spamLabels: store.state.examples.spam };
  return { rates, spamCutoff: cutoffs.spam, leftOut, doubted };
}

/** Switches to a model, with the summary of its report. */
export function adoptModel(store: Store, method: Method, fitted: Omit<Fitted, 'fit'>): void {
  switchModel(store, { ...fitted, fit: summaryOf(store, method, fitted) });
}

/** Fits the scorer in force, if that is due. */
export async function fitModel(store: Store, configured: ScoringSettings): Promise<void> {
  const settings = settingsInForce(store, configured);
  const method = await loadMethod(settings.scorer);
  store.refresh();
  if (!isFitDue(store, configured)) return;
  if (needsRebuild(store)) rebuildWordlist(store);

  const { serial } = store.state;
  adoptModel(store, method, { settings, serial, model: method.fit?.(storedTraining(store), settings) });
}

/** The daemon's fit, as a job. */
export function start({ data, scoring }: Pick<Config, 'data' | 'scoring'>): () => Promise<void> {
  Environment.checksWhole = true;
  return () => fitModel(openExistingStore(data), scoring);
}

function fittedSerial(store: Store, configured: ScoringSettings): number {
  return modelStamp(store, settingsInForce(store, configured).scorer)?.serial ?? -Infinity;
}

/**
 * For a command that gave a few labels, which the overlay brings in at once. It fits only where that is
 * quick, since there is little training, or where the overlay is filling up with no daemon to empty it.
 * Gives whether it did.
 */
export async function fitIfOverdue(store: Store, configured: ScoringSettings): Promise<boolean> {
  const { serial, examples } = store.state;
  const isSmall = examples.spam + examples.ham <= OVERLAY_LIMIT && storedImports(store).length === 0;
  const isOverdue = isSmall || serial - fittedSerial(store, configured) > OVERLAY_LIMIT / 2;
  if (isOverdue) await fitModel(store, configured);
  return isOverdue;
}

/** Waits for the daemon to fit the training as it is now, but for a minute at most. */
export async function untilFitted(store: Store, configured: ScoringSettings): Promise<void> {
  const { serial } = store.state;
  const deadline = performance.now() + MINUTE;
  while (fittedSerial(store, configured) < serial && performance.now() < deadline) await sleep(SECOND / 10);
}
