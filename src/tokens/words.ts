// Splits text into words, in linear time. Boundaries follow bogofilter's for ASCII; scripts written
// without spaces give overlapping runs of characters.
import { FIRST, INNER, LAST, NUMERIC, roleOf, SIGN, SUSPECT, UNSPACED, undisguise } from './characters.ts';
import { stepHigh, stepLow } from './hash.ts';
import type { Kind, TokenSet } from './token-set.ts';

const SHORTEST = 3;
const LONGEST = 30;
const DOLLAR = 0x24;
const DOT = 0x2e;
/** Thai, Lao, Burmese and Khmer lie below this, and spell with letters; ideographs and kana lie above. */
const FIRST_IDEOGRAPH = 0x2e80;

function isDigit(unit: number): boolean {
  return unit >= 0x30 && unit <= 0x39;
}

export function addWords(set: TokenSet, kind: Kind, text: string): void {
  const start = set.write(text);
  addWordsIn(set, kind, start, set.end);
}

/**
 * The same for a span of the buffer. The unit at `end` must be one that ends a word. `suspect` is 0 for text
 * that is already undisguised.
 */
export function addWordsIn(set: TokenSet, kind: Kind, start: number, end: number, suspect = SUSPECT): void {
  // If the buffer grows meanwhile, the old array still holds this span.
  const { buffer } = set;
  let at = start;
  while (at < end) {
    let role = roleOf(buffer[at]);
    if (role & FIRST) {
      const first = at;
      let { low, high } = kind;
      let unit = buffer[at];
      let seen = 0;
      do {
        seen |= role;
        low = stepLow(low, unit);
        high = stepHigh(high, unit);
        unit = buffer[++at];
        role = roleOf(unit);
      } while (role & INNER);
      let last = at;
      while (!(roleOf(buffer[last - 1]) & LAST)) last--;
      if (seen & suspect) addSuspect(set, kind, first, last);
      else if (last - first < SHORTEST || last - first > LONGEST) continue;
      else if (last === at) set.addHashed(kind, first, last, low, high);
      else set.addSpan(kind, first, last);
    } else if (role & NUMERIC) at = addNumber(set, kind, at);
    else if (role & UNSPACED) at = addUnspaced(set, kind, at);
    else if (role & SIGN) set.addSpan(kind, at, ++at);
    else at++;
  }
}

/** Adds `$12.50` or `192.0.2.1`, passes over any other number, and returns where it ends. */
function addNumber(set: TokenSet, kind: Kind, first: number): number {
  const { buffer } = set;
  let at = first + 1;
  let dots = 0;
  for (; isDigit(buffer[at]) || (buffer[at] === DOT && isDigit(buffer[at + 1])); at++)
    if (buffer[at] === DOT) dots++;
  const wanted = buffer[first] === DOLLAR ? at > first + 1 : dots === 3;
  if (wanted && at - first <= LONGEST) set.addSpan(kind, first, at);
  return at;
}

/** Adds each pair of ideographs, or each three letters, of a run, and returns where it ends. */
function addUnspaced(set: TokenSet, kind: Kind, first: number): number {
  const { buffer } = set;
  let end = first + 1;
  while (roleOf(buffer[end]) & UNSPACED) end++;
  const width = Math.min(end - first, buffer[first] < FIRST_IDEOGRAPH ? 3 : 2);
  set.addRuns(kind, first, end, width);
  return end;
}

const BEYOND_FIRST_PLANE = /[\u{10000}-\u{10ffff}]/gu;

function addSuspect(set: TokenSet, kind: Kind, first: number, last: number): void {
  if (last - first > 8 * LONGEST) return;
  const plain = undisguise(set.read(first, last).replace(/\p{Cs}/gu, ' ')).replace(
    BEYOND_FIRST_PLANE,
    (sign) => {
      const start = set.write(sign);
      set.addSpan(kind, start, start + sign.length);
      return ' ';
    },
  );
  const start = set.write(plain);
  addWordsIn(set, kind, start, set.end, 0);
}
