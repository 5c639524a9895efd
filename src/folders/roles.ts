// From a folder's name, and how the configuration came to match it, to its role. It is pure.
import { specialUse } from 'imapflow/lib/special-use.js';
import type { Label } from '../message/example.ts';
import type { OnFolderProblem, Problem, Role } from './folder.ts';

/** What a folder is for, in the words of RFC 6154 §2, and `\Inbox` for where mail is delivered. */
export type Use = string | undefined;

const OWN_USES: [RegExp, Use][] = [
  [/^(inbox|unsure)$/i, '\\Inbox'],
  [/^(ham|good|(not?|non)[ _-]?(spam|junk))$/i, '\\Archive'],
  [/^(outbox|unsent messages|templates|sent-.*)$/i, '\\Sent'],
  [/^expunged$/i, '\\Trash'],
  [/^quarantine$/i, '\\Junk'],
  [/^all mail$/i, '\\All'],
];

/** By its name, in any of the languages that mail clients use. */
export function useOf(name: string): Use {
  const own = OWN_USES.find(([pattern]) => pattern.test(name));
  return own?.[1] ?? specialUse(false, { name, flags: new Set() }).flag ?? undefined;
}

const NEVER: Record<string, string> = {
  '\\Trash': 'people delete spam and good mail alike',
  '\\Sent': 'outgoing mail is not collected',
  '\\Drafts': 'outgoing mail is not collected',
  '\\All': 'it shows the mail of other folders',
  '\\Flagged': 'it shows the mail of other folders',
};

export interface Match {
  label: Label;
  /** Whether the configuration gives its name, or else a wildcard stands for that. */
  named: boolean;
  /** The use of each folder that it lies in, and last its own. */
  uses: Use[];
}

/** A role, or why the folder has none. */
function roleOf({ label, named, uses }: Match): Role | { refused: string } {
  const own = uses.at(-1);
  // Clients delete a folder by moving it into Trash, so a wildcard does not reach under that.
  const telling = named ? [own] : uses;
  const never = telling.find((use) => use && use in NEVER);
  if (never) return { refused: NEVER[never] };
  if (label === 'spam') {
    return own === '\\Inbox' || own === '\\Archive' ? { refused: 'good mail is kept there' } : 'junk';
  }
  if (telling.includes('\\Junk')) return { refused: 'spam is kept there' };
  if (own === '\\Inbox') return 'inbox';
  return named || uses.includes('\\Archive') ? 'archive' : 'other';
}

/**
 * The role of a folder that one glob or more match: names beat wildcards, and spam beats ham. A folder
 * that can have none is reported if it was named, and is passed over if a wildcard happened on it.
 */
export function bestRole(matches: Match[], name: string, onProblem: OnFolderProblem): Role | undefined {
  const rank = ({ named, label }: Match): number => (named ? 0 : 2) + (label === 'spam' ? 0 : 1);
  let problem: Problem | undefined;
  for (const match of matches.toSorted((a, b) => rank(a) - rank(b))) {
    const role = roleOf(match);
    if (typeof role === 'string') return role;
    const reason = `not learnt as ${match.label}, since ${role.refused}`;
    if (match.named) problem ??= { name, reason, mend: `leave it out of the ${match.label} folders` };
  }
  if (problem) onProblem(problem);
  return undefined;
}
