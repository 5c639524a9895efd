// Follows one IMAP account by polling the status of its folders. The connection is kept between scans. After
// a failure it is made anew, less and less often.
import type { ImapFlow } from 'imapflow';
import { reasonOf } from '../../../errors.ts';
import { MINUTE } from '../../../time.ts';
import type { Follower } from '../folder.ts';
import type { Learner } from '../learner.ts';
import type { OnFolderProblem, Problem } from '../problems.ts';
import type { Account } from './account.ts';
import { accountProblem, clientFor, isRefusedLogin } from './connection.ts';
import { discoverMailboxes } from './discover.ts';

const LONGEST_PAUSE = MINUTE;
/** Servers lock out a client that keeps giving a wrong password. */
const LONGEST_PAUSE_IF_REFUSED = 15 * MINUTE;

export class ImapFollower implements Follower {
  private readonly account: Account;
  private readonly learner: Learner;
  private client: ImapFlow | undefined;
  private nextPause: number;

  constructor(account: Account, learner: Learner) {
    this.account = account;
    this.learner = learner;
    this.nextPause = account.pollEvery;
  }

  async scan(): Promise<Problem[]> {
    const { name, pollEvery } = this.account;
    const problems: Problem[] = [];
    try {
      await this.scanOrThrow((problem) => problems.push(problem));
      this.nextPause = pollEvery;
    } catch (error) {
      this.close();
      problems.push(accountProblem(name, error));
      const longest = isRefusedLogin(error) ? LONGEST_PAUSE_IF_REFUSED : LONGEST_PAUSE;
      this.nextPause = Math.max(pollEvery, Math.min(2 * this.nextPause, longest));
    }
    return problems;
  }

  /** Throws if the account cannot be reached, or the store cannot be written. */
  async scanOrThrow(onProblem: OnFolderProblem): Promise<void> {
    if (!this.client?.usable) {
      this.close();
      this.client = clientFor(this.account);
      await this.client.connect();
    }
    const { client } = this;
    await this.learner.scan(await discoverMailboxes(this.account, client, onProblem), {
      onFailure({ source: name }, error): void {
        if (!client.usable) throw error;
        onProblem({ name, reason: reasonOf(error), mend: "check the user's rights, and the server's log" });
      },
    });
  }

  async pause(): Promise<number> {
    return this.nextPause;
  }

  close(): void {
    this.client?.close();
  }

  async logout(): Promise<void> {
    if (this.client?.usable) await this.client.logout();
    this.close();
  }
}
