// From the configured globs to the folders on disk. It opens no message and never throws: what cannot be
// read or has no use is reported.
import { lstatSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { pathInConfig } from '../../../config/load.ts';
import type { Config } from '../../../config/schema.ts';
import { UserError } from '../../../errors.ts';
import type { Label } from '../../../message/example.ts';
import type { Folder } from '../folder.ts';
import { diskProblem, isGone, type OnFolderProblem } from '../problems.ts';
import { bestRole, labelOfRole, type Match } from '../roles.ts';
import type { Contents } from './contents.ts';
import { fileContents } from './files.ts';
import { expandGlob, MAILDIR_PARTS, type OnWatch } from './globs.ts';
import { holds, isMaildir, layoutOf } from './layout.ts';
import { maildirContents } from './maildir.ts';
import { trustedPath } from './safe-open.ts';

/** Absolute globs. */
export type Globs = Record<Label, string[]>;

export type DiskFolder = Folder & Contents & { path: string };

export function configuredGlobs(config: Config): Globs {
  const absolute = (glob: string): string => pathInConfig(config, glob);
  return { spam: config.folders.spam.map(absolute), ham: config.folders.ham.map(absolute) };
}

/** `Maildir/cur` stands for its Maildir. People write it so, and a shell expands `Maildir/*` to it. */
function wholeFolder(path: string): string {
  return MAILDIR_PARTS.includes(basename(path)) && isMaildir(dirname(path)) ? dirname(path) : path;
}

/** A single message is refused as a folder, since no move of it could be seen. */
function isOneMessage(path: string): boolean {
  return /\/inbox\/\d+$|\.eml$/i.test(path)
    ? !lstatSync(path).isDirectory()
    : wholeFolder(dirname(path)) !== dirname(path);
}

function contentsAt(path: string, user: string, onProblem: OnFolderProblem): Contents {
  const real = trustedPath(path);
  const stats = lstatSync(real);
  if (!stats.isFile() && !stats.isDirectory()) throw new UserError('it is neither a file nor a directory');
  const location = { path: real, user, onProblem };
  return isMaildir(real) ? maildirContents(location) : fileContents(location, stats.isDirectory());
}

function folderAt(path: string, matches: Match[], onProblem: OnFolderProblem): DiskFolder | undefined {
  if (isOneMessage(path)) {
    const mend = 'give the folder, or train single messages without --sync';
    onProblem({ name: dirname(path), reason: 'its messages are given one by one', mend });
    return undefined;
  }
  // This throws if we may not look inside.
  if (lstatSync(path).isDirectory()) lstatSync(`${path}/.`);
  const { uses, user } = layoutOf(path);
  const found = bestRole(path, uses, matches, onProblem);
  if (!found) return undefined;
  const role = found === 'junk' && holds(path, 'envelopes') ? 'quarantine' : found;
  return { ...contentsAt(path, user, onProblem), path, source: `folder:${path}`, user, owner: user, role };
}

/** A path may not show whose a folder is. An owner with no spam folder joins the owner of one in the same directory. */
function withSharedOwners(folders: DiskFolder[]): DiskFolder[] {
  const spam = folders.filter(({ role }) => labelOfRole(role) === 'spam');
  const ownerIn = new Map(spam.map(({ path, owner }) => [dirname(path), owner]));
  const owners = new Map(spam.map(({ owner }) => [owner, owner]));
  for (const { path, owner } of folders) {
    const beside = ownerIn.get(dirname(path));
    if (beside && !owners.has(owner)) owners.set(owner, beside);
  }
  return folders.map((folder) => ({ ...folder, owner: owners.get(folder.owner) ?? folder.owner }));
}

export function discover(globs: Globs, onProblem: OnFolderProblem, onWatch?: OnWatch): DiskFolder[] {
  const matches = new Map<string, Match[]>();
  for (const label of ['spam', 'ham'] as const) {
    for (const { path, named } of globs[label].flatMap((glob) => expandGlob(glob, onProblem, onWatch))) {
      const folder = wholeFolder(path);
      matches.set(folder, [...(matches.get(folder) ?? []), { label, named }]);
    }
  }
  const folders = [...matches].flatMap(([path, own]) => {
    try {
      return folderAt(path, own, onProblem) ?? [];
    } catch (error) {
      if (!isGone(error)) onProblem(diskProblem(path, error));
      return [];
    }
  });
  return withSharedOwners(folders);
}
