// The `X-Bogosity` field: its value, how to read one, and how it replaces those that a message came with.
// Nothing else in a message changes. It takes any bytes and never throws.

import { type Example, fieldValue, type Reading } from '../message/example.ts';
import { isEnvelopeLine } from '../message/header.ts';
import type { Band } from '../scoring/scorer.ts';
import { VERSION } from '../version.ts';
import type { Verdict } from './task.ts';

export const VERDICT_FIELD = 'X-Bogosity';
const NAME = VERDICT_FIELD.toLowerCase();
const NAME_BYTES = Buffer.from(NAME);
const [NUL, TAB, LF, CR, SPACE, COLON] = Buffer.from('\0\t\n\r :');
const LINE_PREFIX = 80;

/** bogofilter wrote Yes and No before it had three bands. */
const BANDS = new Map<string, Band>([
  ['spam', 'Spam'],
  ['yes', 'Spam'],
  ['ham', 'Ham'],
  ['no', 'Ham'],
  ['unsure', 'Unsure'],
]);

/** People's rules match on `tests=bogofilter`. */
export function headerValue({ band, spamicity }: Verdict): string {
  return `${band}, tests=bogofilter, spamicity=${spamicity.toFixed(6)}, version=bogogate-${VERSION}`;
}

export function verdictLine(value: string): string {
  return `${VERDICT_FIELD}: ${value}`;
}

/** What the topmost field of a delivered message says, and whether we wrote it or bogofilter did. */
export function deliveredVerdict(example: Example): { band: Band | undefined; isOurs: boolean } {
  const value = fieldValue(example, NAME);
  return {
    band: BANDS.get(value.toLowerCase().split(/\W/, 1)[0]),
    isOurs: /\bversion=bogogate-/.test(value),
  };
}

/** For mail that has yet to be delivered, in which such a field can only be forged. */
export function withoutVerdictFields({ fingerprint, example }: Reading): Reading {
  return {
    fingerprint,
    example: { ...example, fields: example.fields.filter(([name]) => !isVerdictField(name)) },
  };
}

export function isVerdictField(name: string): boolean {
  return name.trim().toLowerCase() === NAME;
}

/** Postfix turns a bare CR into a space. */
function isSpace(byte: number): boolean {
  return byte === SPACE || byte === TAB || byte === CR;
}

type LineAction = 'keep' | 'drop' | 'body';

/**
 * Tells from its first bytes whether each line of a header stays. The header runs to the first empty line, as it does
 * for Dovecot and procmail. Postfix may end it sooner, at a line that is no field, but never later.
 */
class LineFilter {
  private inForgery = false;
  private matched = 0;
  private leadingCrs = 0;
  private afterFold = false;

  /** Takes the next byte of a line, and gives undefined while it needs more. */
  take(byte: number): LineAction | undefined {
    const action = this.matched === NAME.length ? this.afterName(byte) : this.beforeName(byte);
    if (action) {
      this.inForgery = action === 'drop';
      this.matched = 0;
      this.leadingCrs = 0;
      this.afterFold = false;
    }
    return action;
  }

  /** Whether the bytes so far end with a line break, so that the next may start a line of its own. */
  get isAfterFold(): boolean {
    return this.afterFold;
  }

  private beforeName(byte: number): LineAction | undefined {
    if (this.matched === 0) {
      if (byte === CR) {
        this.leadingCrs++;
        return undefined;
      }
      if (byte === LF) return this.leadingCrs <= 1 ? 'body' : 'keep';
      // RFC 5322 §2.2.3: a folded line is kept or dropped with its field.
      if (this.leadingCrs > 0 || isSpace(byte)) return this.inForgery ? 'drop' : 'keep';
    }
    const lowerCase = byte >= 0x41 && byte <= 0x5a ? byte + 0x20 : byte;
    if (lowerCase !== NAME_BYTES[this.matched]) return 'keep';
    this.matched++;
    return undefined;
  }

  private afterName(byte: number): LineAction | undefined {
    if (this.afterFold && byte !== SPACE && byte !== TAB) return 'keep';
    this.afterFold = byte === LF;
    if (byte === COLON) return 'drop';
    // To a program in C, a NUL ends the name.
    return isSpace(byte) || byte === LF || byte === NUL ? undefined : 'keep';
  }
}

function* withoutVerdicts(chunks: Iterable<Buffer>): Generator<Buffer> {
  const filter = new LineFilter();
  let action: LineAction | undefined;
  /** What earlier chunks had of the line that awaits its action. */
  let held: Buffer[] = [];
  for (const chunk of chunks) {
    let keptFrom = 0;
    let lineStart = 0;
    let at = 0;
    while (at < chunk.length && action !== 'body') {
      if (action) {
        const lineEnd = chunk.indexOf(LF, at);
        at = lineEnd < 0 ? chunk.length : lineEnd + 1;
        lineStart = at;
        if (action === 'drop') keptFrom = at;
        if (lineEnd >= 0) action = undefined;
        continue;
      }
      const afterFold = filter.isAfterFold;
      action = filter.take(chunk[at]);
      if (!action) {
        at++;
        continue;
      }
      if (action !== 'drop') yield* held;
      else if (lineStart > keptFrom) yield chunk.subarray(keptFrom, lineStart);
      held = [];
      if (afterFold) {
        // The name stood alone on its line, so this byte starts another, which needs its own action.
        action = undefined;
        lineStart = at;
      }
    }
    const keptTo = action ? chunk.length : lineStart;
    if (keptTo > keptFrom) yield chunk.subarray(keptFrom, keptTo);
    if (keptTo < chunk.length) held.push(chunk.subarray(keptTo));
  }
  yield* held;
}

/** The first bytes of a line that lies in several slices. */
function prefixOf(line: Buffer[]): string {
  let prefix = '';
  for (const slice of line.slice(0, LINE_PREFIX)) prefix += slice.toString('latin1', 0, LINE_PREFIX);
  return prefix;
}

function lineEndOf(line: Buffer[]): string {
  const last = line[line.length - 1];
  return (last.at(-2) ?? line.at(-2)?.at(-1)) === CR ? '\r\n' : '\n';
}

function verdictField(value: string, firstLine: string, lineEnd: string): Buffer {
  // A first line that starts with white space would otherwise continue our field.
  const gap = /^(?:[ \t]|\r(?!\n))/.test(firstLine) ? lineEnd : '';
  return Buffer.from(verdictLine(value) + lineEnd + gap);
}

function* withFieldOnTop(slices: Iterable<Buffer>, value: string): Generator<Buffer> {
  let added = false;
  let lineEnd = '\r\n';
  let line: Buffer[] = [];
  for (let slice of slices) {
    while (!added && slice.length > 0) {
      const length = slice.indexOf(LF) + 1;
      const own = length > 0 ? slice.subarray(0, length) : slice;
      if (length === 0) {
        line.push(own);
      } else {
        const whole = [...line, own];
        const prefix = prefixOf(whole);
        lineEnd = lineEndOf(whole);
        added = !isEnvelopeLine(prefix);
        if (added) yield verdictField(value, prefix, lineEnd);
        yield* added ? line : whole;
        line = [];
      }
      if (!added) slice = slice.subarray(own.length);
    }
    if (slice.length > 0) yield slice;
  }
  if (added) return;
  yield verdictField(value, prefixOf(line), lineEnd);
  yield* line;
}

/**
 * The message without the X-Bogosity fields that it came with and, unless the value is undefined, with
 * ours on top (after any `From ` line). It yields slices of the chunks, which must not be overwritten.
 */
export function withVerdict(chunks: Iterable<Buffer>, value: string | undefined): Generator<Buffer> {
  const cleaned = withoutVerdicts(chunks);
  return value === undefined ? cleaned : withFieldOnTop(cleaned, value);
}
