// Results go to standard output and remarks to standard error. Control characters from mail are replaced.
import type { SingleBar } from 'cli-progress';
import { printable, printableJson } from '../printable.ts';

const CLEAR_LINE = '\r\x1b[2K';
/** The progress bar, while one is shown. */
let bar: SingleBar | undefined;

export function print(line = ''): void {
  process.stdout.write(`${printable(line)}\n`);
}

export function jsonLine(value: unknown): string {
  return `${printableJson(JSON.stringify(value))}\n`;
}

export function printJson(value: unknown): void {
  process.stdout.write(jsonLine(value));
}

export function remark(line: string): void {
  process.stderr.write(`${bar ? CLEAR_LINE : ''}bogogate: ${printable(line)}\n`);
}

/** Runs `work` with a progress bar on a terminal. Each `step` advances it, by one unless told how far it is. */
export async function withProgress<T>(
  title: string,
  total: number,
  work: (step: (done?: number, note?: string) => void) => T,
  isWanted = true,
): Promise<T> {
  if (isWanted && process.stderr.isTTY) {
    const { default: cliProgress } = await import('cli-progress');
    bar = new cliProgress.SingleBar(
      { format: `${title} {bar} {percentage}%  {note}`, barsize: 30, clearOnComplete: true, linewrap: true },
      cliProgress.Presets.shades_classic,
    );
    bar.start(total, 0, { note: '' });
  }
  let steps = 0;
  try {
    return await work((done = ++steps, note = '') => bar?.update(done, { note: printable(note) }));
  } finally {
    bar?.stop();
    bar = undefined;
  }
}

/** Rows in columns, each as wide as its widest cell. */
export function printTable(rows: string[][]): void {
  const widths: number[] = [];
  for (const row of rows) {
    for (const [column, cell] of row.entries()) widths[column] = Math.max(widths[column] ?? 0, cell.length);
  }
  for (const row of rows) {
    const cells = row.map((cell, column) => cell.padEnd(widths[column]));
    print(cells.join('  ').trimEnd());
  }
}

export function shortened(text: string, width: number): string {
  return text.length <= width ? text : `${text.slice(0, width - 1)}…`;
}

/** Local time, to the minute. */
export function shownTime(time: number): string {
  const local = time - new Date(time).getTimezoneOffset() * 60_000;
  return new Date(local).toISOString().slice(0, 16).replace('T', ' ');
}

export function shownBytes(bytes: number): string {
  return `${(bytes / 1e6).toFixed(1)} MB`;
}
