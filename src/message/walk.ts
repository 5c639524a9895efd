// The MIME walk: one pass over a message with LF line ends, which hands each leaf to `Parts`. It holds
// one window of the message at a time, and takes any input: what has no structure is plain text.
import { decodeValue } from './charset.ts';
import { type Content, contentOf } from './content.ts';
import { Header, isEnvelopeLine } from './header.ts';
import { lineEndNormaliser, type Sink } from './line-ends.ts';
import { Multiparts } from './multiparts.ts';
import type { Parts } from './parts.ts';
import { transferDecoder } from './transfer-encoding.ts';

const WINDOW = 32 * 1024;
/** No decision about a line looks further than this beyond its start. */
const LOOKAHEAD = 4096;
const MAX_LINE = 1000;
/** An encoded attached message is decoded and walked anew, so each level costs another pass. */
const MAX_ENCODED_DEPTH = 3;

// RFC 5322 §3.6.8, and §4.5 for the space before the colon.
const FIELD_NAME = /[!-9;-~]{1,998}[ \t]{0,998}:/y;
const CONTENT_FIELD = /content-(?:type|transfer-encoding|disposition)[ \t]{0,64}:/iy;
/** Lines that are no fields, and later, within the same paragraph, a field that describes the body. */
const LATER_CONTENT_FIELD = /(?:(?!--)[^\n]{1,200}\n){1,8}content-(?:type|transfer-encoding) ?:/iy;
const ATTACHED_MESSAGE = /^message\/(?:rfc822|global|news)$/;

const DISCARD: Sink = { write() {}, end() {} };

function matchesAt(pattern: RegExp, text: string, at: number): boolean {
  pattern.lastIndex = at;
  return pattern.test(text);
}

export class Walk implements Sink {
  readonly outermostHeader = new Header();
  /** What the outermost header declares, once it has ended. */
  charset = '';
  private readonly parts: Parts;
  private readonly onBody: ((bytes: string) => void) | undefined;
  private readonly encodedDepth: number;
  private readonly multiparts = new Multiparts();
  private pending = '';
  private atLineStart = true;
  /** The header being read, or undefined in a body. */
  private header: Header | undefined = this.outermostHeader;
  private defaultType = 'text/plain';
  /** The part that encloses the message whose header is being read. */
  private attached: Content | undefined;
  private body = DISCARD;
  /** In a multipart that has had no part yet: how its own text is read if it never has one. */
  private preamble: Content | undefined;

  /** `onBody` is given every byte that follows the outermost header. */
  constructor(parts: Parts, onBody?: (bytes: string) => void, encodedDepth = 0) {
    this.parts = parts;
    this.onBody = onBody;
    this.encodedDepth = encodedDepth;
  }

  write(bytes: string): void {
    this.pending += bytes;
    if (this.pending.length > WINDOW) this.advance(this.pending.length - LOOKAHEAD);
  }

  end(): void {
    this.advance(this.pending.length);
    this.endPart();
  }

  /** Reads the pending bytes up to the limit, or to the end of a delimiter or field name that crosses it. */
  private advance(limit: number): void {
    const text = this.pending;
    let at = 0;
    while (this.header === this.outermostHeader && at < limit)
      at = this.readHeaderLine(this.header, text, at, limit);
    const bodyStart = at;
    while (at < limit) {
      at = this.header ? this.readHeaderLine(this.header, text, at, limit) : this.readBody(text, at, limit);
    }
    if (at > bodyStart) this.onBody?.(text.slice(bodyStart, at));
    if (at > 0) this.atLineStart = text[at - 1] === '\n';
    this.pending = text.slice(at);
  }

  private startsLine(text: string, at: number): boolean {
    return at === 0 ? this.atLineStart : text[at - 1] === '\n';
  }

  private readHeaderLine(header: Header, text: string, start: number, limit: number): number {
    let at = start;
    const first = text[at];
    const continues = !this.startsLine(text, at) || (!header.isEmpty && (first === ' ' || first === '\t'));
    if (!continues) {
      if (first === '\n') {
        this.endHeader(header);
        return at + 1;
      }
      const afterDelimiter = first === '-' ? this.readDelimiter(text, at, at) : -1;
      if (afterDelimiter >= 0) return afterDelimiter;
      if (matchesAt(FIELD_NAME, text, at)) {
        at = FIELD_NAME.lastIndex;
        header.startField(text.slice(start, at - 1).trimEnd());
      } else if (this.skipsStrayLine(header, text, at)) {
        header.endField();
      } else {
        this.endHeader(header);
        return at;
      }
    }
    const lineEnd = text.indexOf('\n', at);
    header.addToField(text.slice(at, lineEnd < 0 ? Math.max(at, limit) : lineEnd));
    return lineEnd < 0 ? Math.max(at, limit) : lineEnd + 1;
  }

  /**
   * Whether a header goes on past a line that is no field. Postfix ends the outermost header at such a line, and
   * so do we. It leaves the headers of parts alone, where mail clients read on to the empty line.
   */
  private skipsStrayLine(header: Header, text: string, at: number): boolean {
    const isOutermost = header === this.outermostHeader;
    if (header.isEmpty && (isOutermost || this.attached) && isEnvelopeLine(text, at)) return true;
    return !isOutermost && matchesAt(LATER_CONTENT_FIELD, text, at);
  }

  private endHeader(header: Header): void {
    header.endField();
    const content = contentOf(header, this.defaultType);
    if (header === this.outermostHeader) this.charset = content.charset;
    if (this.attached) {
      const summary = ['from', 'subject'].map((name) => decodeValue(header.raw(name), content.charset));
      this.parts.add(this.attached, summary.join('\n').trim());
    }
    this.header = undefined;
    this.attached = undefined;
    this.defaultType = 'text/plain';
    this.startBody(content);
  }

  private startBody(content: Content): void {
    const { type } = content;
    if (type.startsWith('multipart/')) {
      this.multiparts.open(content);
      this.preamble = { ...content, type: 'text/plain' };
      this.body = this.parts.textSink(this.preamble);
    } else if (ATTACHED_MESSAGE.test(type) && this.encodedDepth < MAX_ENCODED_DEPTH) {
      this.startAttachedMessage(content);
    } else if (type.startsWith('text/') || type.startsWith('message/')) {
      this.body = transferDecoder(content.encoding, this.parts.textSink(content));
    } else {
      this.parts.add(content, '');
    }
  }

  private startAttachedMessage(content: Content): void {
    // RFC 2046 §5.2.1 forbids these encodings here, but mailers use them and RFC 6532 §3.7 allows them.
    if (content.encoding === 'base64' || content.encoding === 'quoted-printable') {
      const inner = new Walk(this.parts, undefined, this.encodedDepth + 1);
      inner.attached = content;
      this.body = transferDecoder(content.encoding, lineEndNormaliser(inner));
    } else {
      this.attached = content;
      this.header = new Header();
    }
  }

  private readBody(text: string, start: number, limit: number): number {
    if (this.multiparts.isOpen) {
      let line =
        this.startsLine(text, start) && text.startsWith('--', start) ? start : nextDashes(text, start);
      for (; line < limit; line = nextDashes(text, line)) {
        const afterDelimiter = this.readDelimiter(text, start, line);
        if (afterDelimiter >= 0) return afterDelimiter;
      }
    }
    this.body.write(text.slice(start, limit));
    return limit;
  }

  /** If the line is a delimiter, ends the part, whose unread bytes begin at `start`, and gives the next line. Else -1. */
  private readDelimiter(text: string, start: number, line: number): number {
    if (text[line + 1] !== '-') return -1;
    let lineEnd = text.indexOf('\n', line);
    if (lineEnd < 0) lineEnd = text.length;
    if (lineEnd - line > MAX_LINE) return -1;
    const next = Math.min(lineEnd + 1, text.length);
    // RFC 2046 §5.1.1: white space may follow the boundary.
    const boundary = text.slice(line + 2, lineEnd).trimEnd();
    const delimiter =
      this.multiparts.find(boundary) ??
      (matchesAt(CONTENT_FIELD, text, next) ? this.multiparts.guess(boundary) : undefined);
    if (!delimiter) return -1;

    // Mail clients hide the preamble of a sound multipart, and the epilogue.
    const preamble = this.preamble;
    if (preamble && delimiter.kind === 'next' && this.multiparts.isInnermost(delimiter)) this.body = DISCARD;
    if (line > start) this.body.write(text.slice(start, line));
    this.endPart();
    this.multiparts.pass(delimiter);
    if (delimiter.kind !== 'last') {
      this.header = new Header();
      this.defaultType = delimiter.multipart.defaultType;
    } else if (preamble) {
      this.body = this.parts.textSink(preamble);
    }
    return next;
  }

  private endPart(): void {
    // A part that has neither header nor body leaves no trace.
    if (this.header?.isEmpty && this.header !== this.outermostHeader && !this.attached)
      this.header = undefined;
    while (this.header) this.endHeader(this.header);
    this.body.end();
    this.body = DISCARD;
    this.preamble = undefined;
  }
}

/** The start of the next line that begins with two dashes, or Infinity. */
function nextDashes(text: string, from: number): number {
  const lineEnd = text.indexOf('\n--', from);
  return lineEnd < 0 ? Number.POSITIVE_INFINITY : lineEnd + 1;
}
