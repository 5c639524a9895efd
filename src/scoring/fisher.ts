// Robinson's token probabilities, combined by Fisher's method, as bogofilter scores. It reads only
// the wordlist, so it has no model and needs no fit.
import gammainc from '@stdlib/math-base-special-gammainc';
import type { FisherSettings } from '../config/sections/scoring.ts';
import { tokenize } from '../tokens/tokenize.ts';
import type { Tokens } from '../tokens/tokens.ts';
import { missingTraining } from './missing.ts';
import { type Evidence, type Method, strongestFirst } from './scorer.ts';
import { tokenSpamicity } from './token-spamicity.ts';

const LEAST_TRAINING = 10;

/** The spamicity of a message with `kept` tokens, from their sums of ln f and of ln(1 − f). */
export function combine(
  kept: number,
  lnF: number,
  lnNotF: number,
  settings: Pick<FisherSettings, 'x' | 'spam_esf' | 'ham_esf'>,
): number {
  const { x, spam_esf, ham_esf } = settings;
  if (kept === 0) return x;
  // The upper tail of χ² at 2y, with 2k degrees of freedom, is the regularised Γ(k, y).
  const p = gammainc(-spam_esf * lnNotF, kept * spam_esf, true, true);
  const q = gammainc(-ham_esf * lnF, kept * ham_esf, true, true);
  if (spam_esf === 1 && ham_esf === 1) return (1 + q - p) / 2;
  return p + q === 0 ? 0.5 : q / (q + p);
}

export const fisher: Method = {
  load(_model, wordlist, { fisher: settings }) {
    function eachKept(tokens: Tokens, visit: (f: number, index: number) => void): void {
      const { totals } = wordlist;
      for (let index = 0; index < tokens.length; index++) {
        const f = tokenSpamicity(wordlist.counts(tokens, index), totals, settings.s, settings.x);
        if (Math.abs(f - 0.5) > settings.min_dev) visit(f, index);
      }
    }

    return {
      cutoffs: { ham: settings.ham_cutoff, spam: settings.spam_cutoff },
      tokensOf: tokenize,
      get missing(): string | undefined {
        return missingTraining(wordlist.totals, LEAST_TRAINING);
      },
      score(example): number {
        let kept = 0;
        let lnF = 0;
        let lnNotF = 0;
        eachKept(tokenize(example), (f) => {
          kept++;
          lnF += Math.log(f);
          lnNotF += Math.log1p(-f);
        });
        return combine(kept, lnF, lnNotF, settings);
      },
      explain(example): Evidence[] {
        const evidence: Evidence[] = [];
        const tokens = tokenize(example);
        eachKept(tokens, (f, at) => evidence.push({ token: tokens.text(at), weight: Math.log(f / (1 - f)) }));
        return strongestFirst(evidence);
      },
    };
  },
};
