// One buffer for all passing work on bytes. To allocate one costs about as much as the work itself.

/** So many zeros follow the bytes, for a loop that takes several at a time. */
const PADDING = 3;

let scratch = Buffer.alloc(0);

/** A buffer that starts with the bytes of a byte string. It may be written to, and is valid until the next call. */
export function inScratch(text: string): Buffer {
  const { length } = text;
  if (scratch.length < length + PADDING) scratch = Buffer.allocUnsafeSlow(2 * length + PADDING);
  scratch.write(text, 'latin1');
  for (let at = length; at < length + PADDING; at++) scratch[at] = 0;
  return scratch;
}
