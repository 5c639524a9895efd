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
import { type Listing, MAX_MESSAGE_BYTES } from '../folder.ts';
import { diskProblem } from '../problems.ts';
import { type Contents, type FoundMessage, type Location, listingOf, stampOf } from './contents.ts';
import { holds } from './layout.ts';
import { type MhFlags, readSequences, SEQUENCES } from './mh.ts';
import { type OpenFile, openRegular } from './safe-open.ts';

const [THUNDERBIRD_READ, THUNDERBIRD_REPLIED] = [1, 2];

interface MailFile {
  name: string;
  path: string;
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

/** A huge sparse file costs a user nothing, and takes hours to read. No disk compresses mail a hundredfold. */
function isMostlyHoles({ size, blocks }: Stats): boolean {
  return size > Math.max(MAX_MESSAGE_BYTES, 100 * 512 * blocks);
}

export function fileContents(location: Location, isDirectory: boolean): Contents {
  const { path, onProblem } = location;
  const directory = isDirectory ? path : dirname(path);

  function statFiles(): MailFile[] {
    const names = isDirectory ? readdirSync(path).filter(mayHoldMail) : [basename(path)];
    return names.flatMap((name) => {
      const stats = lstatSync(join(directory, name), { throwIfNoEntry: false });
      return stats?.isFile() && stats.size > 0 ? [{ name, path: join(directory, name), stats }] : [];
    });
  }

  async function* messagesIn(
    { name, path }: MailFile,
    file: OpenFile,
    mh?: MhFlags,
  ): AsyncGenerator<FoundMessage> {
    if (isMostlyHoles(file.stats)) throw new UserError('it is a sparse file');
    // An mbox is changed in place, so what is read of it meanwhile may be half a message.
    const isStale = (): boolean =>
      holds(directory, `${name}.lock`) ||
      lstatSync(path, { throwIfNoEntry: false })?.ctimeMs !== file.stats.ctimeMs;
    const report = (_: string, reason: string): void => onProblem(diskProblem(path, new UserError(reason)));
    for await (const { fingerprint, example } of readMailFiles([file.path], report)) {
      const { seen, answered, deleted } = headerFlags(example);
      if (deleted && !isDirectory) continue;
      yield {
        reading: { fingerprint, example },
        isStale,
        seen: mh ? !mh.unseen.has(name) : seen,
        answered: mh ? mh.answered.has(name) : answered,
        keyword: keywordInHeader(example),
        flagsInHeader: !mh,
        keywordInHeader: true,
      };
    }
  }

  async function list(): Promise<Listing> {
    const files = statFiles();
    const names = files.map(({ name }) => name);
    const mh = names.includes(SEQUENCES) ? readSequences(join(path, SEQUENCES), names) : undefined;
    // The key is not the name, since MH renumbers its messages.
    const keyOf = ({ name, stats }: MailFile): string =>
      `${stats.ino} ${stats.size} ${stats.mtimeMs}${mh?.answered.has(name) ? ':' : ''}`;
    const byKey = new Map(files.filter(({ name }) => name !== SEQUENCES).map((file) => [keyOf(file), file]));
    return listingOf(location, byKey, (file, opened) => messagesIn(file, opened, mh));
  }

  return {
    watched: [directory],
    watchedName: isDirectory ? undefined : basename(path),
    probe: () => (isDirectory ? opendirSync(path).closeSync() : openRegular(path).close()),
    stamp: async () => stampOf(statFiles().map(({ stats }) => stats)),
    list,
  };
}
