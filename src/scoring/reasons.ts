// What the reasons of all scorers share: which ones to give, and which words to quote.
import { type Example, fieldValue } from '../message/example.ts';
import { readable } from '../message/readable.ts';
import type { Band, Evidence } from './scorer.ts';

export const MOST_REASONS = 5;
const QUOTED_WORDS = 4;
/** Shorter words are mostly articles and the like. */
const WORD = /[\p{L}\p{M}]{4,}(?:['\u2019-][\p{L}\p{M}]+)*/gu;
const ADDRESS = /[@=]|:\/\/|\w\.\w/;
/** In these scripts, a token is a run of two or three characters. */
const UNSPACED = /^[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u9fff]+$/;

export interface Reason {
  says: string;
  /** Above zero towards spam, below towards ham. */
  weight: number;
  /** It is a likeness to other mail, which a reader cannot check in the message. */
  isLikeness?: boolean;
}

function classOf(weight: number): string {
  return weight > 0 ? 'spam' : 'good mail';
}

/** `aspects` are such as "its header". */
export function likeness(aspects: string[], weight: number): Reason {
  const listed = [aspects.slice(0, -1).join(', '), aspects.at(-1)].filter(Boolean).join(' and ');
  return { says: `It resembles earlier ${classOf(weight)} in ${listed}.`, weight, isLikeness: true };
}

/** Finds a word where a reader would, in the subject or the text and outside addresses, and gives it as written. */
function wordFinder(example: Example): (word: string) => string | undefined {
  const shown = `${fieldValue(example, 'subject')} ${readable(example).text}`;
  const words = shown.split(/\s+/).flatMap((run) => (ADDRESS.test(run) ? [] : (run.match(WORD) ?? [])));
  const [exact, byLowerCase] = [new Set(words), new Map(words.map((word) => [word.toLowerCase(), word]))];
  return (word) =>
    exact.has(word) || (UNSPACED.test(word) && shown.includes(word)) ? word : byLowerCase.get(word);
}

/** Quotes the strongest of the `words` that push the way of `weight`, and that a reader can find. */
export function wording(example: Example, words: Evidence[], weight: number): Reason {
  const find = wordFinder(example);
  const found = words
    .filter((word) => word.weight * weight > 0)
    .sort((a, b) => Math.abs(b.weight) - Math.abs(a.weight))
    .flatMap(({ token }) => find(token) ?? []);
  const quoted = [...new Map(found.map((word) => [word.toLowerCase(), `"${word}"`])).values()];
  const list = quoted.length > 0 ? `: ${quoted.slice(0, QUOTED_WORDS).join(', ')}` : '';
  return { says: `It has wording like that of earlier ${classOf(weight)}${list}.`, weight, isLikeness: true };
}

/** What a reader can check comes first. */
function inReadingOrder(reasons: Reason[]): Reason[] {
  return [...reasons.filter((one) => !one.isLikeness), ...reasons.filter((one) => one.isLikeness)];
}

/** Both sides get their say, and each sentence tells its side. */
function forAndAgainst(spam: Reason[], ham: Reason[], lead?: string): string[] {
  const [any] = [...spam, ...ham];
  if (!any) return [lead ?? 'Nothing in it points clearly to spam or to good mail.'];
  if (spam.length === 0 || ham.length === 0)
    lead ??= `Its signs of ${classOf(any.weight)} are too weak for a verdict.`;
  const room = MOST_REASONS - (lead ? 1 : 0);
  const forSpam = spam.slice(0, room - Math.min(ham.length, 2));
  const sentences = [forSpam, ham.slice(0, room - forSpam.length)]
    .flatMap(inReadingOrder)
    .map(({ says, weight }) => `Sign of ${classOf(weight)}: ${says[0].toLowerCase()}${says.slice(1)}`);
  return lead ? [lead, ...sentences] : sentences;
}

/** One to five sentences: for Spam and Ham those for that band. `whyUnsure` leads an Unsure's. */
export function sentencesFor(band: Band, reasons: Reason[], whyUnsure?: string): string[] {
  const [spam, ham] = [1, -1].map((sign) =>
    reasons.filter(({ weight }) => sign * weight > 0).sort((a, b) => sign * (b.weight - a.weight)),
  );
  if (band === 'Unsure') return forAndAgainst(spam, ham, whyUnsure);
  const [own, sign] = band === 'Spam' ? [spam, 1] : [ham, -1];
  if (own.length === 0) return [`No one thing stands out, but as a whole it scores like ${classOf(sign)}.`];
  return inReadingOrder(own.slice(0, MOST_REASONS)).map(({ says }) => says);
}

export function totalOf(terms: { weight: number }[]): number {
  return terms.reduce((sum, { weight }) => sum + weight, 0);
}

/** For a scorer that has no reasons of its own: the words on each side, and what the other terms add up to. */
export function reasonsFromEvidence(example: Example, evidence: Evidence[], band: Band): string[] {
  const words = evidence
    .map(({ token, weight }) => ({ token: token.replace(/^(subj:|word_freq_)/, ''), weight }))
    .filter(({ token }) => !/[:_]/.test(token));
  const sides = [1, -1].map((sign) => totalOf(words.filter(({ weight }) => sign * weight > 0)));
  const weightOf = (prefix: RegExp): number => totalOf(evidence.filter(({ token }) => prefix.test(token)));
  return sentencesFor(band, [
    ...sides.map((weight) => wording(example, words, weight)),
    likeness(['its header'], weightOf(/^(from|to|head|rcvd|mime):/)),
    likeness(['its use of punctuation and capitals'], weightOf(/^(char_freq|capital_run)_/)),
  ]);
}
