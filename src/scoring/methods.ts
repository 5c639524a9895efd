// The scorers by name. Each loads on demand, and gets the owner's fixed cutoffs here.
import type { ScoringSettings } from '../config/sections/scoring.ts';
import type { Counts, Cutoffs, Labelled, Method, Scorer, Wordlist } from './scorer.ts';

const METHODS: Record<ScoringSettings['scorer'], () => Promise<Method>> = {
  margin: async () => (await import('./margin/margin.ts')).margin,
  fisher: async () => (await import('./fisher.ts')).fisher,
  'central-limit-2': async () => (await import('./central-limit.ts')).centralLimit2,
  'central-limit-3': async () => (await import('./central-limit.ts')).centralLimit3,
  evolved: async () => (await import('./evolved/evolved.ts')).evolved,
};

export async function loadMethod(name: ScoringSettings['scorer']): Promise<Method> {
  const method = await METHODS[name]();
  return {
    ...method,
    load(model, wordlist, settings): Scorer {
      const scorer = method.load(model, wordlist, settings);
      scorer.scoreUnlabelled ??= (labelled) =>
        method.load(model, wordlistWithout(wordlist, labelled), settings).score(labelled.example);
      return Object.assign(scorer, { cutoffs: cutoffsInForce(scorer.cutoffs, settings) });
    },
  };
}

/** The counts of a trained message's own tokens, as they would be without it. */
function wordlistWithout(wordlist: Wordlist, { label, repeats }: Labelled): Wordlist {
  const less = (counts: Counts): Counts => ({ ...counts, [label]: Math.max(0, counts[label] - repeats) });
  return { totals: less(wordlist.totals), counts: (tokens, index) => less(wordlist.counts(tokens, index)) };
}

/** A cutoff that the owner fixed wins, and the scorer's other cutoff moves if the two would cross. */
export function cutoffsInForce(own: Cutoffs, { ham_cutoff, spam_cutoff }: ScoringSettings): Cutoffs {
  const spam = spam_cutoff ?? Math.max(own.spam, (ham_cutoff ?? 0) + Number.EPSILON);
  return { ham: ham_cutoff ?? Math.min(own.ham, spam), spam };
}
