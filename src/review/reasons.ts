// Why a message got its verdict, as `explain`, the page and the terminal say it.
import type { Classifier } from '../filter/classifier.ts';
import type { Task, Verdict } from '../filter/task.ts';
import { withSignals } from '../message/example.ts';
import { printable } from '../printable.ts';
import { MOST_REASONS, reasonsFromEvidence } from '../scoring/reasons.ts';
import type { Band } from '../scoring/scorer.ts';

/** They include the marks that set the direction of text. */
const INVISIBLE = /\p{Default_Ignorable_Code_Point}/gu;

/** The reasons that follow are for the `scored` band, so it is named where it differs. */
function overruling({ band, reason = '' }: Verdict, scored: Band): string {
  const subject = reason.startsWith('labelled') ? 'it was ' : reason.startsWith('our') ? 'it is ' : '';
  const byScore = scored === band ? '' : `; by its score alone it would be ${scored}`;
  return `It is ${band} because ${subject}${reason}${byScore}.`;
}

/** One to five printable sentences. Where a label or thin training decides, the first says so. */
export function reasonsOf(classifier: Classifier, task: Task): string[] {
  const { scorer, missing } = classifier;
  const example = withSignals(task.message.example, task.signals);
  const verdict = classifier.classify(task);
  const { band } = classifier.score(example);
  const own = missing
    ? []
    : (scorer.reasons?.(example) ?? reasonsFromEvidence(example, scorer.explain(example), band));
  return [...(verdict.reason ? [overruling(verdict, missing ? verdict.band : band)] : []), ...own]
    .slice(0, MOST_REASONS)
    .map((sentence) => printable(sentence.replace(INVISIBLE, '').replace(/\p{Cs}/gu, '\ufffd')));
}
