// The overview's two charts. It is loaded only with that view, since the chart library is most of the page.
import {
  BarController,
  BarElement,
  CategoryScale,
  Chart,
  LinearScale,
  LogarithmicScale,
  type Plugin,
  Tooltip,
} from 'chart.js';
import type { Band, Cutoffs } from '../../scoring/scorer.ts';
import type { Overview } from '../overview.ts';
import { score } from './format.ts';

Chart.register(BarController, BarElement, CategoryScale, LinearScale, LogarithmicScale, Tooltip);
Chart.defaults.animation = false;
Chart.defaults.locale = 'en';
Chart.defaults.maintainAspectRatio = false;
Chart.defaults.interaction = { ...Chart.defaults.interaction, mode: 'index', intersect: false };

const BANDS: Band[] = ['Ham', 'Unsure', 'Spam'];

function colour(name: string): string {
  return getComputedStyle(document.body).getPropertyValue(`--${name.toLowerCase()}`);
}

function adoptTheme(): void {
  Chart.defaults.color = colour('faint');
  Chart.defaults.borderColor = colour('line');
  Chart.defaults.font.family = getComputedStyle(document.body).fontFamily;
}

/** By the local day, or by the hour for one day. Quiet periods get their place too. */
function periodsOf(hours: Overview['hours'], days: number): { name: string; bands: Record<Band, number> }[] {
  const isHourly = days === 1;
  return Array.from({ length: (isHourly ? 24 : days) + 1 }, (_, at) => {
    const startOf = (offset: number): number => {
      const date = new Date();
      if (isHourly) return date.setHours(date.getHours() - 24 + offset, 0, 0, 0);
      date.setDate(date.getDate() - days + offset);
      return date.setHours(0, 0, 0, 0);
    };
    const [start, end] = [startOf(at), startOf(at + 1)];
    const bands = { Ham: 0, Unsure: 0, Spam: 0 };
    for (const hour of hours.filter(({ time }) => time >= start && time < end)) {
      for (const band of BANDS) bands[band] += hour.bands[band];
    }
    const name = new Date(start).toLocaleString(
      undefined,
      isHourly ? { timeStyle: 'short' } : { month: 'short', day: 'numeric' },
    );
    return { name, bands };
  });
}

export function drawTraffic(
  canvas: HTMLCanvasElement,
  { hours }: Overview,
  days: number,
): { destroy(): void } {
  adoptTheme();
  const periods = periodsOf(hours, days);
  return new Chart(canvas, {
    type: 'bar',
    data: {
      labels: periods.map(({ name }) => name),
      datasets: BANDS.map((band) => ({
        label: band,
        data: periods.map(({ bands }) => bands[band]),
        backgroundColor: colour(`${band}-bar`),
      })),
    },
    options: {
      scales: {
        x: { stacked: true, grid: { display: false }, ticks: { maxRotation: 0, autoSkipPadding: 24 } },
        y: { stacked: true, border: { display: false }, ticks: { precision: 0, maxTicksLimit: 5 } },
      },
    },
  });
}

function cutoffLines(cutoffs: Cutoffs): Plugin<'bar'> {
  return {
    id: 'cutoffs',
    afterDraw({ ctx, scales: { x }, chartArea: { top, bottom, left, right } }): void {
      ctx.save();
      ctx.setLineDash([4, 3]);
      ctx.font = `600 12px ${Chart.defaults.font.family}`;
      for (const [side, text, lift] of [
        ['ham', `Ham up to ${score(cutoffs.ham)}`, 22],
        ['spam', `Spam from ${score(cutoffs.spam)}`, 6],
      ] as const) {
        const at = x.getPixelForValue(cutoffs[side]);
        ctx.strokeStyle = colour(side);
        ctx.fillStyle = colour(side);
        ctx.beginPath();
        ctx.moveTo(at, top - lift - 10);
        ctx.lineTo(at, bottom);
        ctx.stroke();
        const isLeft = at < (left + right) / 2;
        ctx.textAlign = isLeft ? 'left' : 'right';
        ctx.fillText(text, at + (isLeft ? 6 : -6), top - lift);
      }
      ctx.restore();
    },
  };
}

export function drawScores(canvas: HTMLCanvasElement, { histogram, status }: Overview): { destroy(): void } {
  adoptTheme();
  const { cutoffs } = status;
  const half = 0.5 / histogram.length;
  const data = histogram.map((y, step) => ({ x: (2 * step + 1) * half, y }));
  const bandAt = (x: number): Band => {
    if (x + half >= 1 || x >= cutoffs.spam) return 'Spam';
    return x - half <= 0 || x <= cutoffs.ham ? 'Ham' : 'Unsure';
  };
  return new Chart(canvas, {
    type: 'bar',
    data: {
      datasets: [
        { label: 'Messages', data, backgroundColor: data.map(({ x }) => colour(`${bandAt(x)}-bar`)) },
      ],
    },
    plugins: [cutoffLines(cutoffs)],
    options: {
      layout: { padding: { top: 36 } },
      plugins: {
        tooltip: {
          callbacks: {
            title: ([{ dataIndex }]) => [-half, half].map((by) => score(data[dataIndex].x + by)).join(' to '),
          },
        },
      },
      scales: {
        x: {
          type: 'linear',
          min: 0,
          max: 1,
          offset: false,
          grid: { display: false },
          ticks: { stepSize: 0.2 },
        },
        y: {
          // Nearly all mail lies at the two ends, which would flatten what lies between.
          type: 'logarithmic',
          min: 0.5,
          border: { display: false },
          afterBuildTicks(axis): void {
            axis.ticks = axis.ticks.filter(({ value }) => value >= 1 && Number.isInteger(Math.log10(value)));
          },
        },
      },
    },
  });
}
