import type { Example, Part } from './example.ts';

/** The parts that a mail reader would offer as files. */
export function attachmentsOf(example: Example): Part[] {
  return example.parts.filter(({ name, type }) => name || !type.startsWith('text/'));
}
