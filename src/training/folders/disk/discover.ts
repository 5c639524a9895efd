// From the configured globs to the folders on disk. It opens no message and never throws: what cannot be
// read or has no use is reported.
import { lstatSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { pathInConfig } from '../../../config/load.ts';
import type { Config } from '../../../config/schema.ts';
import { UserError } from '../../../errors.ts';
import type { Label } from '../../../message/example.ts';
import { type Folder, labelOfRole, type OnFolderProblem } from '../folder.ts';
import { bestRole } from '../roles.ts';
import type { Contents } from './contents.ts';
import { fileContents } from './files.ts';
import { type Expansion, expandGlob, MAILDIR_PARTS } from './globs.ts';
import { trustedPath } from './guard.ts';
import { holds, isMaildir, layoutOf } from './layout.ts';
import { maildirContents } from './maildir.ts';
import { diskProblem, isGone } from './problems.ts';

/** Absolute globs. */
export type Globs = Record<Label, string[]>;

export type DiskFolder = Folder & Contents & { path: string };

interface Hit {
  label: Label;
  named: boolean;
}

export function configuredGlobs(config: Config): Globs {
  const absolute = (glob: string): string => pathInConfig(config, glob);
  return { spam: config.folders.spam.map(absolute), ham: config.folders.ham.map(absolute) };
}

/** People name `Maildir/cur` for the Maildir, and a shell's `Maildir/*` does. */
function wholeFolder(path: string): string {
  return MAILDIR_PARTS.includes(basename(path)) && isMaildir(dirname(path)) ? dirname(path) : path;
}

/** Taken for folders, single messages would never be seen to move. */
function isOneMessage(path: string): boolean {
  return /\/inbox\/\d+$|\.eml$/i.test(path)
    ? !lstatSync(path).isDirectory()
    : wholeFolder(dirname(path)) !== dirname(path);
}

function contentsAt(path: string, user: string, onProblem: OnFolderProblem): Contents {
  const real = trustedPath(path);
  const stats = lstatSync(real);
  if (!stats.isFile() && !stats.isDirectory()) throw new UserError('it is neither a file nor a directory');
  const site = {
    path: real,
    user,
    onError: (file: string, error: unknown) => onProblem(diskProblem(file, error)),
  };
  return isMaildir(real) ? maildirContents(site) : fileContents(site, stats.isDirectory());
}

function folderAt(path: string, hits: Hit[], onProblem: OnFolderProblem): DiskFolder | undefined {
  if (isOneMessage(path)) {
    const mend = 'give the folder, or train single messages without --sync';
    onProblem({ name: dirname(path), reason: 'its messages are given one by one', mend });
    return undefined;
  }
  // This throws if we may not look inside.
  if (lstatSync(path).isDirectory()) lstatSync(`${path}/.`);
  const { uses, user } = layoutOf(path);
  const matches = hits.map((hit) => ({ ...hit, uses }));
  const found = bestRole(matches, path, onProblem);
  if (!found) return undefined;
  const role = found === 'junk' && holds(path, 'envelopes') ? 'quarantine' : found;
  return { ...contentsAt(path, user, onProblem), path, source: `folder:${path}`, user, owner: user, role };
}

/** Names need not tell whose a folder is. An owner without a spam folder shares the one that lies beside theirs. */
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

export function discover(
  globs: Globs,
  onProblem: OnFolderProblem,
  onWaypoint: Expansion['onWaypoint'] = () => {},
): DiskFolder[] {
  const hits = new Map<string, Hit[]>();
  for (const label of ['spam', 'ham'] as const) {
    for (const glob of globs[label]) {
      let hasLed = false;
      expandGlob(glob, {
        onWaypoint,
        onMatch(match, named): void {
          hasLed = true;
          const path = wholeFolder(match);
          hits.set(path, [...(hits.get(path) ?? []), { label, named }]);
        },
        onError(path, error): void {
          hasLed = true;
          onProblem(diskProblem(path, error));
        },
      });
      if (!hasLed)
        onProblem({
          name: glob,
          reason: 'no folder matches',
          mend: 'check the path, and that its disk is mounted',
        });
    }
  }
  const folders = [...hits].flatMap(([path, own]) => {
    try {
      return folderAt(path, own, onProblem) ?? [];
    } catch (error) {
      if (!isGone(error)) onProblem(diskProblem(path, error));
      return [];
    }
  });
  return withSharedOwners(folders);
}
