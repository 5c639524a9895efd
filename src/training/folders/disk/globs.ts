// Expands a glob one step at a time, as a shell does. Unlike a glob library it says where it was denied,
// lists no folder that a step names outright, and tells where new matches would appear.
import { type Dirent, lstatSync, readdirSync } from 'node:fs';
import { join, sep } from 'node:path';
import picomatch from 'picomatch';
import { NEVER_MAIL } from '../../../mailbox/listing.ts';
import { trustedPath } from './guard.ts';
import { isGone } from './problems.ts';

export interface Expansion {
  /** `named` unless a wildcard stands for the last step. */
  onMatch(path: string, named: boolean): void;
  onError(path: string, error: unknown): void;
  /** A match may come or go when an entry that `fits` does in `folder`. */
  onWaypoint(folder: string, fits: (name: string) => boolean): void;
}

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

function walk(at: string, steps: Step[], named: boolean, expansion: Expansion): void {
  const [step, ...rest] = steps;
  if (!step) {
    expansion.onMatch(at, named);
    return;
  }
  let names: string[] = [];
  try {
    names = namesFor(at, step);
    if (step.isGlob || names.length === 0) expansion.onWaypoint(at, step.fits);
  } catch (error) {
    if (!isGone(error)) expansion.onError(at, error);
    return;
  }
  const isDeep = step.text === '**';
  if (isDeep) walk(at, rest, false, expansion);
  for (const name of names) walk(join(at, name), isDeep ? steps : rest, step.named, expansion);
}

/** `pattern` is absolute. */
export function expandGlob(pattern: string, expansion: Expansion): void {
  walk(sep, pattern.split(sep).filter(Boolean).map(stepOf), true, expansion);
}
