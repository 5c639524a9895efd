// Commands are held as Latin-1, one character a byte, so that they pass on as they came.
// Only what a person or the filter reads is decoded.

export function fromWire(bytes: string): string {
  return Buffer.from(bytes, 'latin1').toString();
}

export function toWire(text: string): string {
  return Buffer.from(text).toString('latin1');
}

/** RFC 3461 section 4, cut to the 255 characters that Postfix takes for an attribute. */
export function toXtext(text: string): string {
  const escaped = (byte: string): string => `+${Buffer.from(byte, 'latin1').toString('hex').toUpperCase()}`;
  const xtext = toWire(text).replace(/[^!-*,-<>-~]/g, escaped);
  return xtext.slice(0, 255).replace(/\+.?$/, '');
}

export function fromXtext(xtext: string): string {
  return fromWire(xtext.replace(/\+([0-9A-F]{2})/gi, (_, hex) => Buffer.from(hex, 'hex').toString('latin1')));
}
