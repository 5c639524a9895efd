// The reader holds mail in byte strings: one character a byte, as Buffer's latin1 gives them. They are
// searched and sliced natively, with no call into C++ and no copy.

let scratch = Buffer.allocUnsafeSlow(0);

/** Shared memory that starts with the string's bytes. It may be overwritten, and lasts until the next call. */
export function borrowBytes(bytes: string): Buffer {
  if (scratch.length < bytes.length) scratch = Buffer.allocUnsafeSlow(2 * bytes.length);
  scratch.write(bytes, 'latin1');
  return scratch;
}

/** Takes a byte string in pieces. Where the pieces are cut makes no difference to it. */
export interface Sink {
  write(bytes: string): void;
  end(): void;
}
