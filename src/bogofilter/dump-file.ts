// Reads a dump from a file or from standard input. Every failure is a `UserError`.
import { createReadStream } from 'node:fs';
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import { codeOf, reasonOf, UserError } from '../errors.ts';
import { STANDARD_INPUT } from '../mailbox/listing.ts';
import { type Dump, PRUNE, parseDump } from './dump.ts';

/** The text is held beside its rows, at up to two bytes a character. */
const MAX_MEGABYTES = 250;

async function bytesOf(path: string): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let length = 0;
  for await (const chunk of path === STANDARD_INPUT ? process.stdin : createReadStream(path)) {
    length += chunk.length;
    if (length > MAX_MEGABYTES * 1e6) throw new Error(`it is larger than ${MAX_MEGABYTES} MB; ${PRUNE}`);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

export async function readDump(path: string): Promise<Dump> {
  const origin = path === STANDARD_INPUT ? 'standard input' : path;
  const bytes = await bytesOf(path).catch((error) => {
    const reason =
      codeOf(error) === 'EISDIR'
        ? `it is a folder; give the output of \`bogoutil -d ${path}/wordlist.db\``
        : reasonOf(error);
    throw new UserError(`cannot read ${origin}: ${reason}`);
  });
  return parseDump(legacyHookDecode(bytes, 'utf-8'), origin);
}
