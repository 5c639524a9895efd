// Tim Peters's central-limit scorers for SpamBayes. A message's extreme words are tested against a spam
// population of ln f and a ham population of ln(1 − f), and the class that they fit less badly wins.
// The model is the two populations' means and variances; the words' counts are the live wordlist's.
import type { Example, Label } from '../message/example.ts';
import { HashIndex } from '../tokens/hash-index.ts';
import { tokenize } from '../tokens/tokenize.ts';
import type { Tokens } from '../tokens/tokens.ts';
import { missingTraining } from './missing.ts';
import { type Counts, type Evidence, type Method, strongestFirst, type Wordlist } from './scorer.ts';
import { tokenSpamicity } from './token-spamicity.ts';

const S = 0.45;
const X = 0.5;
const LEAST_DEVIATION = 0.1;
const MOST_WORDS = 150;
/** The verdict is Spam or Ham when one |z| is over 1.9 times the other. */
const CUTOFFS = { ham: 1 / 2.9, spam: 1.9 / 2.9 };
const LEAST_TRAINING = 10;
/** Messages that are all alike have no variance, and would divide by zero. */
const LEAST_VARIANCE = 1e-12;

interface Word {
  /** Its place among the message's tokens. */
  index: number;
  f: number;
}

export interface Population {
  size: number;
  mean: number;
  variance: number;
}

interface Model {
  examples: Counts;
  spam: Population;
  ham: Population;
}

/** The words furthest from 0.5. Among equals, those that come first in the message. */
export function extremeWords(tokens: Tokens, wordlist: Wordlist): Word[] {
  const { totals } = wordlist;
  const words: Word[] = [];
  for (let index = 0; index < tokens.length; index++) {
    const f = tokenSpamicity(wordlist.counts(tokens, index), totals, S, X);
    if (Math.abs(f - 0.5) >= LEAST_DEVIATION) words.push({ index, f });
  }
  if (words.length <= MOST_WORDS) return words;
  return words.sort((a, b) => Math.abs(b.f - 0.5) - Math.abs(a.f - 0.5)).slice(0, MOST_WORDS);
}

/** A word under one class's rule: ln f for spam, and ln(1 − f) for ham. */
function logUnder(rule: Label, { f }: Word): number {
  return rule === 'spam' ? Math.log(f) : Math.log1p(-f);
}

export function meanUnder(rule: Label, words: Word[]): number {
  return words.reduce((sum, word) => sum + logUnder(rule, word), 0) / words.length;
}

export function populationOf(values: number[]): Population {
  const size = values.length;
  const mean = values.reduce((sum, value) => sum + value, 0) / size;
  return { size, mean, variance: values.reduce((sum, value) => sum + (value - mean) ** 2, 0) / size };
}

/** What a training message adds to its class's population. `seen` holds that class's words so far. */
type Members = (label: Label, words: Word[], tokens: Tokens, seen: HashIndex) => number[];

function missingFrom(model: Model | undefined): string | undefined {
  if (!model) return 'the populations are not fitted yet: run "bogogate rebuild"';
  const lacking = missingTraining(model.examples, LEAST_TRAINING);
  if (lacking || (model.spam.size > 0 && model.ham.size > 0)) return lacking;
  return 'no word tells the spam from the ham: train on more mail, and check its labels';
}

function centralLimit(members: Members): Method {
  return {
    fit(training): Uint8Array {
      const values: Record<Label, number[]> = { spam: [], ham: [] };
      const seen = { spam: new HashIndex(), ham: new HashIndex() };
      for (const { example, label } of training.examples()) {
        const tokens = tokenize(example);
        const words = extremeWords(tokens, training.wordlist);
        if (words.length > 0) values[label].push(...members(label, words, tokens, seen[label]));
      }
      const [spam, ham] = [values.spam, values.ham].map(populationOf);
      return Buffer.from(JSON.stringify({ examples: training.size, spam, ham } satisfies Model));
    },

    load(bytes, wordlist) {
      const model: Model | undefined = bytes && JSON.parse(Buffer.from(bytes).toString());
      const missing = missingFrom(model);
      return {
        cutoffs: CUTOFFS,
        missing,
        tokensOf: tokenize,
        score(example: Example): number {
          const words = extremeWords(tokenize(example), wordlist);
          if (!model || missing || words.length === 0) return X;
          const [ham, spam] = (['ham', 'spam'] as const).map((rule) => {
            const { mean, variance } = model[rule];
            const error = Math.sqrt(Math.max(variance, LEAST_VARIANCE) / words.length);
            return Math.abs(meanUnder(rule, words) - mean) / error;
          });
          return ham + spam === 0 ? X : ham / (ham + spam);
        },
        explain(example: Example): Evidence[] {
          const tokens = tokenize(example);
          const evidence = extremeWords(tokens, wordlist).map((word) => ({
            token: tokens.text(word.index),
            weight: logUnder('spam', word) - logUnder('ham', word),
          }));
          return strongestFirst(evidence);
        },
      };
    },
  };
}

/** Its populations are of words, each taken once. */
export const centralLimit2 = centralLimit((label, words, { low, high }, seen) => {
  const fresh = words.filter(({ index }) => seen.find(low[index], high[index]) < 0);
  for (const { index } of fresh) seen.add(low[index], high[index]);
  return fresh.map((word) => logUnder(label, word));
});

/** Its populations are of whole messages' means. */
export const centralLimit3 = centralLimit((label, words) => [meanUnder(label, words)]);
