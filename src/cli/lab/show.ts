// Shows an experiment's report: on the terminal, and as an HTML page where one is asked for.
import type { Section } from '../../lab/report/document.ts';
import { print, printTable, remark } from '../output.ts';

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
