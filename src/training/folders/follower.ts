// What the daemon's followers of folders share.
import type { Logger } from 'pino';
import type { Problem } from './folder.ts';
import type { Learner } from './learner.ts';
import type { Tally } from './scan.ts';

export interface FollowerContext {
  learner: Learner;
  log: Logger;
  /** Aborted when the follower is to stop. */
  signal: AbortSignal;
  /** Takes all that is wrong now, in place of what this follower last gave. */
  onProblems(problems: Problem[]): void;
}

export function logLearnt(log: Logger, { spam, ham, relabelled }: Tally): void {
  if (spam + ham > 0) log.info({ spam, ham, relabelled }, 'learnt from folders');
}
