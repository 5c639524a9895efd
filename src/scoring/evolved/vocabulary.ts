// Chooses the words whose frequencies become features. The best words taken one by one would all say
// the same thing (`td`, `tr`, `font` …), so each is chosen for the messages that earlier words do not cover.
import type { Label } from '../../message/example.ts';
import { WORDS, wordsOf } from './features.ts';

/** A rarer word would describe one message, and keep its text after that message is forgotten. */
const LEAST_MESSAGES = 3;
const LONGEST_WORD = 30;
/** What is left of a message's weight once it holds a chosen word that points to its class. */
const COVERED = 0.6;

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

/** At most 48, best first. It needs messages of both classes. */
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
