// Undoes the compression that Dovecot's zlib plugin and people put on mail, as a stream. Each
// library loads on first use. Data that is damaged or cut short is a `UserError`.
import { pipeline } from 'node:stream';
import { reasonOf, UserError } from '../errors.ts';

type Chunks = AsyncIterable<Buffer>;

/** A zstd block of 4 bytes may stand for 128 KB, and all that one push unpacks is held at once. */
const ZSTD_PUSH_BYTES = 1024;
/** The most that zstd itself allows unasked, and that any of its levels writes. */
const ZSTD_WINDOW_BYTES = 2 ** 27;
/** The bzip2 library unpacks about a megabyte of input at once. No mail grows this much from that. */
const BZIP2_BURST_BYTES = 64 * 2 ** 20;

async function* gzip(packed: Chunks): Chunks {
  const { createGunzip } = await import('node:zlib');
  // A failure of either stream reaches the caller through the one that is read.
  yield* pipeline(packed, createGunzip({ chunkSize: 2 ** 16 }), () => {});
}

/** The library's stream is synchronous: data and errors come out within `write` and `end`. */
async function* bzip2(packed: Chunks): Chunks {
  const { default: unbzip2 } = await import('unbzip2-stream');
  const ready: Buffer[] = [];
  const stream = unbzip2();
  stream.on('data', (bytes: Buffer) => {
    ready.push(bytes);
    if (ready.reduce((sum, { length }) => sum + length, 0) > BZIP2_BURST_BYTES)
      throw new UserError('its bzip2 data grows too much at once; unpack it with bzip2 -d');
  });
  for await (const chunk of packed) {
    stream.write(chunk);
    yield* ready.splice(0);
  }
  stream.end();
  yield* ready;
}

async function* zstd(packed: Chunks): Chunks {
  const { Decompress } = await import('fzstd');
  const ready: Buffer[] = [];
  const decompress = new Decompress((bytes) => {
    // The library takes any window that a frame asks for, but first touches its memory after this call.
    const window = (decompress as unknown as { s?: { w?: Uint8Array } }).s?.w?.length ?? 0;
    if (window > ZSTD_WINDOW_BYTES)
      throw new UserError('its zstd data needs too much memory; unpack it with zstd -d --long=31');
    ready.push(Buffer.from(bytes));
  });
  for await (const chunk of packed) {
    for (let at = 0; at < chunk.length; at += ZSTD_PUSH_BYTES) {
      decompress.push(chunk.subarray(at, at + ZSTD_PUSH_BYTES));
      yield* ready.splice(0);
    }
  }
  decompress.push(new Uint8Array(0), true);
  yield* ready;
}

const UNPACKERS = { gzip, bzip2, zstd };

export type Compression = keyof typeof UNPACKERS;

export async function* unpacked(packed: Chunks, compression: Compression): Chunks {
  try {
    yield* UNPACKERS[compression](packed);
  } catch (error) {
    if (error instanceof UserError || (error instanceof Error && 'syscall' in error)) throw error;
    throw new UserError(`its ${compression} data is damaged or cut short (${reasonOf(error)})`);
  }
}
