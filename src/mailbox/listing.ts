// From the paths that a user gives to the files that may hold mail. It opens no file. A given path that
// does not exist is a UserError; what cannot be listed is reported, and the rest goes on.
import { type Dirent, existsSync, readdirSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, join, sep } from 'node:path';
import { codeOf, UserError } from '../errors.ts';
import type { Label } from '../message/example.ts';
import { type OnProblem, problemOf } from './problem.ts';
import { useOfFile, whyLeftOut } from './special-use.ts';

export const STANDARD_INPUT = '-';

export interface MailboxOptions {
  /** For scoring, where no label is at stake: also takes nested Junk and Trash, and text with no header. */
  everything?: boolean;
  /** The label that the mail is read for. Spam takes in nested Junk, and ham leaves out mail marked $Junk. */
  label?: Label;
}

/** Hidden files, Maildir++ subfolders, what MH deleted, backups, and the indexes of servers and clients. */
export const NEVER_MAIL =
  /^[.,#]|~$|^dovecot[.-]|^courier(?:imap|pop)|^(?:subscriptions|maildirsize|maildirfolder|thumbs\.db|desktop\.ini|__MACOSX|table_of_contents|msgFilterRules\.dat|popstate\.dat|filterlog\.html)$|\.(?:msf|lock|mozmsgs)$/i;
/** The T among a Maildir file's flags. Copies made on Windows have another character for the colon. */
const TRASHED = /[:;!]2,[A-S]*T[A-Za-z]*$/;
const MESSAGE_FILE = /\.eml(?:\.(?:gz|bz2|zst))?$|(?:^|\/)(?:cur|new)\/\d+\.[^/]+$/i;

/** Whether the name is that of one message: an .eml file, or one delivered to a Maildir. */
export function isMessageFile(path: string): boolean {
  return MESSAGE_FILE.test(path);
}

function byName(a: Dirent, b: Dirent): number {
  // MH numbers its messages without leading zeros.
  return (
    (/^\d+$/.test(a.name) && /^\d+$/.test(b.name) && a.name.length - b.name.length) ||
    (a.name < b.name ? -1 : 1)
  );
}

function isMaildir(entries: Dirent[]): boolean {
  const has = (name: string): boolean => entries.some((entry) => entry.name === name && !entry.isFile());
  return has('cur') || (has('new') && has('tmp'));
}

/** Why the label given for its parent folder does not apply to this folder or mbox, if it does not. */
function whySetApart(path: string, { everything, label }: MailboxOptions): string | undefined {
  const parent = basename(dirname(path));
  if (everything || parent === 'cur' || parent === 'new') return undefined;
  const use = useOfFile(basename(path));
  return use && use !== useOfFile(parent) ? whyLeftOut(use, label) : undefined;
}

/** The files, in the order of the paths and by name within a folder. `-` stays as it is. */
export function listMailFiles(paths: string[], onProblem: OnProblem, options: MailboxOptions = {}): string[] {
  const files: string[] = [];
  const visited = new Set<string>();

  function addFolder(folder: string): void {
    // Symbolic links may lead to a folder twice, or in a circle.
    const real = realpathSync.native(folder);
    if (visited.has(real)) return;
    visited.add(real);
    // A shell's `Maildir/*` names the folder of unfinished deliveries too.
    if (basename(real) === 'tmp' && existsSync(join(real, '..', 'cur'))) return;
    let entries = readdirSync(folder, { withFileTypes: true });
    if (isMaildir(entries)) entries = entries.filter(({ name }) => name === 'cur' || name === 'new');
    const prefix = join(folder, sep);
    for (const entry of entries.sort(byName)) {
      if (NEVER_MAIL.test(entry.name) || TRASHED.test(entry.name)) continue;
      const path = prefix + entry.name;
      const why = whySetApart(path, options);
      if (why) onProblem(path, `left out, since ${why}; give its own path to read it`);
      else addFound(path, entry);
    }
  }

  function addFound(path: string, entry: Dirent): void {
    try {
      const kind = entry.isSymbolicLink() ? statSync(path) : entry;
      if (kind.isDirectory()) addFolder(path);
      else if (kind.isFile()) files.push(path);
    } catch (error) {
      onProblem(path, problemOf(error));
    }
  }

  for (const path of paths) {
    try {
      if (path !== STANDARD_INPUT && statSync(path).isDirectory()) addFolder(path);
      else files.push(path);
    } catch (error) {
      if (codeOf(error) === 'ENOENT' || codeOf(error) === 'ENOTDIR') {
        throw new UserError(
          `${path} does not exist. Give a message, an mbox, a folder of mail, or - for standard input.`,
        );
      }
      onProblem(path, problemOf(error));
    }
  }
  return files;
}
