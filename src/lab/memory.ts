// Training in memory, so that an experiment never touches the live store.
import type { ScoringSettings } from '../config/sections/scoring.ts';
import type { Counts, Imported, Method, Scorer, Training, Wordlist } from '../scoring/scorer.ts';
import { hashOf } from '../tokens/hash.ts';
import { TokenCounts } from '../tokens/token-counts.ts';
import { tokenize } from '../tokens/tokenize.ts';
import type { Tokens } from '../tokens/tokens.ts';
import type { Sample } from './corpus.ts';
import { sizeOf } from './splits.ts';

export class MemoryWordlist implements Wordlist {
  readonly totals: Counts = { spam: 0, ham: 0 };
  private readonly held = new TokenCounts();
  private readonly found: Counts = { spam: 0, ham: 0 };

  constructor(samples: Sample[] = [], imports: Imported[] = []) {
    for (const imported of imports) {
      for (const [token, spam, ham] of imported.rows()) {
        const { low, high } = hashOf(token);
        this.held.add(low, high, spam, ham);
      }
      this.totals.spam += imported.totals.spam;
      this.totals.ham += imported.totals.ham;
    }
    for (const sample of samples) this.add(sample);
  }

  counts(tokens: Tokens, index: number): Counts {
    const number = this.held.index.find(tokens.low[index], tokens.high[index]);
    this.found.spam = number < 0 ? 0 : this.held.spam[number];
    this.found.ham = number < 0 ? 0 : this.held.ham[number];
    return this.found;
  }

  add({ example, label, repeats = 1 }: Sample): void {
    const [spam, ham] = label === 'spam' ? [repeats, 0] : [0, repeats];
    this.held.addAll(tokenize(example), spam, ham);
    this.totals[label] += repeats;
  }
}

export type MemoryTraining = Training & { wordlist: MemoryWordlist };

/** What a store that held this mail would give a fit. */
export function trainingOf(
  samples: Sample[],
  imports: Imported[] = [],
  wordlist = new MemoryWordlist(samples, imports),
): MemoryTraining {
  const examples = samples
    .map((sample) => ({ ...sample, repeats: sample.repeats ?? 1 }))
    .sort((a, b) => (a.fingerprint < b.fingerprint ? -1 : 1));
  return { size: sizeOf(samples), examples: () => examples, imports, wordlist };
}

export function trainedScorer(method: Method, training: Training, settings: ScoringSettings): Scorer {
  return method.load(method.fit?.(training, settings), training.wordlist, settings);
}
