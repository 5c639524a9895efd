// Whose verdict a label fixes. The postmaster's label fixes it for every recipient, and a user's for that user
// alone. All labels train the one model, whoever gave them. All here is pure.
import type { Label } from '../message/example.ts';
import { type Entry, isUsers } from '../store/entry.ts';
import { AUTOMATIC } from '../training/label.ts';
import { type UserLabel, unsure, type Verdict } from './task.ts';

/** The postmaster's latest label, and those that users gave since, oldest first. */
export function bindingLabels({ decisions }: Entry): { site: Label | undefined; users: UserLabel[] } {
  const given = decisions.filter(({ label, source }) => label && source !== AUTOMATIC);
  const at = given.findLastIndex((event) => !isUsers(event));
  return {
    site: given[at]?.label ?? undefined,
    users: given.slice(at + 1).map(({ user, label }) => ({ user, label: label as Label })),
  };
}

/** Folders may know a user by login, and IMAPSieve by address. */
function isSameUser(a: string, b: string): boolean {
  return isAddressOf(a, b) || isAddressOf(b, a);
}

/** The latest label, if it is one user's word alone: no other user's latest label agrees with it. */
export function loneLabel(users: UserLabel[]): Label | undefined {
  const latest = users.at(-1);
  if (!latest) return undefined;
  const agrees = ({ user }: UserLabel): boolean =>
    !isSameUser(user, latest.user) &&
    users.findLast((own) => isSameUser(own.user, user))?.label === latest.label;
  return users.some(agrees) ? undefined : latest.label;
}

export function labelledVerdict(label: Label, reason = `labelled ${label}`): Verdict {
  return label === 'spam' ? { band: 'Spam', spamicity: 1, reason } : { band: 'Ham', spamicity: 0, reason };
}

/** In lower case, as it was written and without its `+` extension. */
export function addressForms(recipient: string): [string, string] {
  const address = recipient.toLowerCase().replaceAll('"', '');
  return [address, address.replace(/\+[^@]*/, '')];
}

/** A user is named by an address, or by a login, which is the local part in any domain. */
function isAddressOf(user: string, recipient: string): boolean {
  const name = user.toLowerCase();
  return addressForms(recipient).some((form) => form === name || form.replace(/@[^@]*$/, '') === name);
}

/**
 * One verdict serves all recipients, so their own labels fix it only if they all gave the same one. Otherwise it
 * is `others`, the verdict for people who gave none, except that mail which one of them called ham is never Spam.
 */
export function verdictFor(recipients: string[], userLabels: UserLabel[], others: Verdict): Verdict {
  const labels = recipients.map((to) => userLabels.findLast(({ user }) => isAddressOf(user, to))?.label);
  const [first] = labels;
  if (first && labels.every((label) => label === first))
    return labelledVerdict(first, `labelled ${first} by its recipient`);
  if (!labels.includes('ham') || others.band === 'Ham') return others;
  return unsure('labelled ham by only some of its recipients');
}
