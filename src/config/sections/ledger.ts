import type { InferOutput } from 'valibot';
import { section, setting, whole } from '../setting.ts';

export const ledger = section(
  {
    max_age_days: setting(whole(1), 730, 'A trained message expires this long after its last label.'),
    max_per_class: setting(whole(1), 100_000, 'The most spam to keep, and the most ham. The oldest expires.'),
    min_per_class: setting(whole(0), 2000, 'This many of the newest spam, and of ham, never expire by age.'),
  },
  'The ledger, which keeps the text of each trained message.',
);

export type LedgerSettings = InferOutput<typeof ledger>;
