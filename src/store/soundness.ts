// LMDB maps its file into memory and trusts it, so a truncated file would kill the process with SIGBUS.
// This looks at the file first, and turns damage into a `UserError`.
import { closeSync, fstatSync, mkdtempSync, openSync, readSync, rmSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { UserError } from '../errors.ts';

// Offsets in each of the two meta pages, from `MDB_page_header` and `MDB_meta` in mdb.c (64-bit builds).
const MAGIC_AT = 24;
const PAGE_SIZE_AT = 48;
const LAST_PAGE_AT = 144;
const META_BYTES = 152;
const MAGIC = 0xbeefc0de;

function readMeta(fd: number, position: number): { pageSize: number; bytes: number } | undefined {
  const meta = Buffer.alloc(META_BYTES);
  if (readSync(fd, meta, 0, META_BYTES, position) < META_BYTES) return undefined;
  if (meta.readUInt32LE(MAGIC_AT) !== MAGIC) return undefined;
  const pageSize = meta.readUInt32LE(PAGE_SIZE_AT);
  return { pageSize, bytes: (Number(meta.readBigUInt64LE(LAST_PAGE_AT)) + 1) * pageSize };
}

/** How long the file is and how long its meta pages say it is, or undefined if it has none. */
export function measure(file: string): { actual: number; expected: number } | undefined {
  const fd = openSync(file, 'r');
  try {
    const first = readMeta(fd, 0);
    const second = first && readMeta(fd, first.pageSize);
    return first && second && { actual: fstatSync(fd).size, expected: Math.max(first.bytes, second.bytes) };
  } finally {
    closeSync(fd);
  }
}

/** LMDB does not write free pages at the end, so a short file may yet be whole. Only reading it all tells. */
function survivesReading(file: string): boolean {
  const { spawnSync } = createRequire(import.meta.url)(
    'node:child_process',
  ) as typeof import('node:child_process');
  const probe = fileURLToPath(new URL('./probe.worker.js', import.meta.url));
  const scratch = mkdtempSync(join(tmpdir(), 'bogogate-'));
  try {
    return spawnSync(process.execPath, [probe, file, scratch], { stdio: 'ignore' }).status === 0;
  } finally {
    rmSync(scratch, { recursive: true });
  }
}

export class DamagedStore extends UserError {}

export function assertSound(file: string): void {
  const size = measure(file);
  if (size && (size.actual >= size.expected || survivesReading(file))) return;
  const damage = size
    ? `is truncated (${size.actual} of ${size.expected} bytes)`
    : 'is damaged, or is not a store';
  throw new DamagedStore(
    `${file} ${damage}; bring back a backup with \`bogogate restore FILE\`, or move it away to start afresh`,
  );
}
