// The whole search for fisher's settings, on one corpus or several: grid, compromise, refinement, cutoffs.
import type { FisherSettings, ScoringSettings } from '../../config/sections/scoring.ts';
import { cutoffsFrom } from '../../scoring/cutoffs.ts';
import type { Counts, Cutoffs } from '../../scoring/scorer.ts';
import type { Field } from '../contest.ts';
import { cutoffAt, type Ranked } from '../metrics.ts';
import { sizeOf } from '../splits.ts';
import { digestsOf, spamicities, sumsAt } from './digests.ts';
import { bestOf, type Choice, type Grid, gridOf } from './grid.ts';
import { byClass, defaultTarget } from './measure.ts';
import { refined, type Searched } from './refine.ts';

/** The grid is searched at bogofilter's own values, so that earlier tuning does not steer it. */
const UNREFINED = { x: 0.52, spam_esf: 1, ham_esf: 1 };

/** bogofilter's cutoffs. The Unsure band is no wider than theirs unless some message calls for it. */
const USUAL = { ham: 0.45, spam: 0.99 };
/** How far the bands keep from a score that means nothing. */
const DOUBT = 0.001;

export interface Surveyed extends Grid {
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
  corpora: Surveyed[];
}

export interface Options {
  runs: number;
  target?: number;
  onRow?(): void;
}

/** Fisher's scores crowd at 0, 0.5 and 1, so a smooth tail says little of them. These bounds make up for that. */
function cutoffsFor({ spam, ham }: Ranked, hamAsSpam: number): Cutoffs {
  const own = cutoffsFrom(spam, ham, hamAsSpam);
  const canShowShare = ham.length * hamAsSpam >= 1;
  const aboveHam = cutoffAt(ham.toSorted(), hamAsSpam) + DOUBT;
  const least = Math.max(own.spam, aboveHam, canShowShare ? 0 : USUAL.spam);
  return {
    ham: spam.every((score) => score > USUAL.ham) ? Math.max(own.ham, USUAL.ham) : own.ham,
    spam: ham.every((score) => score < USUAL.spam) ? Math.min(least, USUAL.spam) : least,
  };
}

/** The most cautious of each corpus's cutoffs. */
function withCutoffs(settings: FisherSettings, corpora: Searched[], hamAsSpam: number): FisherSettings {
  const all = corpora.map(({ digests }) => {
    const [sums] = sumsAt(digests, settings.s, settings.x, [settings.min_dev]);
    return cutoffsFor(byClass(spamicities(sums, settings), digests.labels), hamAsSpam);
  });
  // Mail with no known token scores x, and mail with strong evidence both ways 0.5. Neither is a verdict.
  const ham = Math.min(...all.map((cutoffs) => cutoffs.ham), settings.x - DOUBT, 0.5 - DOUBT);
  const spam = Math.max(...all.map((cutoffs) => cutoffs.spam), settings.x + DOUBT, 0.5 + DOUBT);
  return {
    ...settings,
    ham_cutoff: Math.max(0, Number(ham.toPrecision(6))),
    spam_cutoff: Math.min(1, Math.ceil(spam * 1e6) / 1e6),
  };
}

/** It reads only the `train` part of each field. */
export function tuning(fields: Field[], settings: ScoringSettings, { runs, target, onRow }: Options): Tuning {
  const base = { ...settings.fisher, ...UNREFINED };
  const searched = fields.map(({ train, training }) => ({
    digests: digestsOf(train, training.wordlist),
    design: { runs, target: target ?? defaultTarget(sizeOf(train).ham) },
  }));
  const corpora = searched.map(({ digests, design }, at) => ({
    name: fields[at].name,
    size: sizeOf(fields[at].train),
    target: design.target,
    ...gridOf(digests, base, design, onRow),
  }));
  const best = bestOf(corpora.map(({ points }) => points));
  const found = refined(searched, { ...base, s: best[0].s, min_dev: best[0].minDev });
  const recommended = withCutoffs(found.settings, searched, settings.ham_as_spam);
  return { best, recommended, percent: found.percent, corpora };
}
