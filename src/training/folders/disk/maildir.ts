// A Maildir as a folder. Its names tell what changed, so no known message is opened again.
import { lstatSync, opendirSync, readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { UserError } from '../../../errors.ts';
import { chunksOf } from '../../../mailbox/chunks.ts';
import { type JunkKeyword, MAILDIR_FLAGS, maildirKeywords } from '../../../mailbox/keywords.ts';
import { TooBig } from '../../../mailbox/problem.ts';
import { MessageReader } from '../../../message/reader.ts';
import { evidenceOf } from '../evidence.ts';
import { keySuffix, type Listing, MAX_MESSAGE_BYTES, type Sighting, TOO_BIG } from '../folder.ts';
import { type Contents, type Site, stampOf } from './contents.ts';
import { openRegular } from './guard.ts';
import { isGone } from './problems.ts';

/** In this order, a message that a client takes from one to the other meanwhile is in a listing. */
const PARTS = ['new', 'cur'];

interface MaildirFile {
  path: string;
  seen: boolean;
  answered: boolean;
  keyword: JunkKeyword;
}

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

async function sightFile(
  key: string,
  { path, ...flags }: MaildirFile,
  user: string,
): Promise<Sighting | undefined> {
  const file = openRegular(path);
  try {
    const reader = new MessageReader();
    let size = 0;
    for await (const chunk of chunksOf(file.path)) {
      size += chunk.length;
      if (Math.max(size, file.stats.size) > MAX_MESSAGE_BYTES) throw new TooBig(TOO_BIG);
      reader.write(chunk);
    }
    const reading = reader.end();
    if (reading.example.fields.length === 0) return undefined;
    return {
      ...evidenceOf(reading.example, reading.fingerprint, user),
      key,
      fingerprint: reading.fingerprint,
      ...flags,
      flagsInHeader: false,
      keywordInHeader: false,
      time: file.stats.ctimeMs,
      read: async () => reading,
    };
  } finally {
    file.close();
  }
}

export function maildirContents({ path, user, onError }: Site): Contents {
  const directories = PARTS.map((part) => join(path, part));

  function look(): { parts: string[]; changedAt: number; stamp: string | undefined } {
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

  function list(): Listing {
    const files = new Map<string, MaildirFile>();
    const before = look();
    for (const part of before.parts) addFiles(part, files);
    const { changedAt } = look();
    // A listing can miss a file that is renamed while it is made.
    if (changedAt !== before.changedAt) for (const part of before.parts) addFiles(part, files);
    return {
      keys: new Set(files.keys()),
      changedAt,
      async *sight(keys) {
        for (const key of keys) {
          const file = files.get(key) as MaildirFile;
          try {
            const sighting = await sightFile(key, file, user);
            if (sighting) yield sighting;
            yield { done: key };
          } catch (error) {
            if (!isGone(error)) onError(file.path, error);
            if (error instanceof TooBig) yield { done: key };
          }
        }
      },
    };
  }

  function probe(): void {
    for (const part of look().parts) opendirSync(part).closeSync();
  }

  return { watched: directories, probe, stamp: async () => look().stamp, list: async () => list() };
}
