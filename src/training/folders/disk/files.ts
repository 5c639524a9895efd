// An mbox, an MH folder or a directory of messages as a folder. A file is read again when it changes,
// which for an mbox is all of its mail.
import { lstatSync, opendirSync, readdirSync, type Stats } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { UserError } from '../../../errors.ts';
import { keywordInHeader } from '../../../mailbox/keywords.ts';
import { NEVER_MAIL } from '../../../mailbox/listing.ts';
import { readMailFiles } from '../../../mailbox/mailboxes.ts';
import { useOfFile } from '../../../mailbox/special-use.ts';
import { type Example, fieldValue } from '../../../message/example.ts';
import { evidenceOf } from '../evidence.ts';
import { type Listing, MAX_MESSAGE_BYTES, type Sighting } from '../folder.ts';
import { type Contents, type Site, stampOf } from './contents.ts';
import { openRegular } from './guard.ts';
import { holds } from './layout.ts';
import { type MhFlags, readSequences, SEQUENCES } from './mh.ts';
import { isGone } from './problems.ts';

const [THUNDERBIRD_READ, THUNDERBIRD_REPLIED] = [1, 2];

interface MailFile {
  name: string;
  stats: Stats;
}

/** As mutt, Dovecot and Thunderbird write them. */
function headerFlags(example: Example): { seen: boolean; answered: boolean; deleted: boolean } {
  const status = fieldValue(example, 'status') + fieldValue(example, 'x-status');
  const bits = Number.parseInt(fieldValue(example, 'x-mozilla-status'), 16);
  return {
    seen: status.includes('R') || (bits & THUNDERBIRD_READ) > 0,
    answered: status.includes('A') || (bits & THUNDERBIRD_REPLIED) > 0,
    deleted: status.includes('D'),
  };
}

/** An mbox named Junk or Trash among the files is a folder of its own. */
function mayHoldMail(name: string): boolean {
  return name === SEQUENCES || !(NEVER_MAIL.test(name) || (!/\d/.test(name) && useOfFile(name)));
}

/** It costs its maker nothing, and would take hours to read. No disk packs mail a hundredfold. */
function isMostlyHoles({ size, blocks }: Stats): boolean {
  return size > Math.max(MAX_MESSAGE_BYTES, 100 * 512 * blocks);
}

export function fileContents({ path, user, onError }: Site, isDirectory: boolean): Contents {
  const directory = isDirectory ? path : dirname(path);

  function look(): MailFile[] {
    const names = isDirectory ? readdirSync(path).filter(mayHoldMail) : [basename(path)];
    return names.flatMap((name) => {
      const stats = lstatSync(join(directory, name), { throwIfNoEntry: false });
      return stats?.isFile() && stats.size > 0 ? [{ name, stats }] : [];
    });
  }

  async function* sightFile(key: string, name: string, mh: MhFlags | undefined): AsyncGenerator<Sighting> {
    const file = openRegular(join(directory, name));
    // An mbox is changed in place, so what is read of it meanwhile may be half a message.
    const isSettled = (): boolean =>
      !holds(directory, `${name}.lock`) &&
      lstatSync(join(directory, name), { throwIfNoEntry: false })?.ctimeMs === file.stats.ctimeMs;
    try {
      if (isMostlyHoles(file.stats)) throw new UserError('it is a sparse file');
      const onProblem = (_: string, reason: string): void =>
        onError(join(directory, name), new UserError(reason));
      for await (const { fingerprint, example } of readMailFiles([file.path], onProblem)) {
        const { seen, answered, deleted } = headerFlags(example);
        if (deleted && !isDirectory) continue;
        yield {
          ...evidenceOf(example, fingerprint, user),
          key,
          fingerprint,
          seen: mh ? !mh.unseen.has(name) : seen,
          answered: mh ? mh.answered.has(name) : answered,
          keyword: keywordInHeader(example),
          flagsInHeader: !mh,
          keywordInHeader: true,
          time: file.stats.ctimeMs,
          read: async () => (isSettled() ? { fingerprint, example } : undefined),
        };
      }
    } finally {
      file.close();
    }
  }

  function list(): Listing {
    const files = look();
    const listed = files.map(({ name }) => name);
    const mh = listed.includes(SEQUENCES) ? readSequences(join(path, SEQUENCES), listed) : undefined;
    const names = new Map<string, string>();
    for (const { name, stats } of files) {
      // Not by name, since MH numbers its messages anew.
      const key = `${stats.ino} ${stats.size} ${stats.mtimeMs}${mh?.answered.has(name) ? ':' : ''}`;
      if (name !== SEQUENCES) names.set(key, name);
    }
    return {
      keys: new Set(names.keys()),
      async *sight(keys) {
        for (const key of keys) {
          const name = names.get(key) as string;
          try {
            yield* sightFile(key, name, mh);
            yield { done: key };
          } catch (error) {
            if (!isGone(error)) onError(join(directory, name), error);
          }
        }
      },
    };
  }

  return {
    watched: [directory],
    watchedName: isDirectory ? undefined : basename(path),
    probe: () => (isDirectory ? opendirSync(path).closeSync() : openRegular(path).close()),
    stamp: async () => stampOf(look().map(({ stats }) => stats)),
    list: async () => list(),
  };
}
