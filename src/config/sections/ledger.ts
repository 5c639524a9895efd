import type { InferOutput } from 'valibot';
import { section, setting, whole } from '../setting.ts';

export const ledger = section(
  {
    max_age_days: setting(whole(1), 730, 'An example expires this long after it was last labelled.'),
    max_per_class: setting(whole(1), 100_000, 'How many examples of each class are kept; the oldest expire.'),
    min_per_class: setting(whole(0), 2000, 'The newest of each class, up to this many, never expire by age.'),
  },
  'The ledger, which keeps the text of each trained message.',
);

export type LedgerSettings = InferOutput<typeof ledger>;
