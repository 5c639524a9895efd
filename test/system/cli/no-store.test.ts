import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { bogogate } from '../../support/bogogate.ts';
import { fileOf, mail } from '../../support/mail.ts';
import { scratch } from '../../support/scratch.ts';

const ID = '0123456789ab';
const PLACES = { MAIL: fileOf(mail()), NEW: join(scratch(), 'new') };

test.each([
  ['status', 0],
  ['classify MAIL', 0],
  ['explain MAIL', 0],
  ['review', 0],
  ['queue list', 0],
  [`queue show ${ID}`, 1],
  [`queue label ${ID} ham`, 1],
  ['quarantine list', 0],
  [`quarantine show ${ID}`, 1],
  [`quarantine release ${ID}`, 1],
  [`quarantine confirm ${ID}`, 1],
  ['quarantine confirm --all', 1],
  [`quarantine delete ${ID}`, 1],
  ['quarantine delete --all', 0],
  ['forget MAIL', 1],
  ['forget --source train', 1],
  ['rebuild', 1],
  ['train --rounds 2', 1],
  ['rollback', 1],
  ['backup NEW', 1],
  ['restore MAIL', 1],
  ['import --remove old', 1],
  ['bogofilter -SB MAIL', 3],
  ['bogofilter -NB MAIL', 3],
])('`%s` makes nothing in a mistyped --data', async (line, expected) => {
  const parent = scratch();
  const args = line.split(' ').map((word) => PLACES[word] ?? word);
  const { code, stderr } = await bogogate(['--data', join(parent, 'mistyped'), ...args]);
  expect([code, readdirSync(parent)], stderr).toEqual([expected, []]);
});

test('`link` makes no secret in a folder that has no store', async () => {
  const data = scratch();
  const { code, stderr } = await bogogate(['--data', data, 'link', '--token']);
  expect([code, stderr, readdirSync(data)]).toEqual([1, expect.stringContaining('no store'), []]);
});
