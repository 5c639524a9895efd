// How `check` and `status` print a fault.
import { type Finding, warning } from '../check/finding.ts';
import type { Health } from '../training/health.ts';
import { print } from './output.ts';

export function modelFindings({ warnings }: Health): Finding[] {
  return warnings.map(({ title, detail, command }) => warning(title, detail, command));
}

export function printFinding({ severity, title, detail, mend }: Finding): void {
  print(`${severity}: ${title}`);
  print(`  ${detail}`);
  for (const line of mend) print(`    ${line}`);
}
