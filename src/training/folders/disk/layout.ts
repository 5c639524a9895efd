// What a path tells of a folder: what it is for, and whose it is.
import { lstatSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { type Use, useOfFile } from '../../../mailbox/special-use.ts';

const MAIL_ROOT = /^\.?(maildir|mail)$/i;
/** Matches `~/Mail`, but not /srv/mail. */
const HOME_MAIL = /^(\/root|\/.+\/.+)\/\.?mail$/i;
const SPOOL = /\/(var|spool)\/mail$/;
const DOMAIN = /^[\w-]+(\.[\w-]+)*\.[a-z]{2,}$/i;

/** Not `existsSync`, since access(2) ignores the capability that lets the timer read any file. */
export function holds(folder: string, name: string): boolean {
  try {
    return lstatSync(join(folder, name), { throwIfNoEntry: false }) !== undefined;
  } catch {
    return false;
  }
}

export function isMaildir(path: string): boolean {
  return holds(path, 'cur') || holds(path, 'new');
}

/** `ann` for /home/ann/Maildir, and `ann@example.org` for /var/vmail/example.org/ann. */
function userAt(root: string): string {
  const home = MAIL_ROOT.test(basename(root)) ? dirname(root) : root;
  const [domain, name] = [basename(dirname(home)), basename(home)];
  return DOMAIN.test(domain) && !name.includes('@') ? `${name}@${domain}` : name;
}

/** The nearest folder above that holds all of someone's mail folders, if any is recognisable. */
function rootAbove(path: string): string | undefined {
  for (let root = dirname(path); root !== dirname(root) && !SPOOL.test(root); root = dirname(root)) {
    if (isMaildir(root) || (HOME_MAIL.test(root) && !isMaildir(path))) return root;
  }
  return undefined;
}

export function layoutOf(path: string): { uses: Use[]; user: string } {
  const [parent, name] = [dirname(path), basename(path)];
  if (SPOOL.test(parent) && !useOfFile(name)) return { uses: ['\\Inbox'], user: name };
  if (MAIL_ROOT.test(name) && isMaildir(path)) return { uses: ['\\Inbox'], user: userAt(path) };
  if (name.startsWith('.')) {
    const user = isMaildir(parent) ? layoutOf(parent).user : userAt(parent);
    return { uses: name.slice(1).split('.').map(useOfFile), user };
  }

  const root = rootAbove(path);
  const uses = (root ? path.slice(root.length + 1).split('/') : [name]).map(useOfFile);
  const isAccount = !uses[0] || DOMAIN.test(basename(parent)) || holds(path, 'dovecot-uidvalidity');
  if (!root && isAccount && isMaildir(path)) return { uses: [undefined], user: userAt(path) };
  return { uses, user: userAt(root ?? parent) };
}
