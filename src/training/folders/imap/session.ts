// Passes over one IMAP account, on a connection that is kept between them and made anew after a failure.
import type { ImapFlow, ListResponse } from 'imapflow';
import picomatch from 'picomatch';
import { reasonOf } from '../../../errors.ts';
import { type Use, useOfMailbox, useOfName } from '../../../mailbox/special-use.ts';
import type { Label } from '../../../message/example.ts';
import type { Folder, OnFolderProblem } from '../folder.ts';
import type { Learner } from '../learner.ts';
import { bestRole, type Match } from '../roles.ts';
import type { Tally } from '../scan.ts';
import type { Account } from './account.ts';
import { clientFor } from './connection.ts';
import { mailboxContents } from './mailbox.ts';

const LABELS: Label[] = ['spam', 'ham'];
const DEFAULT_USES: Record<Label, Use[]> = { spam: ['\\Junk'], ham: ['\\Inbox', '\\Archive'] };

/** Either delimiter will do. Brackets may be part of a name, as in Gmail's folders. */
function fits(glob: string, { path, parent, name }: ListResponse): boolean {
  // RFC 9051 §5.1: INBOX alone is the same in any case.
  if (path === 'INBOX' && glob.toUpperCase() === path) return true;
  return [path, [...parent, name].join('/')].some((form) => form === glob || picomatch.isMatch(form, glob));
}

/** The use of each folder that it lies in, and last its own. */
function usesOf(mailbox: ListResponse, byPath: Map<string, ListResponse>): Use[] {
  const parents = mailbox.parent.map((name, depth) => {
    const parent = byPath.get(mailbox.parent.slice(0, depth + 1).join(mailbox.delimiter));
    return parent ? useOfMailbox(parent) : useOfName(name);
  });
  return [...parents, useOfMailbox(mailbox)];
}

function matchesOf(account: Account, mailbox: ListResponse, uses: Use[]): Match[] {
  return LABELS.flatMap((label) => {
    const globs = account[label];
    if (!globs) return DEFAULT_USES[label].includes(uses.at(-1)) ? [{ label, named: false, uses }] : [];
    return globs
      .filter((glob) => fits(glob, mailbox))
      .map((glob) => ({ label, named: !/[*?]/.test(glob), uses }));
  });
}

function foldersOf(
  account: Account,
  client: ImapFlow,
  listed: ListResponse[],
  onProblem: OnFolderProblem,
): Folder[] {
  const { name: owner, user } = account;
  const mailboxes = listed.filter(({ flags }) => !flags.has('\\Noselect') && !flags.has('\\NonExistent'));
  for (const glob of LABELS.flatMap((label) => account[label] ?? [])) {
    if (mailboxes.some((mailbox) => fits(glob, mailbox))) continue;
    onProblem({
      name: `${owner}/${glob}`,
      reason: 'no folder matches',
      mend: 'check imap.spam and imap.ham',
    });
  }
  const byPath = new Map(listed.map((mailbox) => [mailbox.path, mailbox]));
  return mailboxes.flatMap((mailbox) => {
    const source = `${owner}/${mailbox.path}`;
    const matches = matchesOf(account, mailbox, usesOf(mailbox, byPath));
    const role = matches.length > 0 && bestRole(matches, source, onProblem);
    return role ? [{ ...mailboxContents(client, mailbox.path, user), source, user, owner, role }] : [];
  });
}

export class Session {
  private readonly account: Account;
  private client: ImapFlow | undefined;

  constructor(account: Account) {
    this.account = account;
  }

  /** Throws if the account cannot be reached; `accountProblem` puts that in words. */
  async pass(learner: Learner, onProblem: OnFolderProblem): Promise<Tally> {
    try {
      const client = await this.connect();
      // With `listOnly`, imapflow would not ask for the special-use flags (RFC 6154 §2).
      const folders = foldersOf(this.account, client, await client.list(), onProblem);
      return await learner.pass(folders, {
        onFailure({ source }, error): void {
          if (!client.usable) throw error;
          onProblem({
            name: source,
            reason: reasonOf(error),
            mend: "check the user's rights, and the server's log",
          });
        },
      });
    } catch (error) {
      this.drop();
      throw error;
    }
  }

  private async connect(): Promise<ImapFlow> {
    if (this.client?.usable) return this.client;
    this.drop();
    const client = clientFor(this.account);
    this.client = client;
    await client.connect();
    return client;
  }

  /** Ends the connection at once, and so any pass on it. */
  drop(): void {
    this.client?.close();
    this.client = undefined;
  }

  async logout(): Promise<void> {
    if (this.client?.usable) await this.client.logout();
    this.drop();
  }
}
