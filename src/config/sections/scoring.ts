import type { InferOutput } from 'valibot';
import { between, oneOf, section, setting, unset } from '../setting.ts';

export const SCORERS = ['margin', 'fisher', 'central-limit-2', 'central-limit-3', 'evolved'] as const;

const fisher = section(
  {
    s: setting(between(1e-9, 1000), 0.0178, "The weight of `x` against a token's own counts, in messages."),
    x: setting(between(0.01, 0.99), 0.52, 'The spamicity of a token that was never seen.'),
    min_dev: setting(
      between(0, 0.5),
      0.375,
      'A token counts only if its spamicity is further than this from 0.5.',
    ),
    spam_esf: setting(between(1e-6, 1), 1, 'The effective size factor for evidence of spam.'),
    ham_esf: setting(between(1e-6, 1), 1, 'The effective size factor for evidence of ham.'),
    ham_cutoff: setting(between(0, 1), 0.45, 'With this scorer, Ham up to this spamicity.'),
    spam_cutoff: setting(between(0, 1), 0.99, 'With this scorer, Spam from this spamicity.'),
  },
  "The parameters of the scorer `fisher`. The defaults are bogofilter's.",
);

export const scoring = section(
  {
    scorer: setting(oneOf(SCORERS), 'margin', 'The scorer that gives verdicts.'),
    ham_cutoff: unset(between(0, 1), "Ham up to this spamicity, in place of the scorer's own cutoff."),
    spam_cutoff: unset(between(0, 1), "Spam from this spamicity, in place of the scorer's own cutoff."),
    ham_as_spam: setting(
      between(0.00001, 0.1),
      0.001,
      'The share of good mail that may be marked Spam. The cutoffs are chosen to meet it.',
    ),
    fisher,
  },
  'How mail is scored.',
);

export type ScoringSettings = InferOutput<typeof scoring> & {
  /** The rule that `evolve` saved. Only applied settings hold one. */
  rule?: unknown;
};
export type FisherSettings = ScoringSettings['fisher'];
