// What an experiment found. The terminal shows all of it but the charts, and the HTML
// page shows all of it. Every string is text, never markup.
import type { EChartsCoreOption } from 'echarts/core';

/** Okabe and Ito's, which colour-blind readers can tell apart. */
export const COLOURS = ['#0072b2', '#d55e00', '#009e73', '#cc79a7', '#e69f00', '#56b4e9'];

export interface Chart {
  title: string;
  option: EChartsCoreOption;
}

export type Block = { text: string } | { code: string } | { table: string[][] } | { charts: Chart[] };

export interface Section {
  title: string;
  blocks: Block[];
}

type Line = { name: string; points: [x: number, y: number][] };

interface Axis {
  name: string;
  type?: 'log';
  min?: number;
  max?: number;
}

export function lineChart(title: string, x: Axis, y: Axis, lines: Line[]): Chart {
  const formatter = (value: number): string => value.toLocaleString('en', { maximumSignificantDigits: 4 });
  const axis = { type: 'value', scale: true, axisLabel: { formatter } };
  const series = lines.map(({ name, points }, at) => ({
    type: 'line',
    name,
    data: points,
    // Curves may coincide, so those that lie on top let the others show through.
    lineStyle: { type: at < 3 ? 'solid' : 'dashed' },
    showSymbol: points.length < 16,
  }));
  const legend = { top: 0, itemHeight: 3, itemWidth: 16, itemGap: 22, icon: 'rect' };
  return {
    title,
    option: { legend, xAxis: { ...axis, ...x, minInterval: 1 }, yAxis: { ...axis, ...y }, series },
  };
}

export function percent(share: number, digits = 2): string {
  return Number.isNaN(share) ? '-' : `${(100 * share).toFixed(digits)}%`;
}
