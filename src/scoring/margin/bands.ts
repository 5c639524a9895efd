// Where the Spam band starts, so that it takes as much good mail as the owner allows and no more. All in log odds.
import { logOddsOf, probabilityOf } from '../logistic.ts';
import type { Cutoffs } from '../scorer.ts';
import { trainingOdds } from './calibration.ts';

/** Mail that is less likely than this to be spam is not worth a question. */
const HAM_UP_TO = logOddsOf(0.2);
/** On the corpora, a cutoff at odds of this over the budget spends about the budget. */
const USUAL_ODDS = 0.016;
/** However well the training's classes part, the cutoff falls by no more, since tomorrow's ham is harder. */
const MOST_FALL = 0.5;

/** The cutoffs where there is no cross-validation to go by. */
export function usualCutoffs(budget: number): Cutoffs {
  return { ham: HAM_UP_TO, spam: Math.max(0, Math.log(USUAL_ODDS / budget)) };
}

/**
 * `chances` says how likely each cross-validated message is to be spam, its label considered. It takes a thousand
 * ham to measure a budget of one in a thousand, so with fewer the usual cutoff has most of the say.
 */
export function cutoffsFor(logOdds: Float64Array, chances: Float64Array, budget: number): Cutoffs {
  const usual = usualCutoffs(budget);
  const allowed = budget * chances.reduce((ham, chance) => ham + 1 - chance, 0);
  const lean = trainingOdds(chances);
  const falling = [...logOdds.keys()].sort((a, b) => logOdds[b] - logOdds[a]);
  let [counted, expected] = [0, 0];
  // A count of few ham is noisy, and the odds may be off. So their mean must be within the budget, and the count
  // itself within its noise of it.
  const first = falling.find((at) => {
    counted += 1 - chances[at];
    expected += probabilityOf(-logOdds[at] - lean);
    return (counted + expected) / 2 > allowed || counted > allowed + Math.sqrt(allowed);
  });
  const measured = Math.max(first === undefined ? 0 : logOdds[first], usual.spam - MOST_FALL);
  const say = allowed / (allowed + 1);
  return { ham: usual.ham, spam: Math.max(0, say * measured + (1 - say) * usual.spam) };
}
