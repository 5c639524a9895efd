// Mail reduced to what Fisher's method reads of it, so that it can be scored under hundreds of settings
// without being tokenized again. Each message is scored on the counts of all the others, without its own.
import type { FisherSettings } from '../../config/sections/scoring.ts';
import { combine } from '../../scoring/fisher.ts';
import type { Counts, Wordlist } from '../../scoring/scorer.ts';
import { tokenSpamicity } from '../../scoring/token-spamicity.ts';
import { tokenize } from '../../tokens/tokenize.ts';
import type { Sample } from '../corpus.ts';
import type { Ranked } from '../metrics.ts';

/** Tokens with the same counts have the same spamicity under any settings, so it is worked out once. */
interface Kind {
  counts: Counts;
  totals: Counts;
}

export interface ReducedMail {
  kinds: Kind[];
  /** For each message, spam first, the kind of each of its tokens. */
  messages: Int32Array[];
  spamCount: number;
}

/** For each message: how many tokens count, and their sums of ln f and of ln(1 − f). */
export type Sums = Record<'kept' | 'lnF' | 'lnNotF', Float64Array> & { spamCount: number };

/** The wordlist must count the samples. */
export function reducedMail(samples: Sample[], wordlist: Wordlist): ReducedMail {
  const kinds: Kind[] = [];
  const groups = new Map<string, Map<number, number>>();
  const [spam, ham] = ['spam', 'ham'].map((label) => samples.filter((one) => one.label === label));
  const messages = [...spam, ...ham].map(({ example, label, repeats = 1 }) => {
    const lessOwn = (counts: Counts): Counts => ({ ...counts, [label]: counts[label] - repeats });
    const totals = lessOwn(wordlist.totals);
    const known = groups.get(label + repeats) ?? new Map<number, number>();
    groups.set(label + repeats, known);
    const tokens = tokenize(example);
    return new Int32Array(tokens.length).map((_, at) => {
      const counts = wordlist.counts(tokens, at);
      const key = counts.spam * 2 ** 26 + counts.ham;
      if (!known.has(key)) known.set(key, kinds.push({ counts: lessOwn(counts), totals }) - 1);
      return known.get(key) as number;
    });
  });
  return { kinds, messages, spamCount: spam.length };
}

/** The sums for each of `minDevs`, which must rise, from one pass over the tokens. */
export function sumsAt(
  { kinds, messages, spamCount }: ReducedMail,
  s: number,
  x: number,
  minDevs: number[],
): Sums[] {
  const f = Float64Array.from(kinds, ({ counts, totals }) => tokenSpamicity(counts, totals, s, x));
  const lnF = f.map((value) => Math.log(value));
  const lnNotF = f.map((value) => Math.log1p(-value));
  // A token goes to the sums of the highest min_dev that keeps it, and those are then added to the lower ones.
  const highest = Int32Array.from(f, (value) => minDevs.findLastIndex((dev) => Math.abs(value - 0.5) > dev));
  const column = (): Float64Array => new Float64Array(messages.length);
  const all = minDevs.map(() => ({ kept: column(), lnF: column(), lnNotF: column(), spamCount }));
  for (const [message, tokens] of messages.entries()) {
    for (let at = 0; at < tokens.length; at++) {
      const kind = tokens[at];
      if (highest[kind] < 0) continue;
      const sums = all[highest[kind]];
      sums.kept[message]++;
      sums.lnF[message] += lnF[kind];
      sums.lnNotF[message] += lnNotF[kind];
    }
    for (let level = all.length - 1; level > 0; level--) {
      all[level - 1].kept[message] += all[level].kept[message];
      all[level - 1].lnF[message] += all[level].lnF[message];
      all[level - 1].lnNotF[message] += all[level].lnNotF[message];
    }
  }
  return all;
}

/** Each class's scores, in the order of its messages. */
export function spamicities({ kept, lnF, lnNotF, spamCount }: Sums, settings: FisherSettings): Ranked {
  const scores = kept.map((count, message) => combine(count, lnF[message], lnNotF[message], settings));
  return { spam: scores.subarray(0, spamCount), ham: scores.subarray(spamCount) };
}
