// Commands are held as Latin-1, one character a byte, so that they pass on as they came.
// Only what a person or the filter reads is decoded.

const ASCII = /^[ -~]*$/;

export function fromWire(bytes: string): string {
  return ASCII.test(bytes) ? bytes : Buffer.from(bytes, 'latin1').toString();
}

export function toWire(text: string): string {
  return Buffer.from(text).toString('latin1');
}
