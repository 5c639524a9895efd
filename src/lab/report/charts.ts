// Draws a report's chart as SVG, with Apache ECharts.
import { HeatmapChart, LineChart, ScatterChart } from 'echarts/charts';
import { LegendComponent, VisualMapContinuousComponent } from 'echarts/components';
import { type EChartsCoreOption, init, use } from 'echarts/core';
import { SVGRenderer } from 'echarts/renderers';
import { scoreHistogram, themeOf } from '../../charts.ts';
import type { Axis, Chart, HeatMap, Histogram, Lines } from './document.ts';

use([SVGRenderer, HeatmapChart, LineChart, ScatterChart, LegendComponent, VisualMapContinuousComponent]);

// Okabe and Ito's colours and the viridis scale, which colour-blind readers can tell apart.
const COLOURS = ['#0072b2', '#d55e00', '#009e73', '#cc79a7', '#e69f00', '#56b4e9'];
const SCALE = ['#fde725', '#5ec962', '#21918c', '#3b528b', '#440154'];
// Without a browser, ECharts lays text out by Arial's widths.
const THEME = themeOf('Arial, Helvetica, Liberation Sans, sans-serif', '#54555a', '#e8ebef');

function numeric({ name, isLog, min, max }: Axis): object {
  const axisLabel = {
    formatter: (value: number) => value.toLocaleString('en', { maximumSignificantDigits: 4 }),
  };
  return { name, type: isLog ? 'log' : 'value', min, max, scale: true, axisLabel };
}

function lines({ x, y, series }: Lines): EChartsCoreOption {
  return {
    legend: { top: 0, itemHeight: 3, itemWidth: 16, itemGap: 22, icon: 'rect' },
    xAxis: { ...numeric(x), minInterval: 1 },
    yAxis: numeric(y),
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

function histogram({ ham, spam, cutoffs }: Histogram): EChartsCoreOption {
  const series = Object.entries({ ham, spam }).map(([name, data]) => ({ name, data }));
  return {
    legend: { top: 0, itemHeight: 10, itemWidth: 10, itemGap: 22 },
    ...scoreHistogram(series, cutoffs, { ham: COLOURS[0], spam: COLOURS[1] }),
  };
}

function heatMap({ x, y, values, ceiling, marked }: HeatMap): EChartsCoreOption {
  const floor = Math.min(...values);
  const width = x.labels.length;
  const axis = { axisLine: { show: false }, axisLabel: { interval: (at: number) => at % 3 === 2 } };
  return {
    grid: { left: 64, right: 64, top: 8, bottom: 46 },
    xAxis: { ...axis, name: x.name, data: x.labels },
    yAxis: { ...axis, name: y.name, data: y.labels, inverse: true },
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
  const canvas = init(null, THEME, { renderer: 'svg', ssr: true, width: 520, height: 340 });
  canvas.setOption({
    color: COLOURS,
    grid: { left: 60, right: 18, top: 56, bottom: 46 },
    ...optionOf(chart),
  });
  const svg = canvas.renderToSVGString();
  canvas.dispose();
  return svg;
}
