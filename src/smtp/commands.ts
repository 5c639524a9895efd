// Reads what the filter needs out of command lines. The lines themselves pass on untouched, and the
// next hop judges their syntax, so these readers are lenient. Each gives undefined for a line of
// another form.
import { fromWire } from './wire-text.ts';

export interface Path {
  /** As it was written, without angle brackets. */
  address: string;
  parameters: string[];
}

/** The MAIL parameters that still hold when a message is released, each with the extension that it needs. */
export const LASTING_PARAMETERS = new Map([
  ['BODY', '8BITMIME'],
  ['SMTPUTF8', 'SMTPUTF8'],
  ['RET', 'DSN'],
  ['ENVID', 'DSN'],
]);

// RFC 5321 section 4.1.2: a quoted local part may hold spaces and angle brackets. Old clients leave
// the brackets out.
const PATH = /^(?:MAIL +FROM|RCPT +TO) *:[ \t]*(?:<((?:"(?:\\.|[^"\\])*"|[^">])*)>|([^ \t]+))(.*)$/i;

export function wordsOf(text: string): string[] {
  return text.split(/[ \t]+/).filter((word) => word !== '');
}

/** A next hop might take such a character for the end of the line, and the rest for a command. */
export function hasControlCharacter(line: string): boolean {
  return /[^\t -~\x80-\xff]/.test(line);
}

export function verbOf(line: string): string {
  const end = line.indexOf(' ');
  return (end === -1 ? line : line.slice(0, end)).toUpperCase();
}

export function keywordOf(parameter: string): string {
  return parameter.split('=', 1)[0].toUpperCase();
}

export function lastingParameters(parameters: string[]): string[] {
  return parameters.filter((parameter) => LASTING_PARAMETERS.has(keywordOf(parameter)));
}

export function parsePath(line: string): Path | undefined {
  const match = PATH.exec(line);
  if (!match) return undefined;
  return { address: fromWire(match[1] ?? match[2]), parameters: wordsOf(fromWire(match[3])) };
}

/** RFC 1870 section 6. Gives 0 where the client names no size. */
export function declaredSize({ parameters }: Path): number {
  const size = parameters.find((parameter) => /^SIZE=\d+$/i.test(parameter));
  return size ? Number(size.slice('SIZE='.length)) : 0;
}
