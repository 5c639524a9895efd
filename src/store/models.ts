// Each scorer's fitted model, as bytes, and the stamp that says what it was fitted on.
import type { ScoringSettings } from '../config/sections/scoring.ts';
import { lastGoodAfter, rateFaults } from '../training/rates.ts';
import { notedRuns } from './runs.ts';
import type { Store } from './store.ts';
import type { FitSummary, ModelStamp } from './tables.ts';
import { dropWithdrawn } from './withdrawn.ts';

/** Raise it when any scorer's model changes in layout or meaning: stores then fit theirs anew. */
export const MODEL_VERSION = 3;

export interface Fitted {
  settings: ScoringSettings;
  /** The state's serial when the training was read. */
  serial: number;
  model: Uint8Array | undefined;
  fit: FitSummary | undefined;
}

/** The stamp of the scorer's stored model, if it has one that this release can read. */
export function modelStamp(store: Store, scorer: string): ModelStamp | undefined {
  const stamp = store.tables.modelStamps.get(scorer);
  return stamp?.version === MODEL_VERSION ? stamp : undefined;
}

/** Whether the scorer's stored model is another release's, and so of no use until the next fit. */
export function hasOutdatedModel(store: Store, scorer: string): boolean {
  return store.tables.modelStamps.doesExist(scorer) && !modelStamp(store, scorer);
}

export function storedModel(store: Store, scorer: string): Uint8Array | undefined {
  return store.tables.models.getBinary(scorer);
}

/** In one transaction, so that every reader switches at once. */
export function switchModel(store: Store, { settings, serial, model, fit }: Fitted): void {
  const { models, modelStamps } = store.tables;
  store.write(() => {
    // Another process may have finished a fit of later training meanwhile.
    if ((modelStamp(store, settings.scorer)?.serial ?? 0) > serial || store.state.resetSerial > serial)
      return;
    const time = Date.now();
    // Also from a model of an older version, since an upgrade may be what does the harm.
    const earlier = modelStamps.get(settings.scorer);
    const lastGood = fit
      ? lastGoodAfter({ ...fit.rates, time }, earlier?.lastGood, settings.ham_as_spam)
      : earlier?.lastGood;
    const isSound = fit && rateFaults(fit.rates, earlier?.lastGood, settings.ham_as_spam).length === 0;
    const soundRuns = isSound ? notedRuns(store) : earlier?.soundRuns;
    if (model) models.putSync(settings.scorer, Buffer.from(model.buffer, model.byteOffset, model.byteLength));
    dropWithdrawn(store, serial);
    modelStamps.putSync(settings.scorer, {
      version: MODEL_VERSION,
      serial,
      settings: JSON.stringify(settings),
      time,
      ...(fit && { fit }),
      ...(lastGood && { lastGood }),
      ...(soundRuns && { soundRuns }),
      // Loaded here, since a command that only scores has no use for it.
      ...(model && { checksum: process.getBuiltinModule('node:zlib').crc32(model) }),
    });
  });
}

/** The next fit of the scorer is then judged by itself. */
export function forgetLastGood(store: Store, scorer: string): void {
  store.write(() => {
    const stamp = store.tables.modelStamps.get(scorer);
    if (!stamp) return;
    const { lastGood: _, ...rest } = stamp;
    store.tables.modelStamps.putSync(scorer, rest);
  });
}
