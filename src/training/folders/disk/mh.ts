// The flags of an MH folder's messages, which one file lists by number, as in `unseen: 3 7-9`. Reading it
// throws where it is no regular file, or is too large.
import { readFileSync } from 'node:fs';
import { UserError } from '../../../errors.ts';
import { openRegular } from './safe-open.ts';

export const SEQUENCES = '.mh_sequences';
const MAX_BYTES = 2 ** 20;

/** The names of the messages' files. */
export type MhFlags = Record<'unseen' | 'answered', Set<string>>;

type Range = [from: number, to: number];

function textOf(path: string): string {
  const file = openRegular(path);
  try {
    if (file.stats.size > MAX_BYTES) throw new UserError(`${path} is over 1 MB`);
    return readFileSync(file.path, 'latin1');
  } finally {
    file.close();
  }
}

function rangesOf(text: string, sequence: string): Range[] {
  return [...text.matchAll(/^(\S+):(.*(?:\n[ \t].*)*)/gm)]
    .filter(([, name]) => name === sequence)
    .flatMap(([, , list]) => [...list.matchAll(/(\d+)(?:-(\d+))?/g)])
    .map(([, from, to]) => [Number(from), Number(to ?? from)]);
}

/** The names that are in the ranges, in linear time, since both may be many. The names must be in rising order. */
function within(ranges: Range[], names: string[]): Set<string> {
  const ahead = ranges.toSorted(([a], [b]) => b - a);
  const found = new Set<string>();
  for (const name of names) {
    while ((ahead.at(-1)?.[1] ?? Infinity) < Number(name)) ahead.pop();
    if ((ahead.at(-1)?.[0] ?? Infinity) <= Number(name)) found.add(name);
  }
  return found;
}

/** `names` are the folder's files. */
export function readSequences(path: string, names: string[]): MhFlags {
  const text = textOf(path);
  const numbered = names.filter((name) => /^\d+$/.test(name)).sort((a, b) => Number(a) - Number(b));
  return {
    unseen: within(rangesOf(text, 'unseen'), numbered),
    answered: within(rangesOf(text, 'replied'), numbered),
  };
}
