// Spambase's 57 features, as its `spambase.names` defines them, for any 48 words: the percentage of
// words that are each word, the percentage of characters that are each of six, and the runs of capitals.
import { type Example, fieldValue } from '../../message/example.ts';

export const WORDS = 48;
const CHARACTERS = [';', '(', '[', '!', '$', '#'];
const WORD = /[\p{L}\p{M}\p{N}]+/gu;
const CAPITALS = /\p{Lu}+/gu;

/** The sender, the subject and the text, with its markup. */
export function textOf(example: Example): string {
  const texts = example.parts.map((part) => part.text);
  return [fieldValue(example, 'from'), fieldValue(example, 'subject'), ...texts].join('\n');
}

export function wordsOf(text: string): string[] {
  return text.toLowerCase().match(WORD) ?? [];
}

export function featureNames(words: string[]): string[] {
  return [
    ...words.map((word) => `word_freq_${word}`),
    ...CHARACTERS.map((character) => `char_freq_${character}`),
    ...['average', 'longest', 'total'].map((measure) => `capital_run_length_${measure}`),
  ];
}

function percent(count: number, total: number): number {
  return total === 0 ? 0 : (100 * count) / total;
}

/** Spambase's runs are at least 1, also in a text without capitals. */
function capitalRuns(text: string): number[] {
  const runs = text.match(CAPITALS)?.map((run) => run.length) ?? [1];
  const total = runs.reduce((sum, run) => sum + run);
  return [total / runs.length, runs.reduce((longest, run) => Math.max(longest, run)), total];
}

/** In the order of `featureNames`. */
export function featuresOf(text: string, words: string[]): number[] {
  const counts = new Map(words.map((word) => [word, 0]));
  const all = wordsOf(text);
  for (const word of all) {
    const count = counts.get(word);
    if (count !== undefined) counts.set(word, count + 1);
  }
  return [
    ...words.map((word) => percent(counts.get(word) ?? 0, all.length)),
    ...CHARACTERS.map((character) => percent(text.split(character).length - 1, text.length)),
    ...capitalRuns(text),
  ];
}
