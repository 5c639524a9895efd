// The bytes of a file or of standard input, with gzip, bzip2 or zstd undone. Throws where they cannot be
// read, or are compressed in another way.
import { closeSync, openSync, readSync } from 'node:fs';
import { UserError } from '../errors.ts';
import type { Compression } from './compression.ts';
import { STANDARD_INPUT } from './listing.ts';

const READ_SIZE = 64 * 1024;
const MAGIC_BYTES = 16;

const COMPRESSED: [magic: string, compression: Compression][] = [
  ['\x1f\x8b', 'gzip'],
  ['BZh', 'bzip2'],
  ['\x28\xb5\x2f\xfd', 'zstd'],
];

const UNREADABLE: [magic: string, reason: string][] = [
  ['\xfd7zXZ\0', 'compressed with xz; unpack it with xz -d, or read it over IMAP'],
  ['Dovecot-LZ4', "compressed with Dovecot's LZ4; read it over IMAP"],
  ['CRYPTED\x03\x07', 'encrypted by Dovecot; read it over IMAP'],
  ['PK\x03\x04', 'a zip archive; unpack it first'],
  ['\xd0\xcf\x11\xe0', "in Outlook's .msg or another Office format; save the message as .eml"],
  ['!BDN', 'an Outlook .pst file; convert it with readpst'],
  ['\xff\xfe', 'saved as UTF-16; save the original message as .eml'],
  ['\xfe\xff', 'saved as UTF-16; save the original message as .eml'],
];

type Source = Generator<Buffer> | NodeJS.AsyncIterator<Buffer>;

const scratch = Buffer.allocUnsafeSlow(READ_SIZE);

/** Synchronous, as a trip through the thread pool costs more than a message. */
function* fileChunks(path: string): Generator<Buffer> {
  const file = openSync(path, 'r');
  try {
    for (let length = readSync(file, scratch); length > 0; length = readSync(file, scratch))
      yield Buffer.from(scratch.subarray(0, length));
  } finally {
    closeSync(file);
  }
}

function compressionOf(head: Buffer): Compression | undefined {
  const magic = head.toString('latin1', 0, MAGIC_BYTES);
  const unreadable = UNREADABLE.find((form) => magic.startsWith(form[0]));
  if (unreadable) throw new UserError(unreadable[1]);
  return COMPRESSED.find((form) => magic.startsWith(form[0]))?.[1];
}

/** `start` is what was taken from the source already. */
async function* streamed(start: Buffer, source: Source): AsyncGenerator<Buffer> {
  let head = start;
  async function* rejoined(): AsyncGenerator<Buffer> {
    yield head;
    yield* source;
  }

  try {
    while (head.length < MAGIC_BYTES) {
      const next = await source.next();
      if (next.done) break;
      head = Buffer.concat([head, next.value]);
    }
    const compression = compressionOf(head);
    yield* compression ? (await import('./compression.ts')).unpacked(rejoined(), compression) : rejoined();
  } finally {
    await source.return?.(undefined);
  }
}

/** No chunk is ever overwritten. A small plain file comes whole, as a stream would cost more than reading it. */
export function chunksOf(path: string): Buffer[] | AsyncIterable<Buffer> {
  if (path === STANDARD_INPUT) return streamed(Buffer.alloc(0), process.stdin[Symbol.asyncIterator]());
  const source = fileChunks(path);
  const first: Buffer = source.next().value ?? Buffer.alloc(0);
  const second = source.next();
  if (!second.done) return streamed(Buffer.concat([first, second.value]), source);
  return compressionOf(first) ? streamed(first, source) : [first];
}
