// How a file that gives no mail is reported.
import { codeOf, reasonOf } from '../errors.ts';

export type OnProblem = (name: string, reason: string) => void;

const REASONS = new Map([
  ['EACCES', 'permission denied'],
  ['ENOENT', 'no such file: it was moved, or is a broken link'],
  ['ELOOP', 'a symbolic link that leads to itself'],
]);

export function problemOf(error: unknown): string {
  return REASONS.get(codeOf(error) ?? '') ?? reasonOf(error);
}
