// Derives a scorer's model from the ledger, and switches to it in one transaction. The fit itself reads
// one snapshot and holds no lock.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Config } from '../config/schema.ts';
import type { ScoringSettings } from '../config/sections/scoring.ts';
import { loadMethod } from '../scoring/methods.ts';
import type { Training } from '../scoring/scorer.ts';
import { rebuildWordlist } from '../store/amend.ts';
import { settingsInForce } from '../store/applied.ts';
import { Environment } from '../store/environment.ts';
import { storedImports } from '../store/imports.ts';
import { liveExamples, needsRebuild, OVERLAY_LIMIT } from '../store/ledger.ts';
import { modelStamp, switchModel } from '../store/models.ts';
import { openExistingStore, type Store } from '../store/store.ts';
import { storedWordlist } from '../store/wordlist.ts';
import { MINUTE, SECOND } from '../time.ts';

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

/** Fits the scorer in force, if that is due. */
export async function fitModel(store: Store, configured: ScoringSettings): Promise<void> {
  const settings = settingsInForce(store, configured);
  const method = await loadMethod(settings.scorer);
  store.refresh();
  if (!isFitDue(store, configured)) return;
  if (needsRebuild(store)) rebuildWordlist(store);

  const { serial } = store.state;
  switchModel(store, { settings, serial, model: method.fit?.(storedTraining(store), settings) });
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
 */
export async function fitIfOverdue(store: Store, configured: ScoringSettings): Promise<void> {
  const { serial, examples } = store.state;
  const isSmall = examples.spam + examples.ham <= OVERLAY_LIMIT && storedImports(store).length === 0;
  if (isSmall || serial - fittedSerial(store, configured) > OVERLAY_LIMIT / 2)
    await fitModel(store, configured);
}

/** Waits for the daemon to fit the training as it is now, but for a minute at most. */
export async function untilFitted(store: Store, configured: ScoringSettings): Promise<void> {
  const { serial } = store.state;
  const deadline = performance.now() + MINUTE;
  while (fittedSerial(store, configured) < serial && performance.now() < deadline) await sleep(SECOND / 10);
}
