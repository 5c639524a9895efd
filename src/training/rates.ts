// Judges the rates that a fit measured: by themselves, and beside those of the last good fit. All here is pure.
import type { FitReport } from '../scoring/scorer.ts';
import { DAY } from '../time.ts';

export interface Rates extends Pick<FitReport, 'tested' | 'caught' | 'hamAsSpam'> {
  /** Those left out too: a fit that leaves out nearly all must not pass for one on too little mail to judge. */
  spamLabels: number;
}

/** `time` is that of the fit. */
export type DatedRates = Rates & { time: number };

/** A catch rate has collapsed if it falls by this share of the spam, and by this many messages. */
const FALL = { share: 0.2, messages: 20 };
/** It is bad in itself under this share, measured on at least this many messages. */
const LEAST_CAUGHT = { share: 0.5, messages: 100 };
/** Ham as Spam is bad at this share over the owner's budget, and this many messages. */
const OVER_BUDGET = { share: 0.01, messages: 5 };
/** A good fit stays the standard for this long unless it is bettered, so that a fall over many fits shows too. */
const STANDARD_FOR = 7 * DAY;

export type RateFault = 'fallen' | 'low' | 'overBudget';

export function rateFaults(rates: Rates, lastGood: Rates | undefined, budget: number): RateFault[] {
  const { tested, caught, hamAsSpam, spamLabels } = rates;
  const faults: RateFault[] = [];
  const fall = lastGood ? lastGood.caught - caught : 0;
  const compared = Math.min(spamLabels, lastGood?.tested.spam ?? 0);
  if (fall >= FALL.share && Math.round(fall * compared) >= FALL.messages) faults.push('fallen');
  else if (caught < LEAST_CAUGHT.share && spamLabels >= LEAST_CAUGHT.messages) faults.push('low');
  if (hamAsSpam >= budget + OVER_BUDGET.share && Math.round(hamAsSpam * tested.ham) >= OVER_BUDGET.messages)
    faults.push('overBudget');
  return faults;
}

/** The catch rate less its margin of error, so that 10 of 10 does not beat 950 of 1,000. */
function surelyCaught({ caught, tested }: Rates): number {
  return caught - 1 / Math.sqrt(tested.spam);
}

/** The fit that later ones are compared with, once this one is made. */
export function lastGoodAfter(
  rates: DatedRates,
  lastGood: DatedRates | undefined,
  budget: number,
): DatedRates | undefined {
  if (rateFaults(rates, lastGood, budget).length > 0) return lastGood;
  const isKept =
    lastGood && surelyCaught(lastGood) > surelyCaught(rates) && rates.time - lastGood.time < STANDARD_FOR;
  return isKept ? lastGood : rates;
}
