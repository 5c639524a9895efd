// A Maildir as a folder. Its names tell what changed, so no known message is opened again.
import { lstatSync, opendirSync, readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { UserError } from '../../../errors.ts';
import { chunksOf } from '../../../mailbox/chunks.ts';
import { MAILDIR_FLAGS, maildirKeywords } from '../../../mailbox/keywords.ts';
import { TooBig } from '../../../mailbox/problem.ts';
import { MessageReader } from '../../../message/reader.ts';
import { type Flags, keySuffix, type Listing, MAX_MESSAGE_BYTES } from '../folder.ts';
import { type Contents, type FoundMessage, type Location, listingOf, stampOf } from './contents.ts';
import type { OpenFile } from './safe-open.ts';

/** Listed in this order, so that a message that moves from `new` to `cur` meanwhile is not missed. */
const PARTS = ['new', 'cur'];

type MaildirFile = Flags & { path: string };

function addFiles(part: string, files: Map<string, MaildirFile>): void {
  const keywordOf = maildirKeywords(dirname(part));
  for (const entry of readdirSync(part, { withFileTypes: true })) {
    const { name } = entry;
    const info = MAILDIR_FLAGS.exec(name);
    const flags = info?.[1] ?? '';
    // T is deleted, and D a draft.
    if (!entry.isFile() || name.startsWith('.') || /[TD]/.test(flags)) continue;
    // The store's keys cannot hold every control character.
    const unique = name.slice(0, info?.index).replace(/\p{Cc}/gu, encodeURIComponent);
    const file = {
      path: `${part}/${name}`,
      seen: flags.includes('S'),
      answered: flags.includes('R'),
      keyword: keywordOf(flags),
    };
    files.set(unique + keySuffix(file), file);
  }
}

async function* messageIn({ path: _, ...flags }: MaildirFile, file: OpenFile): AsyncGenerator<FoundMessage> {
  const reader = new MessageReader();
  let size = 0;
  for await (const chunk of chunksOf(file.path)) {
    size += chunk.length;
    if (Math.max(size, file.stats.size) > MAX_MESSAGE_BYTES)
      throw new TooBig('a message of over 256 MB is not read');
    reader.write(chunk);
  }
  const reading = reader.end();
  if (reading.example.fields.length > 0) yield { ...flags, reading };
}

export function maildirContents(location: Location): Contents {
  const { path } = location;
  const directories = PARTS.map((part) => join(path, part));

  function statParts(): { parts: string[]; changedAt: number; stamp: string | undefined } {
    const found = directories.flatMap((part) => {
      const stats = lstatSync(part, { throwIfNoEntry: false });
      if (stats && !stats.isDirectory()) throw new UserError(`${part} is not a directory`);
      return stats ? [{ part, stats }] : [];
    });
    // A Maildir that is gone, as with its disk, is not an empty one.
    if (found.length === 0) throw Object.assign(new Error(`${path} is gone`), { code: 'ENOENT' });
    const times = found.map(({ stats }) => stats.ctimeMs);
    const stamp = stampOf(found.map(({ stats }) => stats));
    return { parts: found.map(({ part }) => part), changedAt: Math.max(0, ...times), stamp };
  }

  async function list(): Promise<Listing> {
    const files = new Map<string, MaildirFile>();
    const before = statParts();
    for (const part of before.parts) addFiles(part, files);
    const { changedAt } = statParts();
    // A listing can miss a file that is renamed while it is made.
    if (changedAt !== before.changedAt) for (const part of before.parts) addFiles(part, files);
    return { ...listingOf(location, files, messageIn), changedAt };
  }

  function probe(): void {
    for (const part of statParts().parts) opendirSync(part).closeSync();
  }

  return { watched: directories, probe, stamp: async () => statParts().stamp, list };
}
