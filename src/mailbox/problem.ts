// How a file that gives no mail is reported.
import { codeOf, reasonOf, UserError } from '../errors.ts';

export type OnProblem = (name: string, reason: string) => void;

/** A file that unpacks to more than any mail does. There is no point in trying it again. */
export class TooBig extends UserError {}

const REASONS = new Map([
  ['EACCES', 'permission denied'],
  ['ENOENT', 'no such file: it was moved, or is a broken link'],
  ['ELOOP', 'a symbolic link that leads to itself'],
]);

export function problemOf(error: unknown): string {
  return REASONS.get(codeOf(error) ?? '') ?? reasonOf(error);
}
