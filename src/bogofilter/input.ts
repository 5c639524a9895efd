// The messages that a request names. A file that cannot be read is reported, and the rest goes on.
import { tmpdir } from 'node:os';
import { Spool } from '../filter/spool.ts';
import { withoutVerdictFields } from '../filter/x-bogosity.ts';
import { chunksOf } from '../mailbox/chunks.ts';
import { isMessageFile, listMailFiles, type MailboxOptions, STANDARD_INPUT } from '../mailbox/listing.ts';
import { split } from '../mailbox/mbox.ts';
import { type OnProblem, problemOf } from '../mailbox/problem.ts';
import type { Reading } from '../message/example.ts';
import { MessageReader } from '../message/reader.ts';
import type { Request } from './flags.ts';

/** Where -p keeps a message until its verdict is known. */
const SPACE = { folder: tmpdir(), budget: 64 * 2 ** 20, used: 0 };

export interface Message {
  file: string;
  reading: Reading;
  /** For -p: its bytes as they came, until the next message is asked for. */
  spool?: Spool;
}

/** With -b each name is taken as it comes, since a caller may wait for its verdict before it sends the next. */
export async function* filesOf(
  { paths }: Request,
  onProblem: OnProblem,
  options?: MailboxOptions,
): AsyncGenerator<string> {
  if (!paths) return yield STANDARD_INPUT;
  const names =
    paths === 'listed' ? (await import('node:readline')).createInterface({ input: process.stdin }) : paths;
  for await (const name of names) {
    if (name === '') continue;
    try {
      yield* listMailFiles([name === STANDARD_INPUT ? './-' : name], onProblem, options);
    } catch (error) {
      onProblem(name, problemOf(error));
    }
  }
}

async function* messagesIn(file: string, { mbox, passThrough }: Request): AsyncGenerator<Message> {
  // Standard input is mail in delivery. The sender chose its first bytes, so it is never unpacked or refused.
  const chunks = file === STANDARD_INPUT ? process.stdin : chunksOf(file);
  let reader = new MessageReader();
  let spool: Spool | undefined;
  for await (const { bytes, followedBy } of split(chunks, !mbox || isMessageFile(file))) {
    reader.write(bytes);
    if (passThrough) spool ??= new Spool({ ...SPACE });
    spool?.write(bytes);
    if (!followedBy) continue;

    const reading = reader.end();
    yield { file, reading: passThrough ? withoutVerdictFields(reading) : reading, spool };
    spool?.free();
    spool = undefined;
    if (followedBy === 'message') reader = new MessageReader();
  }
}

/** Any text is a message to score, and a file is one message unless -M is given. */
export async function* messagesToScore(request: Request, onProblem: OnProblem): AsyncGenerator<Message> {
  for await (const file of filesOf(request, onProblem, { everything: true })) {
    try {
      yield* messagesIn(file, request);
    } catch (error) {
      onProblem(file, problemOf(error));
    }
  }
}
