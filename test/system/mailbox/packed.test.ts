// Small files that unpack to far more than any mail.
import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { bogogate } from '../../support/bogogate.ts';
import { describeWith } from '../../support/needs.ts';
import { scratch } from '../../support/scratch.ts';
import { delivery, newSite } from '../folders/site.ts';

const HEADER = 'From a@example.org Thu Jan  1 00:00:00 2026\nSubject: packed\n\n';
const MOST_MB = 400;

const repeated = (bytes, times) => Buffer.concat(Array(times).fill(bytes));
const bzip2 = (input) => execFileSync('bzip2', { input });

/** RFC 8878 §3.1.1: a frame with the header as a raw block, and then blocks that each repeat one byte. */
function zstd(windowLog, blocks, blockSize) {
  const block = (type, size, isLast, content) => {
    const head = Buffer.alloc(3);
    head.writeUIntLE((size << 3) | (type << 1) | isLast, 0, 3);
    return Buffer.concat([head, Buffer.from(content)]);
  };
  return Buffer.concat([
    Buffer.from([0x28, 0xb5, 0x2f, 0xfd, 0, (windowLog - 10) << 3]),
    block(0, HEADER.length, 0, HEADER),
    repeated(block(1, blockSize, 0, 'a'), blocks),
    block(0, 0, 1, ''),
  ]);
}

/** Runs the command, and also gives the most memory that it held. */
async function measured(args) {
  const [preload, peak] = [join(scratch(), 'peak.cjs'), join(scratch(), 'peak')];
  writeFileSync(
    preload,
    `process.on('exit', () => require('node:fs').writeFileSync('${peak}', String(process.resourceUsage().maxRSS)));`,
  );
  const result = await bogogate(args, { env: { NODE_OPTIONS: `--require ${preload}` } });
  return { ...result, megabytes: Number(readFileSync(peak, 'utf8')) / 1024 };
}

describeWith(['bzip2'], 'a packed file that grows without measure', () => {
  test.each([
    ['bzip2', () => Buffer.concat([bzip2(HEADER), repeated(bzip2(Buffer.alloc(45e6, 'a')), 4)])],
    ['gzip', () => Buffer.concat([gzipSync(HEADER), repeated(gzipSync(Buffer.alloc(1e7, 'a')), 30)])],
    ['zstd', () => zstd(21, 3000, 2 ** 17)],
    ['zstd, with oversized blocks', () => zstd(21, 300, 2 ** 21 - 1)],
    ['zstd, with many wide frames', () => repeated(zstd(27, 0, 0), 1000)],
    ['zstd, with empty blocks', () => zstd(24, 20_000, 0)],
  ])('in %s, is named and passed over in bounded memory', async (_, pack) => {
    const site = newSite();
    const file = site.put('ann/.Junk', pack());
    site.put('ann/.Junk', delivery('beside it', 'Ham'));
    for (const command of [['train', '--sync', '--spam'], ['classify']]) {
      const { stderr, megabytes } = await measured([
        '--data',
        site.data,
        ...command,
        site.folder('ann/.Junk'),
      ]);
      expect(megabytes).toBeLessThan(MOST_MB);
      expect(stderr).toMatch(new RegExp(`${file}: its \\w+ data (grows too much|needs too much|is damaged)`));
    }
    expect(site.labels()).toEqual({ 'beside it': 'spam' });
  });

  test('in zstd, costs no more memory than it holds, whatever window it asks for', async () => {
    const site = newSite();
    // RFC 8878 §3.1.2: a frame of 256 bytes to skip.
    const gap = Buffer.concat([Buffer.from([0x50, 0x2a, 0x4d, 0x18, 0, 1, 0, 0]), Buffer.alloc(256)]);
    site.put('ann/.Junk', repeated(Buffer.concat([zstd(27, 1, 10), gap]), 20));
    const args = ['--data', site.data, 'train', '--sync', '--spam', site.folder('ann/.Junk')];
    expect((await measured(args)).megabytes).toBeLessThan(MOST_MB / 2);
  });

  test('is not unpacked again at each pass', async () => {
    const site = newSite();
    site.put('ann/.Junk', zstd(21, 3000, 2 ** 17));
    await site.pass();
    expect(site.problems).toHaveLength(1);
    await site.pass();
    expect(site.problems).toEqual([]);
  });
});
