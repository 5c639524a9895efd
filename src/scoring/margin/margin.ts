// The default scorer. A linear model of the words gives a margin, and that and the message's traits give the odds.
import type { Example } from '../../message/example.ts';
import { analyse, featuresOf } from '../../tokens/tokenize.ts';
import type { Features, HashedFeatures } from '../../tokens/tokens.ts';
import type { Appearance } from '../../traits/appearance.ts';
import { historyTraits, type SenderKeys, type SenderRecord, senderKeysOf } from '../../traits/history.ts';
import STARTING_WEIGHTS from '../../traits/starting-weights.json' with { type: 'json' };
import { byNumber, ownTraits, TRAITS, type TraitWeights } from '../../traits/traits.ts';
import { probabilityOf } from '../logistic.ts';
import { missingTraining } from '../missing.ts';
import {
  bandOf,
  type Cutoffs,
  type Evidence,
  type LiveExample,
  type Method,
  type Scorer,
  strongestFirst,
} from '../scorer.ts';
import { calibrated } from './calibration.ts';
import { cautiousLimit, plainness } from './caution.ts';
import { startFit } from './fit.ts';
import { heldOutKey, type Model, openModel } from './model.ts';
import { reasonsFor } from './reasons.ts';
import { Senders, storedRecord } from './senders.ts';
import { Words } from './words.ts';

const LEAST_TRAINING = 10;
/** A new label takes its message this far into its band, in log odds, so that near copies follow. */
const LEARNT_DEPTH = 2;
/** A spam label on mail below these log odds waits for a fit to judge it: a few wrong ones would junk much good mail. */
const PLAINLY_HAM = -3.5;

/** Every step from a message to its log odds. */
export interface Weighed {
  features: Features;
  mail: Appearance;
  senderKeys: SenderKeys;
  traits: number[];
  margin: number;
  /** What caution.ts and disputes.ts add, to bring it into Unsure. */
  caution: number;
  dispute: number;
  logOdds: number;
}

class Margin implements Scorer {
  readonly cutoffs: Cutoffs;
  readonly missing: string | undefined;
  readonly tokensOf = featuresOf;
  private readonly model: Model;
  private readonly words: Words;
  /** The senders of the labels given since the fit. */
  private readonly newSenders = new Senders();
  /** By fingerprint: what each new message of the overlay had before its label. */
  private readonly beforeLearning = new Map<string, { margin: number; spamicity: number }>();

  constructor(model: Model) {
    this.model = model;
    this.words = new Words(model);
    this.cutoffs = { ham: probabilityOf(model.cutoffs.ham), spam: probabilityOf(model.cutoffs.spam) };
    this.missing = missingTraining(model.size, LEAST_TRAINING);
  }

  private readonly record: SenderRecord = (key) => {
    const [fitted, since] = [storedRecord(this.model.weights, key), this.newSenders.record(key)];
    return fitted === 'ham' ? fitted : (since ?? fitted);
  };

  private weigh(example: Example): Weighed {
    const { calibration, cutoffs, starting, leastPlainness, disputes } = this.model;
    const { features, mail } = analyse(example);
    const senderKeys = senderKeysOf(mail);
    const traits = [...historyTraits(senderKeys, this.record), ...ownTraits(mail)];
    const margin = this.words.weigh(features);
    const own = calibrated(calibration, margin, traits);
    const short = leastPlainness - plainness(margin, traits, this.words.novelty, starting);
    const cautious = Math.min(own, cautiousLimit(short, cutoffs.spam));
    const inset = (cutoffs.spam - cutoffs.ham) / 100;
    const unsure = Math.min(Math.max(cautious, cutoffs.ham + inset), cutoffs.spam - inset);
    const isDisputed =
      unsure !== cautious && disputes.covers(features, senderKeys, Math.sign(unsure - cautious));
    const logOdds = isDisputed ? unsure : cautious;
    return {
      features,
      mail,
      senderKeys,
      traits,
      margin,
      caution: cautious - own,
      dispute: logOdds - cautious,
      logOdds,
    };
  }

  score(example: Example): number {
    return probabilityOf(this.weigh(example).logOdds);
  }

  /** The log odds that each feature of the last message weighed adds. */
  private termsOf({ features }: Weighed): number[] {
    const { slope } = this.model.calibration;
    return Array.from({ length: features.length }, (_, at) => slope * this.words.termAt(features, at));
  }

  /** The weights are log odds, and add up to those of the score. */
  explain(example: Example): Evidence[] {
    const weighed = this.weigh(example);
    const { calibration, bias } = this.model;
    const evidence = [
      { token: '(every-message)', weight: calibration.base + calibration.slope * bias },
      { token: '(may-be-a-new-kind-of-ham)', weight: weighed.caution },
      { token: '(near-copy-of-a-doubted-label)', weight: weighed.dispute },
      ...weighed.traits.map((trait) => ({
        token: `(${TRAITS[trait].name})`,
        weight: calibration.traits[trait],
      })),
      ...this.termsOf(weighed).map((weight, at) => ({ token: weighed.features.text(at), weight })),
    ];
    return strongestFirst(evidence.filter(({ weight }) => weight !== 0));
  }

  reasons(example: Example): string[] {
    const weighed = this.weigh(example);
    const band = bandOf(probabilityOf(weighed.logOdds), this);
    return reasonsFor(example, weighed, this.termsOf(weighed), this.model.calibration.traits, band);
  }

  /** Moves the message's margin to ±1, or as much further as its traits make it need. */
  learn({ fingerprint, example, label }: LiveExample): void {
    const { calibration, cutoffs, disputes } = this.model;
    const { features, senderKeys, traits, margin, logOdds } = this.weigh(example);
    if (!this.unlabelled(fingerprint))
      this.beforeLearning.set(fingerprint, { margin, spamicity: probabilityOf(logOdds) });
    const sign = label === 'spam' ? 1 : -1;
    if (label === 'spam' && logOdds < PLAINLY_HAM) {
      disputes.add(features, senderKeys, sign);
      return;
    }
    this.newSenders.count({ senderKeys, label }, 1);
    const needed =
      (cutoffs[label] + sign * LEARNT_DEPTH - calibrated(calibration, 0, traits)) / calibration.slope;
    const target = Math.min(Math.max(1, sign * needed), 2);
    if (sign * margin < target) this.words.move(features, sign * target - margin);
  }

  unlearn(fingerprint: string, features: HashedFeatures): void {
    const before = this.unlabelled(fingerprint);
    if (before) this.words.move(features, before.margin - this.words.weigh(features));
  }

  scoreUnlabelled({ fingerprint }: LiveExample): number | undefined {
    return this.unlabelled(fingerprint)?.spamicity;
  }

  private unlabelled(fingerprint: string): { margin: number; spamicity: number } | undefined {
    const heldOut = this.model.weights.entryOf(heldOutKey(fingerprint));
    return (
      this.beforeLearning.get(fingerprint) ??
      (heldOut && { margin: heldOut.weight, spamicity: heldOut.scale })
    );
  }
}

/** The benchmarks give it starting weights that never saw the mail under test. */
export function marginFrom(startingWeights: TraitWeights): Method {
  const starting = byNumber(startingWeights);
  return {
    startFit: (imports) => startFit(imports, starting),
    fit(training, settings): Uint8Array {
      const fitting = startFit(training.imports, starting);
      for (const example of training.examples()) fitting.add(example);
      return fitting.finish(settings);
    },
    load: (bytes, _, settings) => new Margin(openModel(bytes ?? startFit([], starting).finish(settings))),
    reportOf: (bytes) => openModel(bytes).report(),
  };
}

export const margin = marginFrom(STARTING_WEIGHTS);
