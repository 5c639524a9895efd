// What `tune` reports: the paper's tables and surfaces, and the settings to use.
import { stringify } from 'smol-toml';
import type { Chart, Section } from '../report/document.ts';
import type { Term } from './anova.ts';
import { type Choice, LEAST_S, MIN_DEVS, S_VALUES } from './grid.ts';
import type { CorpusGrid, Tuning } from './tuning.ts';

/** R's bound, below which a p-value is rounding. */
const LEAST_P = 2.2e-16;
/** Viridis, which colour-blind readers can follow. */
const SCALE = ['#fde725', '#5ec962', '#21918c', '#3b528b', '#440154'];

function shownS(s: number): string {
  return s < 0.001 ? s.toExponential() : String(s);
}

function anovaRow({ source, df, sumSq, meanSq, f, p }: Term): string[] {
  const chance = p === undefined ? '' : p < LEAST_P ? `< ${LEAST_P}` : p.toPrecision(3);
  return [source, String(df), sumSq.toFixed(2), meanSq.toFixed(4), f?.toFixed(2) ?? '', chance];
}

/** A heat map. Values above `ceiling` share its colour, so that the good region keeps its detail. */
function surface(title: string, values: number[], ceiling: number, best: Choice[]): Chart {
  const floor = Math.min(...values);
  const width = MIN_DEVS.length;
  const axis = { axisLine: { show: false }, axisLabel: { interval: (at: number) => at % 3 === 2 } };
  const option = {
    grid: { left: 64, right: 64, top: 8, bottom: 46 },
    xAxis: { ...axis, name: 'min_dev', data: MIN_DEVS.map((minDev) => minDev.toFixed(2)) },
    yAxis: { ...axis, name: 's', data: S_VALUES.map(shownS), inverse: true },
    visualMap: {
      seriesIndex: 0,
      min: floor,
      max: Math.max(ceiling, floor + 0.01),
      text: [`${ceiling < Math.max(...values) ? '≥ ' : ''}${ceiling.toFixed(2)}`, floor.toFixed(2)],
      inRange: { color: SCALE },
      right: 0,
      top: 'middle',
      itemWidth: 12,
      itemHeight: 200,
    },
    series: [
      {
        type: 'heatmap',
        data: values.map((value, at) => [at % width, Math.floor(at / width), Math.min(value, ceiling)]),
      },
      {
        type: 'scatter',
        data: best.map(({ s, minDev }) => [MIN_DEVS.indexOf(minDev), S_VALUES.indexOf(s)]),
        symbolSize: 6,
        color: '#fff',
        itemStyle: { borderColor: '#000', opacity: 1 },
      },
    ],
  };
  return { title, option };
}

function gridSection({ name, size, target, points, anova }: CorpusGrid, best: Choice[]): Section {
  const errors = points.map(({ percent }) => percent);
  const cutoffs = points.map(({ cutoff }) => cutoff);
  const ceiling = Float64Array.from(errors).sort()[Math.floor(errors.length * 0.8)];
  const charts = [
    surface('Percent error; dots mark the best points', errors, ceiling, best),
    surface('Cutoff', cutoffs, Math.max(...cutoffs), best),
  ];
  return {
    title: `The grid on ${name}`,
    blocks: [
      { text: `${size.spam} spam and ${size.ham} ham; each cutoff flags at most ${target} of the ham.` },
      { text: 'Analysis of variance of the percent error:' },
      { table: [['', 'Df', 'Sum Sq', 'Mean Sq', 'F value', 'Pr(>F)'], ...anova.map(anovaRow)] },
      { charts },
    ],
  };
}

function bestSection({ best, corpora }: Tuning): Section {
  const isCompromise = corpora.length > 1;
  const head = ['s', 'min_dev', 'cutoff', 'error, %', 'nearby, %'];
  const rows = best.map(({ s, minDev, cutoff, percent, nearby, ranks }) => [
    shownS(s),
    minDev.toFixed(2),
    cutoff.toFixed(6),
    percent.toFixed(3),
    nearby.toFixed(3),
    ...(isCompromise ? [ranks.join(', '), String(Math.max(...ranks))] : []),
  ]);
  const order = isCompromise
    ? 'their worst rank among the corpora'
    : 'the mean error of each and its neighbours';
  return {
    title: `The ${best.length} best points`,
    blocks: [
      { text: `Ranked by ${order}. An s below ${LEAST_S} is never recommended.` },
      { table: [isCompromise ? [...head, 'ranks', 'worst rank'] : head, ...rows] },
    ],
  };
}

export function tuneSections(tuning: Tuning): Section[] {
  const { best, corpora, recommended, percent } = tuning;
  const advice = {
    title: 'Recommended settings',
    blocks: [
      { text: `After refining x and the effective size factors, the error is ${percent.toFixed(3)}%.` },
      { code: stringify({ scoring: { scorer: 'fisher', fisher: recommended } }).trim() },
    ],
  };
  return [...corpora.map((corpus) => gridSection(corpus, best)), bestSection(tuning), advice];
}
