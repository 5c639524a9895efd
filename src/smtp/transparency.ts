// The framing of a message after DATA (RFC 5321 section 4.5.2), both ways. Pure, linear, and the same
// however the bytes are split. Nothing here fails.
//
// A bare LF becomes CRLF on the way in already, so the filter and the next hop see the same lines, and
// agree on where the header ends. A bare CR stays: real mail has it.

const END = '\r\n.\r\n';

/** The start of a line end, or of the final dot, that the next bytes may complete. */
const UNDECIDED = /(?:\r?\n(?:\.\r?)?|\r)$/;

/**
 * A CRLF with the dot that was stuffed after it, or a bare LF. Some clients stuff after a bare LF and
 * some do not, so there only a doubled dot counts as stuffed.
 */
const LINE_END_TO_MEND = /\r\n\.(?=[^\n])|(?<!\r)\n(?:\.(?=\.))?/g;

/** Not the first character, which was written already. With the LF first, V8 scans much faster. */
const BARE_LF = /\n(?<=[^\r]\n)/g;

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
    const lines = text.replace(LINE_END_TO_MEND, '\r\n');
    const start = this.#atStart ? 2 : 0;
    if (lines !== '') this.#atStart = false;
    return Buffer.from(lines.slice(start), 'latin1');
  }
}

export class DotWriter {
  #last = '\n';

  /** Gives the next bytes for the wire, as Latin-1. */
  write(chunk: Buffer): string {
    const text = this.#last + chunk.toString('latin1');
    this.#last = text.slice(-1);
    // Held mail may have bare LFs. Left alone, a next hop could read one message as two.
    const lines = text.replace(BARE_LF, '\r\n');
    return lines.replaceAll('\n.', '\n..').slice(1);
  }

  end(): string {
    return this.#last === '\n' ? '.\r\n' : END;
  }
}
