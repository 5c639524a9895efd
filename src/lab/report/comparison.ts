// Scorers side by side, on the same test mail: their figures, ROC curves and score histograms.
import { scoreHistogram } from '../../charts.ts';
import type { Cutoffs } from '../../scoring/scorer.ts';
import { bandCounts, mean, meanFigures, missedAt, type Outcome, ranked } from '../metrics.ts';
import { type Block, type Chart, COLOURS, lineChart, percent } from './document.ts';

export interface Contender {
  name: string;
  /** Each needs both classes. Shares are averaged over the runs, and counts are summed. */
  runs: Outcome[][];
  cutoffs: Cutoffs;
}

const BINS = 16;
const CURVE_POINTS = 120;

export function binned(scores: Float64Array, bins: number): number[] {
  const counts = new Array<number>(bins).fill(0);
  for (const score of scores) counts[Math.min(Math.floor(score * bins), bins - 1)]++;
  return counts;
}

/** Both errors on logarithmic axes, since on linear ones good filters differ only in one corner. */
function rocChart(contenders: Contender[]): Chart {
  const all = contenders.map(({ runs }) => runs.map(ranked));
  const [leastHam, leastSpam] = [all[0][0].ham, all[0][0].spam].map(
    ({ length }) => 10 ** -Math.ceil(Math.log10(length + 1)),
  );
  const shares = Array.from({ length: CURVE_POINTS }, (_, at) => leastHam ** (1 - at / CURVE_POINTS));
  return lineChart(
    'ROC curves: lower is better',
    { name: 'ham flagged, %', type: 'log', min: 100 * leastHam, max: 100 },
    { name: 'spam missed, %', type: 'log', min: 100 * leastSpam, max: 100 },
    contenders.map(({ name }, at) => ({
      name,
      points: shares.map((share) => {
        const missed = mean(all[at].map((run) => missedAt(run, share)));
        return [100 * share, 100 * Math.max(missed, leastSpam)];
      }),
    })),
  );
}

function histogramOf({ name, runs, cutoffs }: Contender): Chart {
  const scores = ranked(runs.flat());
  const series = (['ham', 'spam'] as const).map((name) => ({ name, data: binned(scores[name], BINS) }));
  const legend = { top: 0, itemHeight: 10, itemWidth: 10, itemGap: 22 };
  const bars = scoreHistogram(series, cutoffs, { ham: COLOURS[0], spam: COLOURS[1] });
  return { title: `Scores of ${name}`, option: { legend, ...bars } };
}

function figuresRow({ name, runs }: Contender): string[] {
  const { caught, hamAsSpam, unsure, rankError, missedAt1, missedAt01 } = meanFigures(runs);
  const { spam, ham } = bandCounts(runs.flat());
  return [
    name,
    percent(caught),
    `${percent(hamAsSpam)} (${ham.Spam})`,
    `${percent(unsure)} (${ham.Unsure + spam.Unsure})`,
    percent(rankError, 3),
    percent(missedAt1),
    percent(missedAt01),
    String(spam.Ham),
  ];
}

export function comparison(contenders: Contender[]): Block[] {
  const head = [
    'scorer',
    'caught',
    'ham as Spam',
    'Unsure',
    '1-AUC',
    'missed at 1%',
    'missed at 0.1%',
    'spam as Ham',
  ];
  return [
    { table: [head, ...contenders.map(figuresRow)] },
    { charts: [rocChart(contenders), ...contenders.map(histogramOf)] },
  ];
}
