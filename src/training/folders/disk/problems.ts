// Why something on disk gives no mail, and the mend.
import { codeOf } from '../../../errors.ts';
import { problemOf } from '../../../mailbox/problem.ts';
import type { Problem } from '../folder.ts';

/** Mail and folders come and go while they are read, and that is no fault. */
export function isGone(error: unknown): boolean {
  return codeOf(error) === 'ENOENT' || codeOf(error) === 'ENOTDIR';
}

export function diskProblem(name: string, error: unknown): Problem {
  const reason = problemOf(error);
  if (codeOf(error) !== 'EACCES') return { name, reason, mend: 'mend it, or leave it out of [folders]' };
  const mend = 'let the timer read it (systemctl enable --now bogogate-sync.timer), or read it over IMAP';
  return { name, reason, mend, denied: true };
}
