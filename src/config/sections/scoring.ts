import type { InferOutput } from 'valibot';
import { between, oneOf, section, setting, unset } from '../setting.ts';

export const SCORERS = ['fisher'] as const;

export const scoring = section(
  {
    scorer: setting(oneOf(SCORERS), 'fisher', 'The scorer that gives verdicts.'),
    ham_cutoff: unset(between(0, 1), "Ham up to this spamicity, in place of the scorer's own cutoff."),
    spam_cutoff: unset(between(0, 1), "Spam from this spamicity, in place of the scorer's own cutoff."),
  },
  'How mail is scored.',
);

export type ScoringSettings = InferOutput<typeof scoring>;
