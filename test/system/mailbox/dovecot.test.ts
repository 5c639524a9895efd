// Maildirs as the zlib plugin of a real Dovecot writes them.
import { execFileSync } from 'node:child_process';
import { chmodSync, readdirSync, readFileSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { spamAssassinCorpus } from '../../../scripts/corpus.ts';
import { chunksOf } from '../../../src/mailbox/chunks.ts';
import { readMailboxes } from '../../../src/mailbox/mailboxes.ts';
import { readMessage } from '../../../src/message/reader.ts';
import { commandOf, needsOf } from '../../support/dovecot.ts';
import { describeWith } from '../../support/needs.ts';
import { scratch } from '../../support/scratch.ts';

const REAL = spamAssassinCorpus()
  .filter((_, index) => index % 10 === 0)
  .map(({ path }) => readFileSync(path, 'latin1').replaceAll('\r', ''));
const SMALL = Buffer.from(REAL[0], 'latin1');
/** Several blocks long, in every format. */
const LARGE = Buffer.from(`Subject: large\n\n${REAL.join('')}`, 'latin1');

/** Gives the path of the file that Dovecot made of the message. */
function savedBy(compression, message) {
  const home = scratch();
  chmodSync(home, 0o777);
  const config = join(home, 'dovecot.conf');
  writeFileSync(
    config,
    `base_dir = ${home}/run
state_dir = ${home}/run
log_path = /dev/stderr
stats_writer_socket_path =
ssl = no
mail_uid = 65534
mail_gid = 65534
mail_location = maildir:${home}/Maildir
mail_plugins = zlib
plugin {
  zlib_save = ${compression}
}
`,
  );
  const env = { PATH: process.env.PATH, USER: 'nobody', HOME: home };
  execFileSync(...commandOf('2.3', 'doveadm', ['-c', config, 'save']), { input: message, env });
  const folder = join(home, 'Maildir/new');
  return join(folder, readdirSync(folder)[0]);
}

async function readAll(file) {
  const [readings, problems] = [[], []];
  for await (const { name: _, ...reading } of readMailboxes([file], (_, reason) => problems.push(reason)))
    readings.push(reading);
  return { readings, problems };
}

describeWith(needsOf('2.3'), "Dovecot's compressed messages", () => {
  test.each(['gz', 'bz2', 'zstd'])('%s gives the message back', async (compression) => {
    for (const message of [SMALL, LARGE]) {
      const file = savedBy(compression, message);
      expect(readFileSync(file).length).toBeLessThan(message.length);
      const chunks = [];
      for await (const chunk of chunksOf(file)) chunks.push(chunk);
      expect(Buffer.concat(chunks).equals(message)).toBe(true);
      expect(await readAll(file)).toEqual({ readings: [readMessage(message)], problems: [] });
    }
  });

  test.each(['gz', 'bz2', 'zstd'])('%s that is cut short gives no message', async (compression) => {
    const file = savedBy(compression, SMALL);
    const { length } = readFileSync(file);
    for (const kept of [length - 1, length >> 1, 20, 6, 4]) {
      truncateSync(file, kept);
      const { readings, problems } = await readAll(file);
      expect(readings, `${kept} bytes`).toEqual([]);
      expect(problems, `${kept} bytes`).toEqual([expect.stringMatching(/cut short|empty/)]);
    }
  });

  test('bz2 that would fill the memory at once is refused', async () => {
    const file = savedBy('bz2', Buffer.alloc(1e6, 'Subject: again\n'));
    writeFileSync(file, Buffer.concat(Array(1000).fill(readFileSync(file))));
    expect((await readAll(file)).problems).toEqual([expect.stringMatching(/grows too much/)]);
  });

  test.each([
    ['lz4', /LZ4; read it over IMAP/],
    ['deflate', /not mail/],
  ])('%s is named, and not learnt as noise', async (compression, reason) => {
    expect(await readAll(savedBy(compression, SMALL))).toEqual({
      readings: [],
      problems: [expect.stringMatching(reason)],
    });
  });
});
