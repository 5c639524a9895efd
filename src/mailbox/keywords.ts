// The IMAP keywords that a mail client's Junk and Not Junk buttons set (RFC 9051 §2.3.2), and where Dovecot
// keeps them on disk.
import { closeSync, constants, openSync, readSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { codeOf } from '../errors.ts';
import { type Example, fieldValue } from '../message/example.ts';

/**
 * `passed` is "not junk" from Thunderbird or Apple Mail. Their own filters set it on all mail that they let
 * through, so by itself it is nobody's decision.
 */
export type JunkKeyword = 'junk' | 'notjunk' | 'passed' | undefined;

/** The flags in a Maildir file's name. Copies made on Windows have another character for the colon. */
export const MAILDIR_FLAGS = /[:;!]2,([A-Za-z]*)$/;

/** Far more than 26 keywords take. */
const MAX_TABLE_BYTES = 8192;

export function junkKeyword(keywords: Iterable<string>): JunkKeyword {
  const set = new Set(Array.from(keywords, (keyword) => keyword.toLowerCase()));
  // A client that knows only the standard keywords leaves another's `Junk` in place.
  if (set.has('$junk') || (set.has('junk') && !set.has('$notjunk'))) return 'junk';
  if (set.has('nonjunk') || set.has('notjunk')) return 'passed';
  return set.has('$notjunk') ? 'notjunk' : undefined;
}

/** From X-Keywords, where an mbox holds them. A sender can write this field too. */
export function keywordInHeader(example: Example): JunkKeyword {
  return junkKeyword(fieldValue(example, 'x-keywords').split(/[\s,]+/));
}

function tableOf(maildir: string): string {
  const bytes = Buffer.allocUnsafe(MAX_TABLE_BYTES);
  let file: number | undefined;
  try {
    // Its owner could put a link or a FIFO in its place.
    const flags = constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK;
    file = openSync(join(maildir, 'dovecot-keywords'), flags);
    return bytes.toString('latin1', 0, readSync(file, bytes));
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return '';
    throw error;
  } finally {
    if (file !== undefined) closeSync(file);
  }
}

/**
 * Gives the keyword for the flags of a Maildir's files. The letters a to z stand for the keywords that its
 * `dovecot-keywords` numbers from 0. That file is read at the first such letter, which throws if it cannot be.
 */
export function maildirKeywords(maildir: string): (flags: string) => JunkKeyword {
  let rows: [letter: string, keyword: string][] | undefined;
  return (flags) => {
    if (!/[a-z]/.test(flags)) return undefined;
    rows ??= Array.from(tableOf(maildir).matchAll(/^(1?\d|2[0-5]) (\S+)/gm), ([, number, keyword]) => [
      String.fromCharCode(97 + Number(number)),
      keyword,
    ]);
    return junkKeyword(rows.filter(([letter]) => flags.includes(letter)).map(([, keyword]) => keyword));
  };
}

/** From the file's name in a Maildir, and otherwise from the message's header. */
export function keywordOfFile(path: string, example: Example): JunkKeyword {
  const flags = MAILDIR_FLAGS.exec(basename(path))?.[1];
  return flags === undefined ? keywordInHeader(example) : maildirKeywords(join(dirname(path), '..'))(flags);
}
