// Scoring settings that `--apply` put in force. They lie in the store, over those of the configuration.
import type { ScoringSettings } from '../config/sections/scoring.ts';
import type { Store } from './store.ts';

export interface Applied {
  /** Each `--apply` that was not rolled back, oldest first. Later ones lie over earlier ones. */
  layers: Partial<ScoringSettings>[];
  /** When they last changed. */
  time: number;
}

export function appliedSettings(store: Store): Applied {
  return (store.tables.meta.get('applied') as Applied | undefined) ?? { layers: [], time: 0 };
}

export function setApplied(store: Store, applied: Applied): void {
  store.write(() => store.tables.meta.putSync('applied', applied));
}

export function settingsInForce(store: Store, configured: ScoringSettings): ScoringSettings {
  return Object.assign({}, configured, ...appliedSettings(store).layers);
}

/** Changes the layers in one transaction. Their time rises whatever the clock says, so that other hosts follow. */
export function changeLayers(store: Store, change: (layers: Applied['layers']) => Applied['layers']): void {
  store.write(() => {
    const { layers, time } = appliedSettings(store);
    setApplied(store, { layers: change(layers), time: Math.max(Date.now(), time + 1) });
  });
}
