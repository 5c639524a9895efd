// The `From ` line that an mbox puts before a message.

const ENVELOPE_LINE = />{0,8}From (?![ \t]{0,64}:)/y;

/** Postfix takes the quoted form for one too. `From :` is a field, in the obsolete syntax of RFC 5322 §4.5.2. */
export function isEnvelopeLine(bytes: string, at = 0): boolean {
  ENVELOPE_LINE.lastIndex = at;
  return ENVELOPE_LINE.test(bytes);
}
