// Gives every copy of a message the same line ends, by Postfix's rules: CRs before an LF go, and other
// CRs are white space.

/** Takes a byte string in pieces. Where the pieces are cut makes no difference to it. */
export interface Sink {
  write(bytes: string): void;
  end(): void;
}

function normalised(bytes: string): string {
  if (!bytes.includes('\r')) return bytes;
  const text = bytes.replaceAll('\r\n', '\n');
  return text.includes('\r')
    ? text.replace(/\r+/g, '\r').replaceAll('\r\n', '\n').replaceAll('\r', ' ')
    : text;
}

export function lineEndNormaliser(sink: Sink): Sink {
  let held = '';
  return {
    write(piece) {
      const bytes = held + piece;
      let end = bytes.length;
      while (end > 0 && bytes[end - 1] === '\r') end--;
      held = end < bytes.length ? '\r' : '';
      sink.write(normalised(bytes.slice(0, end)));
    },
    end: () => sink.end(),
  };
}
