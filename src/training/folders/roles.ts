// From a folder's name, and how the configuration came to match it, to its role. It is pure.
import { type Use, whyLeftOut } from '../../mailbox/special-use.ts';
import type { Label } from '../../message/example.ts';
import type { OnFolderProblem, Problem } from './problems.ts';

/**
 * The label that a folder stands for, and which mail gets there with no user action:
 * - `junk`: spam. Spam is filed there.
 * - `quarantine`: spam. Spam and Unsure are held there.
 * - `archive`: ham. Only people file mail there.
 * - `kept`: ham. An inbox or any other folder, to which anything may be delivered.
 */
export type Role = 'junk' | 'quarantine' | 'archive' | 'kept';

export function labelOfRole(role: Role): Label {
  return role === 'junk' || role === 'quarantine' ? 'spam' : 'ham';
}

export interface Match {
  label: Label;
  /** Whether the configuration gives the folder's own name, and not a wildcard. */
  named: boolean;
}

/** A role, or why the folder has none. */
function roleOf({ label, named }: Match, uses: Use[]): Role | { refused: string } {
  const own = uses.at(-1);
  // Clients delete a folder by moving it into Trash, so a wildcard does not reach under that.
  const telling = named ? [own] : uses;
  const refused = telling.map((use) => whyLeftOut(use, label)).find(Boolean);
  if (refused) return { refused };
  if (label === 'spam') {
    return own === '\\Inbox' || own === '\\Archive' ? { refused: 'good mail is kept there' } : 'junk';
  }
  return own !== '\\Inbox' && uses.includes('\\Archive') ? 'archive' : 'kept';
}

/**
 * The role of a folder that one glob or more match: names beat wildcards, and spam beats ham. A folder
 * that can have none is reported only if it was named. `uses` are those of its parents, and last its own.
 */
export function bestRole(
  name: string,
  uses: Use[],
  matches: Match[],
  onProblem: OnFolderProblem,
): Role | undefined {
  const rank = ({ named, label }: Match): number => (named ? 0 : 2) + (label === 'spam' ? 0 : 1);
  let problem: Problem | undefined;
  for (const match of matches.toSorted((a, b) => rank(a) - rank(b))) {
    const role = roleOf(match, uses);
    if (typeof role === 'string') return role;
    const reason = `not learnt as ${match.label}, since ${role.refused}`;
    if (match.named) problem ??= { name, reason, mend: `leave it out of the ${match.label} folders` };
  }
  if (problem) onProblem(problem);
  return undefined;
}
