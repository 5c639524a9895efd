// Says what training a scorer lacks.
import type { Counts } from './scorer.ts';

/** Undefined once there are `least` messages of each class. */
export function missingTraining(known: Counts, least: number): string | undefined {
  const lacking = (['spam', 'ham'] as const).filter((label) => known[label] < least);
  if (lacking.length === 0) return undefined;
  const needs = lacking.map((label) => `${least - known[label]} more ${label}`).join(' and ');
  const flags = lacking.map((label) => `--${label} PATH`).join(' ');
  return `training needs ${needs} (it has ${known.spam} spam and ${known.ham} ham): run "bogogate train ${flags}"`;
}
