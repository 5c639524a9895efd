// The framing of a message after DATA (RFC 5321 section 4.5.2), both ways. Pure, linear, and the same
// however the bytes are split. Nothing here fails.
//
// A bare LF becomes CRLF on the way in already, so the filter and the next hop see the same lines, and
// agree on where the header ends. A bare CR stays: real mail has it.

const END = '\r\n.\r\n';

/** The start of a line end, or of the final dot, that the next bytes may complete. */
const UNDECIDED = /(?:\r?\n(?:\.\r?)?|\r)$/;

/** The text with CRLF for each bare LF, and with what `forDot` gives for each dot that follows an LF. */
function mendLines(text: string, forDot: (text: string, at: number) => string): string {
  const withDots = text.replace(/\n\./g, (_, lf) => `\n${forDot(text, lf + 1)}`);
  return withDots.replace(/(?<!\r)\n/g, '\r\n');
}

/** Some clients stuff after a bare LF and some do not, so there only a doubled dot counts as stuffed. */
function unstuffed(text: string, dot: number): string {
  const next = text[dot + 1] ?? '\n';
  const isStuffed = text[dot - 2] === '\r' ? next !== '\n' : next === '.';
  return isStuffed ? '' : '.';
}

export class DotReader {
  // The line end of DATA itself stands before the first line, and is cut from the first output.
  #held = '\r\n';
  #atStart = true;

  /** Gives the next bytes of the message, and after the final dot also `rest`, the bytes beyond it. */
  read(chunk: Buffer): { content: Buffer; rest?: Buffer } {
    const text = this.#held + chunk.toString('latin1');
    // RFC 5321 section 4.1.1.4: only CRLF.CRLF ends the message.
    const end = text.indexOf(END);
    if (end !== -1) {
      const rest = chunk.subarray(end + END.length - this.#held.length);
      return { content: this.#unstuff(text.slice(0, end + 2)), rest };
    }
    this.#held = UNDECIDED.exec(text.slice(1 - END.length))?.[0] ?? '';
    return { content: this.#unstuff(text.slice(0, text.length - this.#held.length)) };
  }

  #unstuff(text: string): Buffer {
    const lines = mendLines(text, unstuffed);
    const start = this.#atStart ? 2 : 0;
    if (lines !== '') this.#atStart = false;
    return Buffer.from(lines.slice(start), 'latin1');
  }
}

export class DotWriter {
  /** The line end or the character that was written last. */
  #last = '\r\n';

  /** Gives the next bytes for the wire, as Latin-1. */
  write(chunk: Buffer): string {
    const text = this.#last + chunk.toString('latin1');
    // Held mail may have bare LFs. Left alone, a next hop could read one message as two.
    const lines = mendLines(text, () => '..').slice(this.#last.length);
    this.#last = text.endsWith('\n') ? '\r\n' : text.slice(-1);
    return lines;
  }

  end(): string {
    return this.#last === '\r\n' ? '.\r\n' : END;
  }
}
