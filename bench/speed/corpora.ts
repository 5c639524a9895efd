// The mail that is timed, laid out as folders of one message a file.
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { CorpusFile } from '../../scripts/corpus.ts';
import type { Label } from '../../src/message/example.ts';
import { seeded } from '../../src/scoring/random.ts';
import { scratch } from './measure.ts';

/** About as many as a new message of the SpamAssassin corpus brings. */
const NEW_WORDS = 24;

export interface Corpus {
  name: string;
  files: CorpusFile[];
}

export type Folders = Record<Label, string>;

/** A later copy gets words of its own, so that it is another message and the vocabulary keeps growing. */
export function copyOf(bytes: Buffer, copy: number, seed: number): Buffer {
  if (copy === 0) return bytes;
  const random = seeded(copy * 1_000_003 + seed);
  const words = Array.from({ length: NEW_WORDS }, () => `w${Math.floor(random() * 36 ** 6).toString(36)}`);
  const text = bytes.toString('latin1').replace(/^Subject:/im, `$& ${words.join(' ')}`);
  return Buffer.from(text, 'latin1');
}

/** Writes `count` messages, going round the files as often as that takes. */
export function layOut(files: CorpusFile[], count = files.length, firstCopy = 0): Folders {
  const root = scratch();
  const folders = { spam: join(root, 'spam'), ham: join(root, 'ham') };
  for (const folder of Object.values(folders)) mkdirSync(folder);
  // Spread over the list, so that a part of a round has both classes too.
  const stride = files.length % 7919 === 0 ? 1 : 7919;
  for (let n = 0; n < count; n++) {
    const at = (n * stride) % files.length;
    const bytes = copyOf(readFileSync(files[at].path), firstCopy + Math.floor(n / files.length), at);
    writeFileSync(join(folders[files[at].label], `${n}.eml`), bytes);
  }
  return folders;
}

/** Every third message trains, and the rest are scored. */
export function deal(files: CorpusFile[]): { train: CorpusFile[]; test: CorpusFile[] } {
  return { train: files.filter((_, at) => at % 3 === 0), test: files.filter((_, at) => at % 3 !== 0) };
}

/** The paths in a folder, a line each, as `bogofilter -b` reads them. */
export function namesIn(...folders: string[]): string {
  return folders.flatMap((folder) => readdirSync(folder).map((name) => `${join(folder, name)}\n`)).join('');
}

/** As it would arrive: with CRLF, and without an mbox `From ` line. */
export function asSent({ path }: CorpusFile): Buffer {
  const text = readFileSync(path, 'latin1').replace(/^From .*\n/, '');
  return Buffer.from(`${text}${text.endsWith('\n') ? '' : '\n'}`.replace(/\r?\n/g, '\r\n'), 'latin1');
}
