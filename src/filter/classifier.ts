// From a task to its verdict, by the labels and the model in the store. It only reads, so it never waits.
import type { ScoringSettings } from '../config/sections/scoring.ts';
import { type Example, type Label, withSignals } from '../message/example.ts';
import { loadMethod } from '../scoring/methods.ts';
import { bandOf, type LiveExample, type Method, type Scorer } from '../scoring/scorer.ts';
import { settingsInForce } from '../store/applied.ts';
import { isOwnMail, labelOf, repeatsOf } from '../store/entry.ts';
import { ReplacedStore } from '../store/faults.ts';
import { changedSince, entryOf, isTooOldToScore, labelledExample, OVERLAY_LIMIT } from '../store/ledger.ts';
import { hasOutdatedModel, modelStamp, storedModel } from '../store/models.ts';
import type { Store } from '../store/store.ts';
import { withdrawnFeatures } from '../store/withdrawn.ts';
import { storedWordlist } from '../store/wordlist.ts';
import { storedTraining } from '../training/model.ts';
import { bindingLabels, labelledVerdict, loneLabel, verdictFor } from './labels.ts';
import { type Task, unsure, type Verdict } from './task.ts';

/** Under load, `follow` looks for new training only this often. */
const FOLLOW_EVERY_MS = 2;

export interface ClassifierOptions {
  /** Settings that win over the configured and the applied ones. */
  override?: Partial<ScoringSettings>;
  /** Fit in memory where the store has no fitting model. Too slow for the thread that serves mail. */
  mayFit?: boolean;
}

interface Loaded {
  /** Changes whenever the scorer must be loaded anew. */
  key: string;
  settings: ScoringSettings;
  scorer: Scorer;
  /** It was loaded without a model, since the stored one is another release's. */
  awaitsFit: boolean;
  /** The last change to the training that the scorer has taken in. */
  serial: number;
  /** The overlay: messages that the scorer has learnt in memory since the fit, each with the label that it had then. */
  overlaid: Map<string, Label | undefined>;
}

export class Classifier {
  readonly store: Store;
  private readonly options: ClassifierOptions;
  private readonly methods = new Map<string, Method>();
  private loaded: Loaded | undefined;
  private isOutdated = false;
  private followedAt = -Infinity;

  constructor(store: Store, options: ClassifierOptions = {}) {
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

    this.isOutdated = isTooOldToScore(store);
    const { serial, resetSerial } = store.state;
    const stamp = modelStamp(store, settings.scorer);
    // A scorer without an overlay is given the wordlist's totals when it loads, so it must reload after every change.
    const follows = this.loaded?.scorer.learn ? resetSerial : serial;
    const keyAt = (change: number): string => JSON.stringify([settings, stamp?.time, change]);
    if (this.loaded?.key !== keyAt(follows) || this.isOverlayStale(this.loaded, serial)) {
      this.loaded = undefined;
      // Only the scorer in force is kept fitted.
      const isUsable = stamp && (settings.scorer === inForce.scorer || stamp.serial === serial);
      const fitsNow = !isUsable && this.options.mayFit;
      const model = fitsNow
        ? method.fit?.(storedTraining(store), settings)
        : stamp && storedModel(store, settings.scorer);
      const scorer = method.load(model, storedWordlist(store), settings);
      const fitted = fitsNow ? serial : (stamp?.serial ?? serial);
      const key = keyAt(scorer.learn ? resetSerial : serial);
      const awaitsFit = !!method.fit && !model && hasOutdatedModel(store, settings.scorer);
      this.loaded = { key, settings, scorer, awaitsFit, serial: fitted, overlaid: new Map() };
    }
    this.overlay(this.loaded, serial);
    return this;
  }

  /** `update` for a thread that scores live mail, to be called before each message. */
  async follow(configured: ScoringSettings): Promise<this> {
    const now = performance.now();
    if (now - this.followedAt < FOLLOW_EVERY_MS) return this;
    if (this.store.isReplaced) throw new ReplacedStore(this.store.file);
    // A thread that always has mail waiting may not reach the timer that would do this.
    this.store.refresh();
    await this.update(configured);
    this.followedAt = now;
    return this;
  }

  /** Whether a label in the overlay has changed. The overlay cannot undo one, so it must then be made anew. */
  private isOverlayStale({ serial: start, overlaid }: Loaded, serial: number): boolean {
    if (start >= serial) return false;
    return [...overlaid].some(([fingerprint, label]) => labelOf(entryOf(this.store, fingerprint)) !== label);
  }

  /** Teaches the scorer the newest labels that its model lacks. Any more wait for the next fit. */
  private overlay(loaded: Loaded, serial: number): void {
    if (loaded.serial >= serial) return;
    const since = Math.max(loaded.serial, serial - OVERLAY_LIMIT);
    loaded.serial = serial;
    if (!loaded.scorer.learn) return;
    for (const fingerprint of changedSince(this.store, since)) {
      const labelled = labelledExample(this.store, fingerprint);
      const withdrawn = !labelled && withdrawnFeatures(this.store, fingerprint);
      if (labelled) loaded.scorer.learn(labelled);
      else if (withdrawn) loaded.scorer.unlearn?.(fingerprint, withdrawn);
      loaded.overlaid.set(fingerprint, labelled?.label);
    }
  }

  private get current(): Loaded {
    if (!this.loaded) throw new Error('the classifier was asked before its first update');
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
    if (this.current.awaitsFit)
      return 'another release fitted the model: wait for the daemon to fit it anew, or run "bogogate rebuild"';
    return this.scorer.missing;
  }

  /** The verdict that the scorer gives, whatever a person said. */
  score(example: Example): Verdict {
    const { scorer, missing } = this;
    if (missing) return unsure(missing);
    const spamicity = scorer.score(example);
    return { band: bandOf(spamicity, scorer), spamicity };
  }

  /** The verdict for the task's recipients: by the labels that bind for them, or else by the score. */
  classify({ envelope, signals, message }: Task): Verdict {
    const { fingerprint } = message;
    const example = withSignals(message.example, signals);
    const entry = entryOf(this.store, fingerprint);
    // Ends the snapshot: LMDB reuses no page behind one, and a command may be paused while it scores.
    this.store.refresh();
    if (isOwnMail(entry)) return { band: 'Ham', spamicity: 0, reason: 'our own digest' };
    if (entry.decisions.length === 0) return this.score(example);
    const { site, users } = bindingLabels(entry);
    const label = loneLabel(users);
    const lone = label && { fingerprint, example, label, repeats: repeatsOf(entry) };
    const forOthers = site ? labelledVerdict(site) : lone ? this.scoreForOthers(lone) : this.score(example);
    return verdictFor(envelope.to, users, forOthers);
  }

  /** The model remembers the mail that trained it, so without this check one user's label would decide for everyone. */
  private scoreForOthers(lone: LiveExample): Verdict {
    const { scorer } = this;
    const verdict = this.score(lone.example);
    if (verdict.band !== labelledVerdict(lone.label).band) return verdict;
    const unlabelled = scorer.scoreUnlabelled?.(lone);
    if (unlabelled !== undefined && bandOf(unlabelled, scorer) === verdict.band) return verdict;
    return unsure(`only one user's label makes it ${verdict.band}`);
  }
}
