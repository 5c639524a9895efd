// Finds the mailboxes of an IMAP account that its configuration matches, and their roles.
import type { ImapFlow, ListResponse } from 'imapflow';
import picomatch from 'picomatch';
import { type Use, useOfMailbox, useOfName } from '../../../mailbox/special-use.ts';
import type { Label } from '../../../message/example.ts';
import type { Folder } from '../folder.ts';
import type { OnFolderProblem } from '../problems.ts';
import { bestRole, type Match } from '../roles.ts';
import type { Account } from './account.ts';
import { mailboxContents } from './mailbox.ts';

const LABELS: Label[] = ['spam', 'ham'];
const DEFAULT_USES: Record<Label, Use[]> = { spam: ['\\Junk'], ham: ['\\Inbox', '\\Archive'] };

/** Either delimiter will do. Brackets may be part of a name, as in Gmail's folders. */
function fits(glob: string, { path, parent, name }: ListResponse): boolean {
  // RFC 9051 §5.1: INBOX alone is the same in any case.
  if (path === 'INBOX' && glob.toUpperCase() === path) return true;
  return [path, [...parent, name].join('/')].some((form) => form === glob || picomatch.isMatch(form, glob));
}

/** The uses of its parents, and last its own. */
function usesOf(mailbox: ListResponse, byPath: Map<string, ListResponse>): Use[] {
  const parents = mailbox.parent.map((name, depth) => {
    const parent = byPath.get(mailbox.parent.slice(0, depth + 1).join(mailbox.delimiter));
    return parent ? useOfMailbox(parent) : useOfName(name);
  });
  return [...parents, useOfMailbox(mailbox)];
}

function matchesOf(account: Account, mailbox: ListResponse): Match[] {
  return LABELS.flatMap((label) => {
    const globs = account[label];
    if (!globs) return DEFAULT_USES[label].includes(useOfMailbox(mailbox)) ? [{ label, named: false }] : [];
    return globs.filter((glob) => fits(glob, mailbox)).map((glob) => ({ label, named: !/[*?]/.test(glob) }));
  });
}

export async function discoverMailboxes(
  account: Account,
  client: ImapFlow,
  onProblem: OnFolderProblem,
): Promise<Folder[]> {
  const { name: owner, user } = account;
  // With `listOnly`, imapflow would not ask for the special-use flags (RFC 6154 §2).
  const listed = await client.list();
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
    const role = bestRole(source, usesOf(mailbox, byPath), matchesOf(account, mailbox), onProblem);
    return role ? [{ ...mailboxContents(client, mailbox.path, user), source, user, owner, role }] : [];
  });
}
