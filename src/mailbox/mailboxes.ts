// Reads every message under the given paths, in bounded memory. A path that does not exist is a UserError
// before anything is read. A file that cannot be read or is not mail is reported, and the rest goes on.
import { UserError } from '../errors.ts';
import { type Example, fieldValue, type Reading } from '../message/example.ts';
import { MessageReader } from '../message/reader.ts';
import { chunksOf } from './chunks.ts';
import { keywordOfFile } from './keywords.ts';
import { isMessageFile, listMailFiles, type MailboxOptions, STANDARD_INPUT } from './listing.ts';
import { split } from './mbox.ts';
import { type OnProblem, problemOf } from './problem.ts';

/** The name is the file's path, with `:N` after it for the Nth message of an mbox that has several. */
export type NamedReading = Reading & { name: string };

const OPENING_BYTES = 512;
const MAIL_FIELDS = ['from', 'received', 'subject', 'message-id', 'to', 'return-path', 'mime-version'];
/** What an editor or a paste leaves before a header. */
const LEAD_IN =
  /^(?:\xef\xbb\xbf)?(?:[\r\n]+(?=From |(?:From|Received|Return-Path|Delivered-To|Date|Subject|To|M[\w-]+|X-[\w-]+):))?/;
const HEADER_START = /^(?:>?From |[!-9;-~]+[ \t]*:)/;
const THUNDERBIRD_SEPARATOR = /^From (?:- |-?\r?\n)/;
const THUNDERBIRD_EXPUNGED = 0x0008;
export const EMPTY = 'the file is empty';
const MARKED_JUNK = 'left out of the ham, since it has the keyword $Junk';
const NO_HEADER = 'not mail: it has no mail header';

/** The start of a file without its lead-in. Throws where that shows it not to be mail. */
function opened(bytes: Buffer, needsHeader: boolean): Buffer {
  const start = bytes.toString('latin1', 0, OPENING_BYTES);
  const leadIn = LEAD_IN.exec(start)?.[0].length ?? 0;
  const text = start.slice(leadIn);
  if (/\r[\w-]+:/.test(text) && !bytes.subarray(0, -2).includes('\n')) {
    throw new UserError("its lines end with CR alone; convert it with tr '\\r' '\\n'");
  }
  if (!HEADER_START.test(text)) {
    if (bytes.length < OPENING_BYTES && text.trim() === '') throw new UserError(EMPTY);
    if (text.includes('\0')) throw new UserError('not mail: it holds binary data');
    if (needsHeader) throw new UserError(NO_HEADER);
  }
  return bytes.subarray(leadIn);
}

/** An mbox holds what Thunderbird deleted until it is compacted, and IMAP servers keep their state in a first message. */
function isHidden(example: Example, first: Buffer): boolean {
  const status = Number.parseInt(fieldValue(example, 'x-mozilla-status'), 16);
  if (status & THUNDERBIRD_EXPUNGED) return THUNDERBIRD_SEPARATOR.test(first.toString('latin1', 0, 8));
  return (
    fieldValue(example, 'x-imap') !== '' && fieldValue(example, 'subject').includes('FOLDER INTERNAL DATA')
  );
}

/** Reads files that `listMailFiles` gave. */
export async function* readMailFiles(
  files: string[],
  onProblem: OnProblem,
  { everything = false, label }: MailboxOptions = {},
): AsyncGenerator<NamedReading> {
  for (const path of files) {
    const needsHeader = !everything && path !== STANDARD_INPUT && !isMessageFile(path);
    let reader = new MessageReader();
    let first: Buffer | undefined;
    let count = 0;
    try {
      for await (const piece of split(chunksOf(path), isMessageFile(path))) {
        const bytes = count === 0 && !first ? opened(piece.bytes, needsHeader) : piece.bytes;
        first ??= bytes;
        reader.write(bytes);
        if (!piece.followedBy) continue;
        const { fingerprint, example } = reader.end();
        count++;
        const name = count === 1 && piece.followedBy === 'end' ? path : `${path}:${count}`;
        if (needsHeader && !MAIL_FIELDS.some((field) => fieldValue(example, field)))
          onProblem(name, NO_HEADER);
        else if (label === 'ham' && keywordOfFile(path, example) === 'junk') onProblem(name, MARKED_JUNK);
        else if (!isHidden(example, first)) yield { name, fingerprint, example };
        if (piece.followedBy === 'message') reader = new MessageReader();
        first = undefined;
      }
    } catch (error) {
      onProblem(path, problemOf(error));
    }
  }
}

export async function* readMailboxes(
  paths: string[],
  onProblem: OnProblem,
  options: MailboxOptions = {},
): AsyncGenerator<NamedReading> {
  yield* readMailFiles(listMailFiles(paths, onProblem, options), onProblem, options);
}
