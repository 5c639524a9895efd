// After the grid: searches x, and then the two effective size factors, at the chosen s and min_dev.
import type { FisherSettings } from '../../config/sections/scoring.ts';
import { mean, type Ranked } from '../metrics.ts';
import { type ReducedMail, type Sums, spamicities, sumsAt } from './leave-one-out.ts';
import { type Design, type Measure, measured } from './measure.ts';

const X_VALUES = [0.4, 0.43, 0.46, 0.49, 0.52, 0.55, 0.58, 0.61];
/** Powers of 0.75, as bogotune takes them. */
const SIZE_FACTORS = [0, 2, 5, 8, 11, 14, 17, 20].map((power) => Number((0.75 ** power).toPrecision(3)));

export interface Searched {
  mail: ReducedMail;
  design: Design;
}

/** The measures are means over the corpora. */
export interface Refined extends Pick<Measure, 'percent' | 'rankError'> {
  settings: FisherSettings;
  /** Of each corpus. */
  scores: Ranked[];
}

/** Among so many candidates, chance alone lowers one figure. So a change must lower both. */
function bestAmong(start: Refined, candidates: Refined[]): Refined {
  const better = candidates.filter((one) => one.percent < start.percent && one.rankError < start.rankError);
  return better.sort((a, b) => a.percent - b.percent || a.rankError - b.rankError)[0] ?? start;
}

export function refined(corpora: Searched[], start: FisherSettings): Refined {
  const sumsFor = ({ s, x, min_dev }: FisherSettings): Sums[] =>
    corpora.map(({ mail }) => sumsAt(mail, s, x, [min_dev])[0]);
  function tried(settings: FisherSettings, sums = sumsFor(settings)): Refined {
    const scores = sums.map((own) => spamicities(own, settings));
    const measures = corpora.map(({ design }, at) => measured(scores[at], design));
    return {
      settings,
      scores,
      percent: mean(measures.map(({ percent }) => percent)),
      rankError: mean(measures.map(({ rankError }) => rankError)),
    };
  }

  const byX = X_VALUES.map((x) => tried({ ...start, x }));
  const best = bestAmong(tried(start), byX);
  const sums = sumsFor(best.settings);
  const bySize = SIZE_FACTORS.flatMap((spam_esf) =>
    SIZE_FACTORS.map((ham_esf) => tried({ ...best.settings, spam_esf, ham_esf }, sums)),
  );
  return bestAmong(best, bySize);
}
