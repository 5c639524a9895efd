// Compares Postfix's settings with ours. It reads, and changes nothing.
import type { Finding } from './finding.ts';
import { EXPOSURE_RULES } from './rules/exposure.ts';
import { HEADER_RULES } from './rules/headers.ts';
import { OTHER_FILTER_RULES } from './rules/other-filters.ts';
import { RELEASE_RULES } from './rules/release.ts';
import { ROUTE_RULES, sharedReturn } from './rules/route.ts';
import type { Wiring } from './wiring.ts';

const RULES = [...ROUTE_RULES, ...RELEASE_RULES, ...EXPOSURE_RULES, ...HEADER_RULES, ...OTHER_FILTER_RULES];

export function inspect(wiring: Wiring): Finding[] {
  // If a scanner shares our return listener, the other rules' mends would make a mail loop.
  const shared = sharedReturn(wiring);
  const findings = shared.length > 0 ? shared : RULES.flatMap((rule) => rule(wiring) ?? []);
  // Several rules or listeners can find the same fault.
  return [...new Map(findings.map((finding) => [finding.detail, finding])).values()];
}
