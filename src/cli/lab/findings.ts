// Shows what an experiment found: on the terminal, and as an HTML page where one is asked for.
import type { Block, Section } from '../../lab/report/document.ts';
import { print, printTable, remark } from '../output.ts';

export const HTML_FLAG = ['--html <file>', 'also write a report with charts, as one HTML file'] as const;

function printBlock(block: Block): void {
  if ('text' in block) print(block.text);
  else if ('table' in block) printTable(block.table);
  else if ('code' in block) for (const line of block.code.split('\n')) print(`  ${line}`.trimEnd());
}

export function printSections(sections: Section[]): void {
  for (const { title, blocks } of sections) {
    print(title);
    print('-'.repeat(title.length));
    for (const block of blocks) printBlock(block);
    print();
  }
}

export async function writeReport(
  file: string | undefined,
  title: string,
  sections: Section[],
): Promise<void> {
  if (!file) return;
  (await import('../../lab/report/page.ts')).writePage(file, title, sections);
  remark(`the report is in ${file}`);
}
