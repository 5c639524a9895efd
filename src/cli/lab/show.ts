// Shows an experiment's progress, and its report: on the terminal, and as an HTML page where one is asked for.
import type { Section } from '../../lab/report/document.ts';
import { print, printTable, remark } from '../output.ts';
import { startProgress } from '../progress.ts';

export const HTML_FLAG = ['--html <file>', 'also write a report with charts, as one HTML file'] as const;

/** Runs work that calls `step` up to `total` times. */
export async function withProgress<T>(
  title: string,
  total: number,
  work: (step: () => void) => T,
): Promise<T> {
  const progress = await startProgress(title, total);
  let done = 0;
  const result = await work(() => progress.update(++done));
  progress.stop();
  return result;
}

export function printSections(sections: Section[]): void {
  for (const { title, blocks } of sections) {
    print(title);
    print('-'.repeat(title.length));
    for (const block of blocks) {
      if ('text' in block) print(block.text);
      else if ('table' in block) printTable(block.table);
      else if ('code' in block) for (const line of block.code.split('\n')) print(`  ${line}`.trimEnd());
    }
    print();
  }
}

export async function writeReport(file: string, title: string, sections: Section[]): Promise<void> {
  (await import('../../lab/report/html.ts')).writePage(file, title, sections);
  remark(`the report is in ${file}`);
}

export async function showReport(
  title: string,
  sections: Section[],
  flags: { json?: boolean; html?: string },
): Promise<void> {
  if (!flags.json) printSections(sections);
  if (flags.html) await writeReport(flags.html, title, sections);
}
