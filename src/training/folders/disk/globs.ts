// Expands a glob one step at a time, as a shell does. Unlike a glob library it reports where it was denied,
// lists a directory only for a wildcard, and tells which directories to watch for new matches.
import { type Dirent, lstatSync, readdirSync } from 'node:fs';
import { join, sep } from 'node:path';
import picomatch from 'picomatch';
import { NEVER_MAIL } from '../../../mailbox/listing.ts';
import { diskProblem, isGone, type OnFolderProblem } from '../problems.ts';
import { trustedPath } from './safe-open.ts';

/** Told that a match may come or go when a name that `fits` does so in `directory`. */
export type OnWatch = (directory: string, fits: (name: string) => boolean) => void;

/** It is `named` unless a wildcard stands for its last step. */
type GlobMatch = { path: string; named: boolean };

interface Step {
  text: string;
  isGlob: boolean;
  named: boolean;
  fits(name: string): boolean;
}

export const MAILDIR_PARTS = ['cur', 'new', 'tmp'];

function stepOf(text: string): Step {
  const { isGlob } = picomatch.scan(text);
  const matches = isGlob ? picomatch(text) : undefined;
  // Brackets may be part of a name, as in Gmail's folders. Dotted names are Maildir++ folders.
  const fits = (name: string): boolean =>
    name === text || (matches?.(name) === true && !NEVER_MAIL.test(name.replace(/^\./, '')));
  return { text, isGlob, named: !/[*?]/.test(text), fits };
}

/** The names in `folder` that a step leads to. */
function namesFor(folder: string, step: Step): string[] {
  if (!step.isGlob) return lstatSync(join(folder, step.text), { throwIfNoEntry: false }) ? [step.text] : [];
  const entries = readdirSync(trustedPath(folder), { withFileTypes: true }).filter(({ name }) =>
    step.fits(name),
  );
  // `**` follows no links, which may run in a circle, and does not list a Maildir's messages.
  const isDescent = (entry: Dirent): boolean => entry.isDirectory() && !MAILDIR_PARTS.includes(entry.name);
  return (step.text === '**' ? entries.filter(isDescent) : entries).map(({ name }) => name);
}

/** The paths that an absolute glob matches. */
export function expandGlob(glob: string, onProblem: OnFolderProblem, onWatch?: OnWatch): GlobMatch[] {
  let hasFailed = false;
  function walk(path: string, steps: Step[], named: boolean): GlobMatch[] {
    const [step, ...rest] = steps;
    if (!step) return [{ path, named }];
    let names: string[];
    try {
      names = namesFor(path, step);
    } catch (error) {
      if (isGone(error)) return [];
      hasFailed = true;
      onProblem(diskProblem(path, error));
      return [];
    }
    if (step.isGlob || names.length === 0) onWatch?.(path, step.fits);
    const isDeep = step.text === '**';
    const here = isDeep ? walk(path, rest, false) : [];
    return here.concat(names.flatMap((name) => walk(join(path, name), isDeep ? steps : rest, step.named)));
  }

  const matches = walk(sep, glob.split(sep).filter(Boolean).map(stepOf), true);
  if (matches.length === 0 && !hasFailed)
    onProblem({
      name: glob,
      reason: 'no folder matches',
      mend: 'check the path, and that its disk is mounted',
    });
  return matches;
}
