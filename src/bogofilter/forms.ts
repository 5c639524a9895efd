// A verdict as bogofilter prints it, and as its exit code.

import type { Verdict } from '../filter/task.ts';
import { headerValue, VERDICT_FIELD } from '../filter/x-bogosity.ts';
import type { Band } from '../scoring/scorer.ts';

/** The forms of -v, -t, -T and -TT. */
export type Form = 'header' | 'terse' | 'invariant' | 'score';

export const EXIT_CODES: Record<Band | 'error', number> = { Spam: 0, Ham: 1, Unsure: 2, error: 3 };

/** C's `%g`, for a number from 0 to 1: six significant digits, and an exponent below 0.0001. */
function shortest(value: number): string {
  const rounded = Number(value.toPrecision(6));
  if (rounded === 0 || rounded >= 1e-4) return String(rounded);
  return rounded.toExponential().replace(/e-(\d)$/, 'e-0$1');
}

export function shownVerdict(verdict: Verdict, form: Form): string {
  const { band, spamicity } = verdict;
  switch (form) {
    case 'header':
      return `${VERDICT_FIELD}: ${headerValue(verdict)}`;
    case 'terse':
      return `${band[0]} ${spamicity.toFixed(6)}`;
    case 'invariant':
      return `${band[0]} ${shortest(spamicity)}`;
    case 'score':
      return spamicity.toFixed(16);
  }
}
