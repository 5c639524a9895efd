// Cuts a stream of bytes into messages. Every byte comes out, unchanged and in order, and the cuts do not
// depend on the chunks. A stream that does not start with a `From ` line is one message.

/** A run of a message's bytes. The first of a message holds its first kilobytes at least. */
export interface Piece {
  bytes: Buffer;
  /** On the last piece of a message: what follows it. */
  followedBy?: 'message' | 'end';
}

/** How much of a message's start is kept together, for its header to be checked. */
const HEAD = 16 * 1024;
/** How far ahead a Content-Length is checked. */
const MAX_CHECKED_LENGTH = 1024 * 1024;
const SEPARATOR_BYTES = 1024;
const LINE_START = Buffer.from('\nFrom ');

const MBOX_START = /^(?:\xef\xbb\xbf)?[\r\n]*From (?![ \t]*:)/;
// Not every writer quotes a body line that starts with "From ". So a separator has a date (RFC 4155 §2), or
// at most an address (Thunderbird may write nothing), and a header field follows it.
const DATE =
  /(?:[A-Z][a-z]{2},? +(?:[A-Z][a-z]{2} +\d\d?|\d\d? [A-Z][a-z]{2} \d{4}) +|\d{4}-\d\d-\d\d[ T])\d?\d:\d\d/;
const BARE_SENDER = /^(?:|-|MAILER-DAEMON|[^\s@]+@\S+)$/;
const BEFORE_FIELD = /^From ([^\n]*)\n(?:>From [^\n]*\n)?[!-9;-~]+[ \t]*:/;
const AFTER_BODY = /^[\r\n]{0,4}(?:From |$)/;

function isSeparator(text: string): boolean {
  const envelope = BEFORE_FIELD.exec(text)?.[1].trim();
  return envelope !== undefined && (DATE.test(envelope) || BARE_SENDER.test(envelope));
}

/** Where the message ends by its Content-Length, which mutt writes in place of quoting, or 0. */
function declaredEnd(head: string): number {
  const gap = /\n\r?\n/.exec(head);
  const length = gap && /\nContent-Length: *(\d+)/i.exec(head.slice(0, gap.index));
  return length ? gap.index + gap[0].length + Number(length[1]) : 0;
}

/**
 * Put together, the pieces are the chunks, which must not be overwritten. `From ` lines and their quoting stay
 * as they are. With `single`, the stream is one message whatever it holds.
 */
export async function* split(
  chunks: Iterable<Buffer> | AsyncIterable<Buffer>,
  single: boolean,
): AsyncGenerator<Piece> {
  const source = Symbol.asyncIterator in chunks ? chunks[Symbol.asyncIterator]() : chunks[Symbol.iterator]();
  /** What has been read, and has not gone out yet. */
  let bytes: Buffer = Buffer.alloc(0);
  let atEnd = false;
  /** Of the current message: its start, once a piece has gone out, and how many bytes have. */
  let message: { head?: Buffer; passed: number; declaredEnd?: number } = { passed: 0 };

  async function readTo(end: number): Promise<void> {
    const read = bytes.length > 0 ? [bytes] : [];
    for (let length = bytes.length; length < end && !atEnd; ) {
      const next = await source.next();
      if (next.done) atEnd = true;
      else {
        read.push(next.value);
        length += next.value.length;
      }
    }
    bytes = read.length === 1 ? read[0] : Buffer.concat(read);
  }

  async function startsMessage(line: number): Promise<boolean> {
    await readTo(line + SEPARATOR_BYTES);
    if (!isSeparator(bytes.toString('latin1', line, line + SEPARATOR_BYTES))) return false;
    const head = message.head ?? bytes.subarray(0, Math.min(line, HEAD));
    message.declaredEnd ??= declaredEnd(head.toString('latin1'));
    const end = message.declaredEnd - message.passed;
    if (end <= line || end > line + MAX_CHECKED_LENGTH) return true;
    // The length may be stale or the sender's own, so it counts only where a message does end there.
    await readTo(end + SEPARATOR_BYTES);
    return end > bytes.length || !AFTER_BODY.test(bytes.toString('latin1', end, end + 16));
  }

  try {
    await readTo(HEAD);
    const isMbox = !single && MBOX_START.test(bytes.toString('latin1', 0, 128));
    for (let from = Math.max(0, bytes.indexOf('From ')); ; ) {
      const line = isMbox ? bytes.indexOf(LINE_START, from) + 1 : 0;
      if (line === 0 && atEnd) break;
      // No message starts before this place.
      from = line || Math.max(from, bytes.length - LINE_START.length);
      if (line > 0 && (await startsMessage(line))) {
        yield { bytes: bytes.subarray(0, line), followedBy: 'message' };
        message = { passed: 0 };
      } else if (from >= HEAD) {
        yield { bytes: bytes.subarray(0, from) };
        message.head ??= bytes.subarray(0, HEAD);
        message.passed += from;
      } else {
        if (line === 0) await readTo(2 * HEAD);
        continue;
      }
      bytes = bytes.subarray(from);
      from = 0;
    }
    yield { bytes, followedBy: 'end' };
  } finally {
    await source.return?.();
  }
}
