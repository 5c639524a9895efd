// What every scorer offers, and what it may read. Scorers are pure: the live store and the lab each
// supply their own wordlist and training.
import type { ScoringSettings } from '../config/sections/scoring.ts';
import type { Example, Label } from '../message/example.ts';
import type { HashedFeatures, Tokens } from '../tokens/tokens.ts';

export type Band = 'Spam' | 'Ham' | 'Unsure';

export interface Counts {
  spam: number;
  ham: number;
}

export interface Wordlist {
  /** How many messages of each class the counts stand for. */
  readonly totals: Counts;
  /** The counts of the token at `index`, zeros where it is unknown. Valid until the next call. */
  counts(tokens: Tokens, index: number): Counts;
}

export interface Labelled {
  example: Example;
  label: Label;
  /** How many times it counts in the wordlist: 1, unless repetitive training set more. */
  repeats: number;
}

export interface LiveExample extends Labelled {
  fingerprint: string;
  /** Whose label it is: `user NAME` or `source NAME`. A fit judges each labeller by the others. */
  labeller?: string;
}

/** Counts that came without examples, from another filter's dump. */
export interface Imported {
  totals: Counts;
  rows(): Iterable<[token: string, spam: number, ham: number]>;
}

/** All that a model is derived from. */
export interface Training {
  /** How many examples of each class there are. */
  size: Counts;
  /** The live examples in fingerprint order. Each call reads them anew, one at a time. */
  examples(): Iterable<LiveExample>;
  imports: Imported[];
  wordlist: Wordlist;
}

/** Ham up to and including `ham`, Spam from `spam`, and Unsure between. */
export type Cutoffs = { ham: number; spam: number };

export interface Evidence {
  token: string;
  /** How hard it pushed, in the scorer's own unit: above zero towards spam, below towards ham. */
  weight: number;
}

/** A user or source, many of whose labels of one class the rest of the training contradicts. */
export interface LabellerDoubt {
  labeller: string;
  label: Label;
  labels: number;
  /** How many of those the model was fitted without. */
  leftOut: number;
}

/** A label that looks wrong. */
export interface Suspect {
  fingerprint: string;
  label: Label;
  /** What the message would score without its label. */
  spamicity: number;
  isLeftOut: boolean;
}

/** What cross-validation showed of a model. */
export interface FitReport {
  /** How many messages the two shares were measured on: all but those left out. */
  tested: Counts;
  /** The shares of spam and of ham that were in the Spam band. */
  caught: number;
  hamAsSpam: number;
  /** How many labels the model was fitted without, since they are most likely wrong. */
  leftOut: number;
  /** Both have the worst first. */
  labellers: LabellerDoubt[];
  suspects: Suspect[];
}

export interface Scorer {
  readonly cutoffs: Cutoffs;
  /** Says what training is missing, while it is too thin for any verdict but Unsure. */
  readonly missing: string | undefined;
  /** The spamicity, from 0 to 1. */
  score(example: Example): number;
  /** What `score` rested on, strongest first. */
  explain(example: Example): Evidence[];
  /** The same in one to five plain sentences. They may quote the message. */
  reasons?(example: Example): string[];
  /** The example's tokens, spelt as `explain` spells them. Valid until the next example is read. */
  tokensOf(example: Example): Tokens;
  /** Takes in a label given since the fit, in memory. A scorer that reads only the wordlist needs none. */
  learn?(labelled: LiveExample): void;
  /** Likewise takes out a label that the fit took in. */
  unlearn?(fingerprint: string, features: HashedFeatures): void;
  /** The spamicity that a trained message would have without its own label, where that is known. */
  scoreUnlabelled?(labelled: LiveExample): number | undefined;
}

export interface Fitting {
  /** In any order. */
  add(example: LiveExample): void;
  finish(settings: ScoringSettings): Uint8Array;
}

export interface Method {
  /** Derives the model: the same bytes from the same training. A scorer that reads only the wordlist has none. */
  fit?(training: Training, settings: ScoringSettings): Uint8Array;
  /** The same in steps, for a scorer that needs no wordlist and no repeats: it can start before all is stored. */
  startFit?(imports: Imported[]): Fitting;
  /** Undefined where the training was too small to cross-validate. */
  reportOf?(model: Uint8Array): FitReport | undefined;
  /** Must be quick at any size of model, which it may keep but not change. Without one, nothing is fitted yet. */
  load(model: Uint8Array | undefined, wordlist: Wordlist, settings: ScoringSettings): Scorer;
}

export function bandOf(spamicity: number, scorer: Pick<Scorer, 'cutoffs' | 'missing'>): Band {
  if (scorer.missing) return 'Unsure';
  if (spamicity >= scorer.cutoffs.spam) return 'Spam';
  return spamicity <= scorer.cutoffs.ham ? 'Ham' : 'Unsure';
}

export function strongestFirst(evidence: Evidence[]): Evidence[] {
  return evidence.sort((a, b) => Math.abs(b.weight) - Math.abs(a.weight));
}
