// Draws a chart as SVG, with Apache ECharts.
import { BarChart, HeatmapChart, LineChart, ScatterChart } from 'echarts/charts';
import {
  GridComponent,
  LegendComponent,
  MarkAreaComponent,
  VisualMapContinuousComponent,
} from 'echarts/components';
import { type EChartsCoreOption, init, use } from 'echarts/core';
import { SVGRenderer } from 'echarts/renderers';
import type { Axis, Chart, HeatMap, Histogram, Lines } from './document.ts';

use([SVGRenderer, BarChart, HeatmapChart, LineChart, ScatterChart]);
use([GridComponent, LegendComponent, MarkAreaComponent, VisualMapContinuousComponent]);

// Okabe and Ito's colours and the viridis scale, which colour-blind readers can tell apart.
const COLOURS = ['#0072b2', '#d55e00', '#009e73', '#cc79a7', '#e69f00', '#56b4e9'];
const SCALE = ['#fde725', '#5ec962', '#21918c', '#3b528b', '#440154'];
const SIZE = { width: 520, height: 340 };

function titled(name: string, nameGap: number): object {
  return { name, nameGap, nameLocation: 'middle', splitLine: { lineStyle: { color: '#e8ebef' } } };
}

function numeric({ name, isLog, min, max }: Axis, nameGap: number): object {
  const axisLabel = {
    formatter: (value: number) => value.toLocaleString('en', { maximumSignificantDigits: 4 }),
  };
  return { ...titled(name, nameGap), type: isLog ? 'log' : 'value', min, max, scale: true, axisLabel };
}

function lines({ x, y, series }: Lines): EChartsCoreOption {
  return {
    legend: { top: 0, itemHeight: 3, itemWidth: 16, itemGap: 22, icon: 'rect' },
    xAxis: { ...numeric(x, 28), minInterval: 1 },
    yAxis: numeric(y, 40),
    series: series.map(({ name, points }, at) => ({
      type: 'line',
      name,
      data: points,
      // Curves may coincide, so those that lie on top let the others show through.
      lineStyle: { type: at < 3 ? 'solid' : 'dashed' },
      showSymbol: points.length < 16,
    })),
  };
}

function band(name: string, from: number, to: number, color: string): object[] {
  return [{ name: to - from > 0.09 ? name : '', xAxis: from, itemStyle: { color } }, { xAxis: to }];
}

function histogram({ ham, spam, cutoffs }: Histogram): EChartsCoreOption {
  const bars = (name: string, counts: number[]): object => ({
    type: 'bar',
    name,
    barGap: 0,
    barCategoryGap: '15%',
    data: counts.map((count) => count || null),
  });
  const bands = [
    band('Ham', 0, cutoffs.ham, '#0072b218'),
    band('Unsure', cutoffs.ham, Math.min(cutoffs.spam, 1), '#f0c41922'),
    band('Spam', Math.min(cutoffs.spam, 1), 1, '#d55e0020'),
  ];
  const tallest = Math.max(...ham, ...spam, 10);
  return {
    legend: { top: 0, itemHeight: 10, itemWidth: 10, itemGap: 22, data: ['ham', 'spam'] },
    xAxis: [
      { type: 'category', show: false, data: [...ham.keys()] },
      { ...numeric({ name: 'spamicity', min: 0, max: 1 }, 28), position: 'bottom' },
    ],
    // From below 1, or a bin with one message would have no height.
    yAxis: {
      ...numeric({ name: 'messages', isLog: true, min: 0.5, max: 10 ** Math.ceil(Math.log10(tallest)) }, 44),
      startValue: 0.5,
      axisLabel: { showMinLabel: false },
    },
    series: [
      bars('ham', ham),
      bars('spam', spam),
      { type: 'line', xAxisIndex: 1, data: [], markArea: { label: { color: '#57606a' }, data: bands } },
    ],
  };
}

function heatMap({ x, y, values, ceiling, marked }: HeatMap): EChartsCoreOption {
  const floor = Math.min(...values);
  const width = x.labels.length;
  const axis = {
    type: 'category',
    axisLine: { show: false },
    axisLabel: { interval: (at: number) => at % 3 === 2 },
  };
  return {
    grid: { left: 64, right: 64, top: 8, bottom: 46 },
    xAxis: { ...titled(x.name, 28), ...axis, data: x.labels },
    yAxis: { ...titled(y.name, 48), ...axis, data: y.labels, inverse: true },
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
        data: marked,
        symbolSize: 6,
        color: '#fff',
        itemStyle: { borderColor: '#000', opacity: 1 },
      },
    ],
  };
}

function optionOf(chart: Chart): EChartsCoreOption {
  if (chart.kind === 'lines') return lines(chart);
  return chart.kind === 'histogram' ? histogram(chart) : heatMap(chart);
}

export function svgOf(chart: Chart): string {
  const canvas = init(null, null, { renderer: 'svg', ssr: true, ...SIZE });
  canvas.setOption({
    animation: false,
    color: COLOURS,
    // Without a browser, ECharts lays text out by Arial's widths.
    textStyle: { fontFamily: 'Arial, Helvetica, Liberation Sans, sans-serif' },
    grid: { left: 60, right: 18, top: 50, bottom: 46 },
    ...optionOf(chart),
  });
  const svg = canvas.renderToSVGString();
  canvas.dispose();
  return svg;
}
