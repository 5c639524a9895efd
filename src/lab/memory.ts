// Training in memory, so that an experiment never touches the live store.
import type { ScoringSettings } from '../config/sections/scoring.ts';
import type { Reading } from '../message/example.ts';
import type { Counts, Imported, Labelled, Method, Scorer, Training, Wordlist } from '../scoring/scorer.ts';
import { hashOf } from '../tokens/hash.ts';
import { TokenCounts } from '../tokens/token-counts.ts';
import { tokenize } from '../tokens/tokenize.ts';
import type { Tokens } from '../tokens/tokens.ts';
import { sizeOf } from './splits.ts';

/** A labelled message. It counts once unless it has `repeats`. */
export type Lesson = Reading & Omit<Labelled, 'repeats'> & { repeats?: number };

export class MemoryWordlist implements Wordlist {
  readonly totals: Counts = { spam: 0, ham: 0 };
  private readonly held = new TokenCounts();
  private readonly found: Counts = { spam: 0, ham: 0 };

  counts(tokens: Tokens, index: number): Counts {
    const number = this.held.index.find(tokens.low[index], tokens.high[index]);
    this.found.spam = number < 0 ? 0 : this.held.spam[number];
    this.found.ham = number < 0 ? 0 : this.held.ham[number];
    return this.found;
  }

  /** Counts a message `repeats` times more, or fewer where that is negative. */
  add({ example, label, repeats = 1 }: Omit<Lesson, 'fingerprint'>): void {
    const [spam, ham] = label === 'spam' ? [repeats, 0] : [0, repeats];
    this.held.addAll(tokenize(example), spam, ham);
    this.totals[label] += repeats;
  }

  addImport(imported: Imported): void {
    for (const [token, spam, ham] of imported.rows()) {
      const { low, high } = hashOf(token);
      this.held.add(low, high, spam, ham);
    }
    this.totals.spam += imported.totals.spam;
    this.totals.ham += imported.totals.ham;
  }
}

export function wordlistOf(lessons: Lesson[], imports: Imported[]): MemoryWordlist {
  const wordlist = new MemoryWordlist();
  for (const imported of imports) wordlist.addImport(imported);
  for (const lesson of lessons) wordlist.add(lesson);
  return wordlist;
}

/** What a store that held this mail would give a fit. */
export function trainingOf(
  lessons: Lesson[],
  imports: Imported[] = [],
  wordlist: Wordlist = wordlistOf(lessons, imports),
): Training {
  const ordered = lessons.toSorted((a, b) => (a.fingerprint < b.fingerprint ? -1 : 1));
  return {
    size: sizeOf(lessons),
    examples: () =>
      ordered.map(({ fingerprint, example, label, repeats = 1 }) => ({
        fingerprint,
        example,
        label,
        repeats,
      })),
    imports,
    wordlist,
  };
}

export function trainedScorer(method: Method, training: Training, settings: ScoringSettings): Scorer {
  return method.load(method.fit?.(training, settings), training.wordlist, settings);
}
