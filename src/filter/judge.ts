// From a message to its verdict, by the store as it is now. It only reads, so it never waits.
import type { ScoringSettings } from '../config/sections/scoring.ts';
import type { Example, Reading } from '../message/example.ts';
import { loadMethod } from '../scoring/methods.ts';
import { bandOf, type Method, type Scorer } from '../scoring/scorer.ts';
import { settingsInForce } from '../store/applied.ts';
import { latestDecision } from '../store/entry.ts';
import { labelledExample, needsRebuild } from '../store/ledger.ts';
import type { Store } from '../store/store.ts';
import { storedWordlist } from '../store/wordlist.ts';
import { FOR_EVER } from '../training/forget.ts';
import { AUTOMATIC } from '../training/label.ts';
import { modelStamp, OVERLAY_LIMIT, storedTraining } from '../training/model.ts';
import type { Verdict } from './intake.ts';

export interface JudgeOptions {
  /** Settings that win over the configured and the applied ones. */
  override?: Partial<ScoringSettings>;
  /** Fit in memory where the store has no fitting model. Too slow for the thread that serves mail. */
  mayFit?: boolean;
  /** Read the model where it lies, which saves a copy but keeps a snapshot open until the process ends. */
  isBrief?: boolean;
  /** Copy each model over the last, which leaves no garbage. Then no scorer may be kept past an update. */
  reusesMemory?: boolean;
}

interface Loaded {
  /** Changes whenever the scorer must be loaded anew. */
  key: string;
  settings: ScoringSettings;
  scorer: Scorer;
  /** The last change to the training that the scorer has taken in. */
  serial: number;
}

export class Judge {
  private readonly store: Store;
  private readonly options: JudgeOptions;
  private readonly methods = new Map<string, Method>();
  private loaded: Loaded | undefined;
  private isOutdated = false;
  private memory = new Uint8Array(0);

  constructor(store: Store, options: JudgeOptions = {}) {
    this.store = store;
    this.options = options;
  }

  /** Catches up with the store. It must have run before anything else is asked; it is cheap when little is new. */
  async update(configured: ScoringSettings): Promise<this> {
    const { store } = this;
    const inForce = settingsInForce(store, configured);
    const settings = { ...inForce, ...this.options.override };
    const method = this.methods.get(settings.scorer) ?? (await loadMethod(settings.scorer));
    this.methods.set(settings.scorer, method);

    this.isOutdated = needsRebuild(store);
    const { serial, upheaval } = store.state;
    const stamp = modelStamp(store, settings.scorer);
    // A scorer that takes no overlay reads the live counts, whose totals it is given when it loads.
    const follows = this.loaded?.scorer.learn ? upheaval : serial;
    const keyAt = (change: number): string => JSON.stringify([settings, stamp?.time, change]);
    if (this.loaded?.key !== keyAt(follows)) {
      this.loaded = undefined;
      // Only the scorer in force is kept fitted.
      const isUsable = stamp && (settings.scorer === inForce.scorer || stamp.serial === serial);
      const fitsNow = !isUsable && this.options.mayFit;
      const model = fitsNow
        ? method.fit?.(storedTraining(store), settings)
        : stamp && this.stored(settings.scorer);
      const scorer = method.load(model, storedWordlist(store), settings);
      const fitted = fitsNow ? serial : (stamp?.serial ?? serial);
      this.loaded = { key: keyAt(scorer.learn ? upheaval : serial), settings, scorer, serial: fitted };
    }
    this.overlay(this.loaded, serial);
    return this;
  }

  private stored(scorer: string): Uint8Array | undefined {
    const { store, options } = this;
    if (options.isBrief) return store.pinned('models', scorer);
    if (!options.reusesMemory) return store.tables.models.getBinary(scorer);
    const view = store.tables.models.getBinaryFast(scorer);
    if (!view) return undefined;
    // Pages that are never written cost nothing.
    if (this.memory.length < view.length) this.memory = new Uint8Array(2 * view.length);
    this.memory.set(view.subarray(0, view.length));
    return this.memory.subarray(0, view.length);
  }

  /** A flood of labels is left to the fit that follows it; of those, only the newest are taken in. */
  private overlay(loaded: Loaded, serial: number): void {
    if (loaded.serial >= serial) return;
    const start = Math.max(loaded.serial, serial - OVERLAY_LIMIT) + 1;
    loaded.serial = serial;
    if (!loaded.scorer.learn) return;
    for (const { value: fingerprint } of this.store.tables.changes.getRange({ start })) {
      const labelled = labelledExample(this.store, fingerprint);
      if (labelled) loaded.scorer.learn(labelled);
    }
  }

  private get current(): Loaded {
    if (!this.loaded) throw new Error('the judge was asked before its first update');
    return this.loaded;
  }

  get settings(): ScoringSettings {
    return this.current.settings;
  }

  get scorer(): Scorer {
    return this.current.scorer;
  }

  /** Why every verdict is Unsure for now, if so. */
  get missing(): string | undefined {
    if (this.isOutdated) return 'an older tokenizer made the wordlist: run "bogogate rebuild"';
    return this.scorer.missing;
  }

  /** The verdict that the scorer gives, whatever a person said. */
  score(example: Example): Verdict {
    const { scorer, missing } = this;
    if (missing) return { band: 'Unsure', spamicity: 0.5, reason: missing };
    const spamicity = scorer.score(example);
    return { band: bandOf(spamicity, scorer), spamicity };
  }

  verdict({ fingerprint, example }: Reading): Verdict {
    const entry = this.store.tables.ledger.get(fingerprint);
    if (entry?.clearedAt === FOR_EVER) return { band: 'Ham', spamicity: 0, reason: 'our own digest' };
    const decision = entry && latestDecision(entry);
    if (!decision || decision.source === AUTOMATIC) return this.score(example);
    const reason = `labelled ${decision.label}`;
    return decision.label === 'spam'
      ? { band: 'Spam', spamicity: 1, reason }
      : { band: 'Ham', spamicity: 0, reason };
  }
}
