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

export class MboxSplitter {
  private chunks: Buffer[] = [];
  private length = 0;
  /** Nothing can be decided with fewer bytes than this. */
  private needed = HEAD;
  private isMbox: boolean | undefined;
  /** The start of the current message, once a piece of it has gone out, and how many bytes have. */
  private head: Buffer | undefined;
  private passed = 0;
  private declaredEnd: number | undefined;

  /** With `single`, the stream is one message whatever it holds. */
  constructor(single = false) {
    if (single) this.isMbox = false;
  }

  /** The chunk must not be overwritten. */
  write(chunk: Buffer): Piece[] {
    this.chunks.push(chunk);
    this.length += chunk.length;
    return this.length < this.needed ? [] : this.cut(false);
  }

  end(): Piece[] {
    return this.cut(true);
  }

  private cut(atEnd: boolean): Piece[] {
    let bytes = this.chunks.length === 1 ? this.chunks[0] : Buffer.concat(this.chunks);
    this.isMbox ??= MBOX_START.test(bytes.toString('latin1', 0, 128));
    const pieces: Piece[] = [];
    this.needed = 2 * HEAD;
    let from = this.head ? 0 : Math.max(0, bytes.indexOf('From '));
    let decided = bytes.length - SEPARATOR_BYTES;
    while (this.isMbox) {
      const line = bytes.indexOf(LINE_START, from) + 1;
      if (line === 0) break;
      const separates = this.separates(bytes, line, atEnd);
      if (separates === undefined) {
        decided = line - 1;
        break;
      }
      from = line;
      if (!separates) continue;
      pieces.push({ bytes: bytes.subarray(0, line), followedBy: 'message' });
      bytes = bytes.subarray(line);
      decided -= line;
      from = 0;
      this.head = undefined;
      this.passed = 0;
      this.declaredEnd = undefined;
    }
    if (atEnd) return [...pieces, { bytes, followedBy: 'end' }];
    if (decided >= HEAD) {
      pieces.push({ bytes: bytes.subarray(0, decided) });
      this.head ??= bytes.subarray(0, HEAD);
      this.passed += decided;
      this.needed -= decided;
      bytes = bytes.subarray(decided);
    }
    this.chunks = [bytes];
    this.length = bytes.length;
    return pieces;
  }

  /** Whether the `From ` line starts a message, or undefined until more bytes have come. */
  private separates(bytes: Buffer, line: number, atEnd: boolean): boolean | undefined {
    const isShortOf = (end: number): boolean => {
      if (atEnd || end <= bytes.length) return false;
      this.needed = end;
      return true;
    };
    if (isShortOf(line + SEPARATOR_BYTES)) return undefined;
    if (!isSeparator(bytes.toString('latin1', line, line + SEPARATOR_BYTES))) return false;
    const head = this.head ?? bytes.subarray(0, Math.min(line, HEAD));
    this.declaredEnd ??= declaredEnd(head.toString('latin1'));
    const end = this.declaredEnd - this.passed;
    if (end <= line || end > line + MAX_CHECKED_LENGTH) return true;
    // The length may be stale or the sender's own, so it counts only where a message does end there.
    if (isShortOf(end + SEPARATOR_BYTES)) return undefined;
    return end > bytes.length || !AFTER_BODY.test(bytes.toString('latin1', end, end + 16));
  }
}

/** Put together, the pieces are the chunks. `From ` lines and their quoting stay as they are. */
export async function* split(
  chunks: Iterable<Buffer> | AsyncIterable<Buffer>,
  single: boolean,
): AsyncGenerator<Piece> {
  const splitter = new MboxSplitter(single);
  for await (const chunk of chunks) yield* splitter.write(chunk);
  yield* splitter.end();
}
