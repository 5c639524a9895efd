// What an experiment found, as plain data. The terminal shows all of it but the charts, and the HTML
// page shows all of it. Every string is text, never markup.
import type { Cutoffs } from '../../scoring/scorer.ts';

export interface Axis {
  name: string;
  isLog?: boolean;
  min?: number;
  max?: number;
}

export interface Lines {
  kind: 'lines';
  x: Axis;
  y: Axis;
  series: { name: string; points: [x: number, y: number][] }[];
}

/** How many messages of each class fall in each of so many equal bins, from spamicity 0 to 1. */
export interface Histogram {
  kind: 'histogram';
  ham: number[];
  spam: number[];
  cutoffs: Cutoffs;
}

export interface HeatMap {
  kind: 'heat map';
  x: { name: string; labels: string[] };
  y: { name: string; labels: string[] };
  /** By row of `y`, and within it by `x`. */
  values: number[];
  /** Values above it share its colour, so that the good region keeps its detail. */
  ceiling: number;
  marked: [x: number, y: number][];
}

export type Chart = (Lines | Histogram | HeatMap) & { title: string };

export type Block = { text: string } | { code: string } | { table: string[][] } | { charts: Chart[] };

export interface Section {
  title: string;
  blocks: Block[];
}

export function percent(share: number, digits = 2): string {
  return Number.isNaN(share) ? '-' : `${(100 * share).toFixed(digits)}%`;
}
