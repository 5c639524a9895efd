// The ECharts options that the review page and the HTML reports share. The page draws them on a canvas
// (web/page/charts.ts), and a report as SVG (lab/report/charts.ts). Import only ECharts' types here, or it
// would go into the bundle that every command reads.
import type { BarSeriesOption } from 'echarts/charts';
import type { EChartsCoreOption } from 'echarts/core';
import type { Label } from './message/example.ts';
import type { Cutoffs } from './scoring/scorer.ts';

export function themeOf(fontFamily: string, textColour: string, lineColour: string): object {
  const axis = {
    nameLocation: 'middle',
    axisLabel: { color: textColour },
    splitLine: { lineStyle: { color: lineColour } },
  };
  const textStyle = { fontFamily, color: textColour };
  return { animation: false, textStyle, categoryAxis: axis, valueAxis: axis, logAxis: axis };
}

/** Each series counts messages in equal bins, from spamicity 0 to 1. A dashed line marks each cutoff. */
export function scoreHistogram(
  series: (BarSeriesOption & { data: number[] })[],
  cutoffs: Cutoffs,
  colours: Record<Label, string>,
): EChartsCoreOption {
  function cutoffLine(side: Label, text: string, lift: number): object {
    const color = colours[side];
    const align = cutoffs[side] < 0.5 ? 'left' : 'right';
    const label = { formatter: `${text} ${cutoffs[side].toFixed(2)}`, color, align, distance: lift };
    return { xAxis: Math.min(cutoffs[side], 1), lineStyle: { color }, label };
  }
  const lines = [cutoffLine('ham', 'Ham up to', 18), cutoffLine('spam', 'Spam from', 3)];
  const edge = (bin: number): string => (bin / series[0].data.length).toFixed(2);
  const tallest = Math.max(10, ...series.flatMap(({ data }) => data));
  return {
    xAxis: [
      { show: false, data: series[0].data.map((_, bin) => `${edge(bin)} to ${edge(bin + 1)}`) },
      { type: 'value', name: 'spamicity', min: 0, max: 1, position: 'bottom', axisPointer: { show: false } },
    ],
    // Nearly all mail scores near 0 or 1, so a linear axis would flatten the rest.
    yAxis: {
      type: 'log',
      name: 'messages',
      // From below 1, or a bin with one message would have no height.
      min: 0.5,
      startValue: 0.5,
      max: 10 ** Math.ceil(Math.log10(tallest)),
      axisLabel: { showMinLabel: false },
    },
    series: [
      ...series.map((bars) => ({ ...bars, type: 'bar', barGap: 0, data: bars.data.map((n) => n || null) })),
      { type: 'bar', xAxisIndex: 1, markLine: { symbol: 'none', silent: true, precision: 6, data: lines } },
    ],
  };
}
