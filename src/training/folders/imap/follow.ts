// Follows one IMAP account by asking for the status of its folders. A failure is reported, and tried
// again less and less often.
import { setTimeout as sleep } from 'node:timers/promises';
import { MINUTE } from '../../../time.ts';
import type { Problem } from '../folder.ts';
import { type FollowerContext, logLearnt } from '../follower.ts';
import type { Account } from './account.ts';
import { accountProblem, isRefusedLogin } from './connection.ts';
import { Session } from './session.ts';

const LONGEST_PAUSE = MINUTE;
/** Servers lock out a client that keeps giving a wrong password. */
const LONGEST_PAUSE_IF_REFUSED = 15 * MINUTE;

/** Resolves once the context's signal has stopped it. */
export async function followAccount(account: Account, context: FollowerContext): Promise<void> {
  const { learner, log, signal, onProblems } = context;
  const session = new Session(account);
  signal.addEventListener('abort', () => session.drop());
  let pause = account.pollEvery;
  while (!signal.aborted) {
    const problems: Problem[] = [];
    try {
      logLearnt(log, await session.pass(learner, (problem) => problems.push(problem)));
      pause = account.pollEvery;
    } catch (error) {
      if (signal.aborted) return;
      problems.push(accountProblem(account.name, error));
      const longest = isRefusedLogin(error) ? LONGEST_PAUSE_IF_REFUSED : LONGEST_PAUSE;
      pause = Math.max(account.pollEvery, Math.min(2 * pause, longest));
    }
    onProblems(problems);
    await sleep(pause, undefined, { signal }).catch(() => {});
  }
}
