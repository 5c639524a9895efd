// Spambase's 57 features, as its `spambase.names` defines them, for 48 words chosen here: the percentage of
// words that are each word, the percentage of characters that are each of six, and the runs of capitals.
import { type Example, fieldValue, type Label } from '../../message/example.ts';

const WORDS = 48;
const CHARACTERS = [';', '(', '[', '!', '$', '#'];
const WORD = /[\p{L}\p{M}\p{N}]+/gu;
const CAPITALS = /\p{Lu}+/gu;
/** A rarer word would describe one message, and keep its text after that message is forgotten. */
const LEAST_MESSAGES = 3;
const LONGEST_WORD = 30;
/** What is left of a message's weight once it holds a chosen word that points to its class. */
const COVERED = 0.6;

/** The sender, the subject and the text, with its markup. */
export function textOf(example: Example): string {
  const texts = example.parts.map((part) => part.text);
  return [fieldValue(example, 'from'), fieldValue(example, 'subject'), ...texts].join('\n');
}

function wordsOf(text: string): string[] {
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

export interface LabelledText {
  text: string;
  label: Label;
}

/** For each word that is common enough, the places of the messages that hold it. */
function holdersByWord(texts: LabelledText[]): Map<string, number[]> {
  const holders = new Map<string, number[]>();
  for (const [place, { text }] of texts.entries())
    for (const word of wordsOf(text)) {
      const places = holders.get(word);
      if (!places) holders.set(word, [place]);
      else if (places.at(-1) !== place) places.push(place);
    }
  return new Map(
    [...holders].filter(([word, places]) => places.length >= LEAST_MESSAGES && word.length <= LONGEST_WORD),
  );
}

/**
 * At most 48, best first, from messages of both classes. The best words taken one by one would all say the same
 * thing (`td`, `tr`, `font` …), so each is chosen for the messages that earlier words do not cover.
 */
export function chosenWords(texts: LabelledText[]): string[] {
  const holders = holdersByWord(texts);
  const isSpam = Uint8Array.from(texts, ({ label }) => Number(label === 'spam'));
  const weights = new Float64Array(texts.length).fill(1);
  function weigh(places: Iterable<number>): Float64Array {
    const sums = new Float64Array(2);
    for (const place of places) sums[isSpam[place]] += weights[place];
    return sums;
  }

  const words: string[] = [];
  while (words.length < WORDS && holders.size > 0) {
    const [allHam, allSpam] = weigh([...weights.keys()]);
    let best = { word: '', places: [] as number[], lean: 0 };
    for (const [word, places] of holders) {
      const sums = weigh(places);
      // Square roots favour a word that the other class all but lacks.
      const lean = Math.sqrt(sums[1] / allSpam) - Math.sqrt(sums[0] / allHam);
      if (Math.abs(lean) >= Math.abs(best.lean)) best = { word, places, lean };
    }
    words.push(best.word);
    holders.delete(best.word);
    for (const place of best.places) if (isSpam[place] === Number(best.lean > 0)) weights[place] *= COVERED;
  }
  return words;
}
