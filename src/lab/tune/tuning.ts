// The whole search for fisher's settings, on one corpus or several: grid, compromise, refinement, cutoffs.
import type { FisherSettings, ScoringSettings } from '../../config/sections/scoring.ts';
import { cutoffsFrom } from '../../scoring/cutoffs.ts';
import type { Counts, Cutoffs } from '../../scoring/scorer.ts';
import type { Holdout } from '../holdout.ts';
import { cutoffAt, mean, type Ranked } from '../metrics.ts';
import { bestOf, type Choice, type Grid, gridOf } from './grid.ts';
import { type ReducedMail, reducedMail, type Sums, spamicities, sumsAt } from './leave-one-out.ts';
import { type Design, defaultTarget, type Measure, measured } from './measure.ts';

/** The grid is searched at bogofilter's own values, so that earlier tuning does not steer it. */
const UNREFINED = { x: 0.52, spam_esf: 1, ham_esf: 1 };
const X_VALUES = [0.4, 0.43, 0.46, 0.49, 0.52, 0.55, 0.58, 0.61];
/** Powers of 0.75, as bogotune takes them. */
const SIZE_FACTORS = [0, 2, 5, 8, 11, 14, 17, 20].map((power) => Number((0.75 ** power).toPrecision(3)));

/** bogofilter's cutoffs. The Unsure band is no wider than theirs unless some message calls for it. */
const USUAL = { ham: 0.45, spam: 0.99 };
/** The gap between a cutoff and a score that must stay Unsure. */
const GAP = 0.001;

export interface CorpusGrid extends Grid {
  name: string;
  size: Counts;
  target: number;
}

export interface Tuning {
  best: Choice[];
  /** The best point, refined, with cutoffs for the owner's `ham_as_spam`. */
  recommended: FisherSettings;
  /** Its mean percent error, measured like the grid's. */
  percent: number;
  corpora: CorpusGrid[];
}

interface Searched {
  mail: ReducedMail;
  design: Design;
}

/** The measures are means over the corpora. */
interface Refined extends Pick<Measure, 'percent' | 'rankError'> {
  settings: FisherSettings;
  /** Of each corpus. */
  scores: Ranked[];
}

/** Among so many candidates, chance alone lowers one figure. So a change must lower both. */
function bestAmong(start: Refined, candidates: Refined[]): Refined {
  const better = candidates.filter((one) => one.percent < start.percent && one.rankError < start.rankError);
  return better.sort((a, b) => a.percent - b.percent || a.rankError - b.rankError)[0] ?? start;
}

/** After the grid: searches x, and then the two effective size factors, at the chosen s and min_dev. */
function refined(corpora: Searched[], start: FisherSettings): Refined {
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

/** Fisher's scores crowd at 0, 0.5 and 1, where `cutoffsFrom` expects smooth tails. So its cutoffs are bounded here. */
function cutoffsFor({ spam, ham }: Ranked, hamAsSpam: number): Cutoffs {
  const own = cutoffsFrom(spam, ham, hamAsSpam);
  const canShowShare = ham.length * hamAsSpam >= 1;
  const aboveHam = cutoffAt(ham.toSorted(), hamAsSpam) + GAP;
  const least = Math.max(own.spam, aboveHam, canShowShare ? 0 : USUAL.spam);
  return {
    ham: spam.every((score) => score > USUAL.ham) ? Math.max(own.ham, USUAL.ham) : own.ham,
    spam: ham.every((score) => score < USUAL.spam) ? Math.min(least, USUAL.spam) : least,
  };
}

/** The most cautious of each corpus's cutoffs. */
function withCutoffs({ settings, scores }: Refined, hamAsSpam: number): FisherSettings {
  const all = scores.map((own) => cutoffsFor(own, hamAsSpam));
  // Mail with no known token scores x, and mail with strong evidence both ways 0.5. Neither is a verdict.
  const ham = Math.min(...all.map((cutoffs) => cutoffs.ham), settings.x - GAP, 0.5 - GAP);
  const spam = Math.max(...all.map((cutoffs) => cutoffs.spam), settings.x + GAP, 0.5 + GAP);
  return {
    ...settings,
    ham_cutoff: Math.max(0, Number(ham.toPrecision(6))),
    spam_cutoff: Math.min(1, Math.ceil(spam * 1e6) / 1e6),
  };
}

/** It reads only the `train` part of each holdout, and calls `onRow` for each row of a grid. */
export function tuning(
  holdouts: (Holdout & { name: string })[],
  settings: ScoringSettings,
  { runs, target }: { runs: number; target?: number },
  onRow: () => void,
): Tuning {
  const base = { ...settings.fisher, ...UNREFINED };
  const searched = holdouts.map(({ train, training }) => ({
    mail: reducedMail(train, training.wordlist),
    design: { runs, target: target ?? defaultTarget(training.size.ham) },
  }));
  const corpora = searched.map(({ mail, design }, at) => ({
    name: holdouts[at].name,
    size: holdouts[at].training.size,
    target: design.target,
    ...gridOf(mail, base, design, onRow),
  }));
  const best = bestOf(corpora.map(({ points }) => points));
  const found = refined(searched, { ...base, s: best[0].s, min_dev: best[0].minDev });
  return { best, recommended: withCutoffs(found, settings.ham_as_spam), percent: found.percent, corpora };
}
