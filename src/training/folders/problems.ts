// Why a configured folder or account gives no mail, and what to do about it.
import { codeOf } from '../../errors.ts';
import { problemOf } from '../../mailbox/problem.ts';

export interface Problem {
  name: string;
  reason: string;
  mend: string;
  /** Whether permission is all that is lacking. */
  denied?: boolean;
}

export type OnFolderProblem = (problem: Problem) => void;

export function describeProblem({ name, reason, mend }: Problem): string {
  return `${name}: ${reason}; ${mend}`;
}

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
