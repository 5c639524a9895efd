// Draws a report's chart as SVG, with Apache ECharts.
import { BarChart, HeatmapChart, LineChart, ScatterChart } from 'echarts/charts';
import {
  GridComponent,
  LegendComponent,
  MarkLineComponent,
  VisualMapContinuousComponent,
} from 'echarts/components';
import { init, use } from 'echarts/core';
import { SVGRenderer } from 'echarts/renderers';
import { themeOf } from '../../charts.ts';
import { type Chart, COLOURS } from './document.ts';

use([SVGRenderer, BarChart, HeatmapChart, LineChart, ScatterChart]);
use([GridComponent, LegendComponent, MarkLineComponent, VisualMapContinuousComponent]);

// Without a browser, ECharts lays text out by Arial's widths.
const THEME = themeOf('Arial, Helvetica, Liberation Sans, sans-serif', '#54555a', '#e8ebef');

export function svgOf({ option }: Chart): string {
  const canvas = init(null, THEME, { renderer: 'svg', ssr: true, width: 520, height: 340 });
  canvas.setOption({ color: COLOURS, grid: { left: 60, right: 18, top: 56, bottom: 46 }, ...option });
  const svg = canvas.renderToSVGString();
  canvas.dispose();
  return svg;
}
