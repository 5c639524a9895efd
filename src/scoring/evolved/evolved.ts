// Scores by the share of an evolved rule's programs that call a message spam. The rule is the one that
// `bogogate evolve` saved; without one, each fit evolves its own from the training.
import type { Example } from '../../message/example.ts';
import { tokenize } from '../../tokens/tokenize.ts';
import { cutoffsFrom } from '../cutoffs.ts';
import { missingTraining } from '../missing.ts';
import { type Cutoffs, type Evidence, type Method, type Scorer, strongestFirst } from '../scorer.ts';
import { featureNames, featuresOf, textOf } from './features.ts';
import { isRule, type Rule, votesOn } from './rule.ts';
import { EFFORT_FOR_VOTERS, LEAST_MAIL, ruleFrom } from './search.ts';

/** A fit's own rule, or why it could make none. */
interface Model {
  rule?: Rule;
  missing?: string;
}

function unready(missing: string): Scorer {
  return { cutoffs: { ham: 0, spam: 1 }, missing, score: () => 0.5, explain: () => [], tokensOf: tokenize };
}

/**
 * The usual cutoffs, kept within the range of votes. Votes come in coarse steps, so Spam also needs more
 * of them than the held-out ham got, but for the share that is allowed. That may be more than there are.
 */
function cutoffsOf({ programs, heldOut }: Rule, hamAsSpam: number): Cutoffs {
  const [spam, ham] = [heldOut.spam, heldOut.ham].map((counts) =>
    counts.flatMap((count, votes) => new Array<number>(count).fill(votes / programs.length)),
  );
  const cutoffs = cutoffsFrom(spam, ham, hamAsSpam);
  const aboveHam = ham[ham.length - 1 - Math.floor(ham.length * hamAsSpam)] + 0.5 / programs.length;
  return {
    ham: Math.max(cutoffs.ham, 0),
    spam: Math.max(Math.min(cutoffs.spam, 1), aboveHam),
  };
}

function voting(rule: Rule, hamAsSpam: number): Scorer {
  const { words, programs } = rule;
  return {
    cutoffs: cutoffsOf(rule, hamAsSpam),
    missing: undefined,
    tokensOf: tokenize,
    score: (example) => votesOn(featuresOf(textOf(example), words), programs) / programs.length,
    /** Each feature weighs as much as the vote share would fall if it were zero. */
    explain(example: Example): Evidence[] {
      const features = featuresOf(textOf(example), words);
      const votes = votesOn(features, programs);
      const evidence = featureNames(words).map((token, at) => ({
        token,
        weight: (votes - votesOn(features.with(at, 0), programs)) / programs.length,
      }));
      return strongestFirst(evidence.filter(({ weight }) => weight !== 0));
    },
  };
}

export const evolved: Method = {
  fit(training, settings): Uint8Array {
    const model: Model = { missing: missingTraining(training.size, LEAST_MAIL) };
    if (!model.missing && !settings.rule) model.rule = ruleFrom(training.examples(), EFFORT_FOR_VOTERS).rule;
    return Buffer.from(JSON.stringify(model));
  },

  load(bytes, _wordlist, settings): Scorer {
    const model: Model = bytes ? JSON.parse(Buffer.from(bytes).toString()) : {};
    const rule = settings.rule ?? model.rule;
    if (!rule) return unready(model.missing ?? 'there is no evolved rule yet: run "bogogate evolve"');
    if (!isRule(rule)) return unready('the saved rule cannot be read: run "bogogate rollback"');
    return voting(rule, settings.ham_as_spam);
  },
};
