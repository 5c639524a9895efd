// The text form of a wordlist, as `bogoutil -d` writes it and `bogoutil -l` loads it: lines of a token,
// its spam count, its ham count and a date. Pure and linear. A bad line fails the whole dump, with
// a `UserError` that gives the line and the fix.
import { UserError } from '../errors.ts';
import { printable } from '../printable.ts';
import type { Counts } from '../scoring/scorer.ts';
import type { Row } from '../store/wordlist.ts';

export interface Dump {
  /** How many messages the counts stand for. */
  totals: Counts;
  /** One for each token, and at least one. */
  rows: Row[];
  /** How many lines were left out because our tokenizer could never produce their token. */
  unusable: number;
  /** How many were left out because their token was not UTF-8. */
  undecodable: number;
}

/** An import takes up to 250 bytes of heap for each, and Node may allow no more than 2 GB. */
const MAX_TOKENS = 7_000_000;
const MAX_TOKEN_BYTES = 200;
/** The most that `bogoutil -l` loads. It leaves room in our 32 bits for later training. */
const MAX_COUNT = 2 ** 31 - 1;
const MAX_LINE_CHARS = 2 ** 16;
const SHOWN_CHARS = 60;

const TOTALS = '.MSG_COUNT';
const REPLACEMENT = '\ufffd';
/** On its own, after any prefix, that character is a token in our exports. */
const REPLACEMENT_ALONE = /^(?:[a-z]+:)?\ufffd$/;
const BLANK = /^[ \t\r]*$/;
const LINE = /^[ \t]*([^ \t]+)[ \t]+(\d+)[ \t]+(\d+)([ \t]+\d+)?[ \t\r]*$/;
const DATE = /^(?:19|20)\d\d(?:0[1-9]|1[0-2])[0-3]\d$/;
const NOT_IN_A_TOKEN = /[\s\p{Cc}]/u;

const DUMP_AGAIN = 'make the dump with `bogoutil -d ~/.bogofilter/wordlist.db > wordlist.txt`';
export const PRUNE = 'drop its rarest tokens first, with `bogoutil -m wordlist.db -c 1`';

function* linesOf(text: string): Generator<string> {
  for (let start = 0; start < text.length; ) {
    const newline = text.indexOf('\n', start);
    const end = newline < 0 ? text.length : newline;
    yield text.slice(start, end);
    start = end + 1;
  }
}

/** Gives the row, or else what is wrong with the line. */
function rowOf(line: string): Row | string {
  const [, token, spam, ham, date] = (line.length <= MAX_LINE_CHARS && LINE.exec(line)) || [];
  if (!token) return 'is not a token, its spam count, its ham count and perhaps a date';
  if (!date && DATE.test(ham)) return 'has one count and a date, where a spam count and a ham count belong';
  return [token, Number(spam), Number(ham)];
}

function isUsable(token: string): boolean {
  return token !== '' && !NOT_IN_A_TOKEN.test(token) && Buffer.byteLength(token) <= MAX_TOKEN_BYTES;
}

/** `origin` names the dump in messages. Repeated tokens add up, as they do for `bogoutil -l`. */
export function parseDump(text: string, origin: string): Dump {
  if (text.slice(0, 32).includes('\0')) {
    throw new UserError(`${origin} is a database or another binary file, not a dump; ${DUMP_AGAIN}`);
  }
  const rows = new Map<string, Row>();
  let unusable = 0;
  let undecodable = 0;
  let number = 0;
  const badLine = (line: string, fault: string): UserError => {
    const shown = printable(line.slice(0, SHOWN_CHARS).trimEnd());
    return new UserError(
      `${origin}, line ${number}: "${shown}" ${fault}; correct the line, or ${DUMP_AGAIN}`,
    );
  };

  for (const line of linesOf(text)) {
    number++;
    if (line.length <= MAX_LINE_CHARS && BLANK.test(line)) continue;
    const row = rowOf(line);
    if (typeof row === 'string') throw badLine(line, row);
    const [token, spam, ham] = row;
    // The other dot rows are bogofilter's own metadata: .ENCODING, .ROBX and .WORDLIST_VERSION.
    if (token !== TOTALS && (token.startsWith('.') || spam + ham === 0)) continue;
    if (token.includes(REPLACEMENT) && !REPLACEMENT_ALONE.test(token)) {
      undecodable++;
      continue;
    }
    if (!isUsable(token)) {
      unusable++;
      continue;
    }
    const earlier = rows.get(token);
    const sum: Row = earlier ? [token, earlier[1] + spam, earlier[2] + ham] : row;
    if (Math.max(sum[1], sum[2]) > MAX_COUNT) throw badLine(line, `takes a count past ${MAX_COUNT}`);
    rows.set(token, sum);
    if (rows.size > MAX_TOKENS) {
      throw new UserError(`${origin} has more than ${MAX_TOKENS.toLocaleString('en')} tokens; ${PRUNE}`);
    }
  }

  const [, spam, ham] = rows.get(TOTALS) ?? [TOTALS, 0, 0];
  rows.delete(TOTALS);
  if (rows.size === 0) throw new UserError(`${origin} holds no tokens; ${DUMP_AGAIN}`);
  if (spam + ham === 0) {
    throw new UserError(
      `${origin} does not say how many messages it counts; add the line "${TOTALS} SPAM HAM" with those two numbers, or ${DUMP_AGAIN}`,
    );
  }
  return { totals: { spam, ham }, rows: [...rows.values()], unusable, undecodable };
}

/** The lines of a dump, each with its line end. We keep no date for a token, so all get `day`. */
export function* dumpLines(totals: Counts, rows: Iterable<Row>, day: Date): Generator<string> {
  const date = day.toISOString().slice(0, 10).replaceAll('-', '');
  const line = ([token, spam, ham]: Row): string => `${token} ${spam} ${ham} ${date}\n`;
  // The 2 stands for UTF-8.
  yield line(['.ENCODING', 2, 0]);
  yield line([TOTALS, totals.spam, totals.ham]);
  yield line(['.WORDLIST_VERSION', 20040500, 0]);
  for (const row of rows) yield line(row);
}
