// Makes text from mail safe to print, so that it cannot control a terminal, split a line or reorder what is shown.

const CONTROLS = /[\p{Cc}\p{Zl}\p{Zp}\u202a-\u202e\u2066-\u2069]/gu;
/** Those of the above that `JSON.stringify` does not escape. */
const CONTROLS_IN_JSON = /[\u007f-\u009f\u2028-\u202e\u2066-\u2069]/g;

/** One line, with a replacement mark for each control character. */
export function printable(text: string): string {
  return text.replace(CONTROLS, (char) => (char === '\t' ? ' ' : '\ufffd'));
}

/** The same, but it keeps its lines. */
export function printableLines(text: string): string {
  return text.split(/\r?\n/).map(printable).join('\n');
}

/** JSON text of the same value, in which every control character is escaped. */
export function printableJson(json: string): string {
  return json.replace(CONTROLS_IN_JSON, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`);
}
