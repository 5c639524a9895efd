// The overview's two charts. They load only with that view, since ECharts is most of the page's size.
import { BarChart } from 'echarts/charts';
import { GridComponent, MarkLineComponent, TooltipComponent } from 'echarts/components';
import { type EChartsCoreOption, init, use } from 'echarts/core';
import { CanvasRenderer } from 'echarts/renderers';
import { scoreHistogram, themeOf } from '../../charts.ts';
import type { Band } from '../../scoring/scorer.ts';
import type { Answer } from '../api.ts';

use([CanvasRenderer, BarChart, GridComponent, MarkLineComponent, TooltipComponent]);

function colour(name: string): string {
  return getComputedStyle(document.body).getPropertyValue(`--${name.toLowerCase()}`);
}

/** Stacked bars for each local day, or for each hour of a single day. */
function traffic({ hours }: Answer<'/overview'>, days: number): EChartsCoreOption {
  const isHourly = days === 1;
  const format: Intl.DateTimeFormatOptions = isHourly
    ? { timeStyle: 'short' }
    : { month: 'short', day: 'numeric' };
  function startOf(period: number): number {
    const date = new Date();
    if (isHourly) return date.setHours(date.getHours() - 24 + period, 0, 0, 0);
    date.setDate(date.getDate() - days + period);
    return date.setHours(0, 0, 0, 0);
  }
  const periods = Array.from({ length: (isHourly ? 24 : days) + 1 }, (_, at) => {
    const [start, end] = [startOf(at), startOf(at + 1)];
    return { start, hours: hours.filter(({ time }) => time >= start && time < end) };
  });
  return {
    xAxis: { data: periods.map(({ start }) => new Date(start).toLocaleString(undefined, format)) },
    yAxis: { minInterval: 1, splitNumber: 4 },
    series: (['Ham', 'Unsure', 'Spam'] as const).map((band) => ({
      type: 'bar',
      stack: 'all',
      name: band,
      color: colour(`${band}-bar`),
      data: periods.map((period) => period.hours.reduce((sum, { bands }) => sum + bands[band], 0)),
    })),
  };
}

function scores({ histogram: data, status: { cutoffs } }: Answer<'/overview'>): EChartsCoreOption {
  function bandOf(bin: number): Band {
    const middle = (bin + 0.5) / data.length;
    if (bin === data.length - 1 || middle >= cutoffs.spam) return 'Spam';
    return bin === 0 || middle <= cutoffs.ham ? 'Ham' : 'Unsure';
  }
  const color = data.map((_, bin) => colour(`${bandOf(bin)}-bar`));
  const lineColours = { ham: colour('ham'), spam: colour('spam') };
  return scoreHistogram([{ name: 'Messages', data, color, colorBy: 'data' }], cutoffs, lineColours);
}

const CHARTS = { traffic, scores };

export type ChartName = keyof typeof CHARTS;

/** Draws in `box`, and follows its size. Returns a function that removes the chart. */
export function draw(
  box: HTMLElement,
  name: ChartName,
  figures: Answer<'/overview'>,
  days: number,
): () => void {
  // ECharts empties its element through innerHTML, which the page's Trusted Types policy forbids.
  Object.defineProperty(box, 'innerHTML', { set: () => box.replaceChildren(), configurable: true });
  const chart = init(box, themeOf(getComputedStyle(box).fontFamily, colour('faint'), colour('line')));
  chart.setOption({
    grid: { left: 0, right: 8, top: 34, bottom: 4 },
    // Rich text is drawn on the canvas, so it needs no markup and no inline style.
    tooltip: { trigger: 'axis', axisPointer: { type: 'shadow' }, renderMode: 'richText', confine: true },
    ...CHARTS[name](figures, days),
  });
  const resizing = new ResizeObserver(() => chart.resize());
  resizing.observe(box);
  return () => {
    resizing.disconnect();
    chart.dispose();
  };
}
