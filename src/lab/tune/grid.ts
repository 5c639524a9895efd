// Greg Louis's grid of s and min_dev, and his compromise between corpora.
import type { FisherSettings } from '../../config/sections/scoring.ts';
import { mean } from '../metrics.ts';
import { type Term, twoWayAnova } from './anova.ts';
import { type ReducedMail, spamicities, sumsAt } from './leave-one-out.ts';
import { type Design, type Measure, measured } from './measure.ts';

/** From 4.64 down to 1e-8, three to a decade. */
export const S_VALUES = Array.from({ length: 27 }, (_, at) => Number((10 ** ((2 - at) / 3)).toPrecision(3)));
/** From 0.02 to 0.48. */
export const MIN_DEVS = Array.from({ length: 24 }, (_, at) => (at + 1) / 50);
/** Below this, a token that was seen once or twice, in one class only, can decide a verdict alone. */
export const LEAST_S = 0.01;
const BEST = 15;

export interface Point extends Measure {
  s: number;
  minDev: number;
  /** The mean error of this point and those around it. A single low point is usually luck. */
  nearby: number;
}

export interface Grid {
  /** By s, and within it by min_dev. */
  points: Point[];
  anova: Term[];
}

export function gridOf(mail: ReducedMail, base: FisherSettings, design: Design, onRow: () => void): Grid {
  const rows = S_VALUES.map((s) => {
    onRow();
    return sumsAt(mail, s, base.x, MIN_DEVS).map((sums, at) => ({
      s,
      minDev: MIN_DEVS[at],
      ...measured(spamicities(sums, base), design),
    }));
  });
  const errors = rows.map((row) => row.map((point) => point.runs));
  const points = rows.flatMap((cells, row) =>
    cells.map((point, column) => {
      const block = around(rows, row).flatMap((others) => around(others, column));
      return { ...point, nearby: mean(block.map(({ percent }) => percent)) };
    }),
  );
  return { points, anova: twoWayAnova(errors, 's', 'minDev') };
}

function around<T>(items: T[], at: number): T[] {
  return items.slice(Math.max(0, at - 1), at + 2);
}

function bestFirst(a: Point, b: Point): number {
  return a.nearby - b.nearby || a.percent - b.percent || a.rankError - b.rankError;
}

/** `cutoff` is the highest of the corpora's, which meets the target on each. The errors are their means. */
export interface Choice extends Pick<Point, 's' | 'minDev' | 'cutoff' | 'percent' | 'nearby'> {
  /** Its place among the points that may be recommended, in each corpus, from 1. */
  ranks: number[];
}

/** The points with the best worst rank; among equals, those on which the corpora differ least. */
export function bestOf(grids: Point[][]): Choice[] {
  const allowed = grids.map((points) => points.filter(({ s }) => s >= LEAST_S));
  const orders = allowed.map((points) => points.toSorted(bestFirst));
  const choices = allowed[0].map(({ s, minDev }, at) => {
    const points = allowed.map((own) => own[at]);
    return {
      s,
      minDev,
      cutoff: Math.max(...points.map(({ cutoff }) => cutoff)),
      percent: mean(points.map(({ percent }) => percent)),
      nearby: mean(points.map(({ nearby }) => nearby)),
      ranks: points.map((point, corpus) => orders[corpus].indexOf(point) + 1),
    };
  });
  const worst = ({ ranks }: Choice): number => Math.max(...ranks);
  const spread = (choice: Choice): number => worst(choice) - Math.min(...choice.ranks);
  return choices.sort((a, b) => worst(a) - worst(b) || spread(a) - spread(b)).slice(0, BEST);
}
