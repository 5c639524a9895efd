// SMTP replies, and the reading of them from a next hop. The reader throws on anything that is not a
// reply, since a conversation that is out of step cannot be trusted.

import { fromWire } from './wire-text.ts';

export interface Reply {
  code: number;
  /** The text of each line, without the code. */
  lines: string[];
}

const MAX_REPLY_BYTES = 64 * 1024;

export function reply(code: number, text: string): Reply {
  return { code, lines: [text] };
}

export function isPositive({ code }: Reply): boolean {
  return code < 300;
}

/** The reply on one line, for a log or a person. */
export function formatReply({ code, lines }: Reply): string {
  return [code, ...lines].join(' ').trimEnd();
}

/** The reply for the wire. A control character in its text could make one line pass for two. */
export function encodeReply({ code, lines }: Reply): string {
  let text = '';
  for (const [index, line] of lines.entries()) {
    text += `${code}${index < lines.length - 1 ? '-' : ' '}${line.replace(/\p{Cc}/gu, ' ')}\r\n`;
  }
  return text;
}

export class ReplyReader {
  #partial = '';
  #lines: string[] = [];
  #bytes = 0;

  /** Takes the next bytes, as Latin-1, and gives the replies that they complete. */
  read(text: string): Reply[] {
    const replies: Reply[] = [];
    for (let start = 0, end = 0; start < text.length; start = end) {
      end = text.indexOf('\n', start) + 1 || text.length;
      this.#bytes += end - start;
      if (this.#bytes > MAX_REPLY_BYTES) throw new Error('its reply is too long');
      this.#partial += text.slice(start, end);
      const complete = text[end - 1] === '\n' && this.#endLine();
      if (complete) replies.push(complete);
    }
    return replies;
  }

  #endLine(): Reply | undefined {
    const line = this.#partial.slice(0, this.#partial.endsWith('\r\n') ? -2 : -1);
    this.#partial = '';
    // RFC 5321 section 4.2: a hyphen follows the code on all lines but the last, whose text is optional.
    if (!/^[2-5]\d\d(?:[ -]|$)/.test(line)) {
      throw new Error(`it does not speak SMTP: ${JSON.stringify(line.slice(0, 80))}`);
    }
    this.#lines.push(fromWire(line.slice(4)));
    if (line[3] === '-') return undefined;
    const complete = { code: Number(line.slice(0, 3)), lines: this.#lines };
    this.#lines = [];
    this.#bytes = 0;
    return complete;
  }
}
