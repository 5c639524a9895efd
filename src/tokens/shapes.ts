// The shape of a text: each word becomes one letter for its kind, and punctuation and spacing stay.
// `Dear Sir, WIN $500!` is `C_C,_A_$9!`.
import type { Kind, TokenSet } from './token-set.ts';

const LOWER = 1;
const UPPER = 2;
const DIGIT = 4;
const WIDE = 8;

const [LOWER_WORD, UPPER_WORD, CAPITALISED, NUMBER, MIXED, WIDE_RUN, SPACE, NEW_LINE] = Array.from(
  'aAC9xu_¶',
  (letter) => letter.charCodeAt(0),
);

const CLASSES = Uint8Array.from({ length: 0x80 }, (_, unit) => {
  const character = String.fromCharCode(unit);
  if (/[a-z]/.test(character)) return LOWER;
  if (/[A-Z]/.test(character)) return UPPER;
  return /\d/.test(character) ? DIGIT : 0;
});

function classOf(unit: number): number {
  return unit < 0x80 ? CLASSES[unit] : WIDE;
}

/** `first` is the class of a word's first character, and `rest` those of the others. */
function wordShape(first: number, rest: number): number {
  const all = first | rest;
  if (all === LOWER) return LOWER_WORD;
  if (all === UPPER) return UPPER_WORD;
  if (all === DIGIT) return NUMBER;
  if (all & WIDE) return WIDE_RUN;
  return first === UPPER && rest === LOWER ? CAPITALISED : MIXED;
}

/** Overwrites the text that starts there with its shape, and returns where that ends. */
function reshape({ buffer }: TokenSet, start: number, end: number): number {
  let written = start;
  for (let at = start; at < end; ) {
    const unit = buffer[at++];
    const first = classOf(unit);
    if (first !== 0) {
      let rest = 0;
      for (let next = classOf(buffer[at]); next !== 0; next = classOf(buffer[++at])) rest |= next;
      buffer[written++] = wordShape(first, rest);
    } else if (unit === 0x0a) buffer[written++] = NEW_LINE;
    else buffer[written++] = unit <= 0x20 || unit === 0x7f ? SPACE : unit;
  }
  return written;
}

/** Adds the first `width` characters of the text's shape as one token. */
export function addShape(set: TokenSet, kind: Kind, text: string, width: number): void {
  const start = set.write(text);
  set.addSpan(kind, start, Math.min(start + width, reshape(set, start, start + text.length)));
}

/** Adds every run of `width` characters in the text's shape. */
export function addShapeRuns(set: TokenSet, kind: Kind, text: string, width: number): void {
  const start = set.write(text);
  set.addRuns(kind, start, reshape(set, start, start + text.length), width);
}
