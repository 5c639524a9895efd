// What plain `train` leaves out of the mailboxes that it is given.
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { bogogate } from '../../support/bogogate.ts';
import { delivery, newSite } from '../folders/site.ts';

const JUNK = ['Junk-E-Mail', 'Courrier ind&AOk-sirable', 'Spamverdacht.mbox', '迷惑メール', 'INBOX.Spam'];
const OTHERS = [
  'Papierkorb.sbd',
  'Éléments supprimés'.normalize('NFD'),
  '[Gmail].Bin',
  'Корзина',
  'Sent',
  'Entwürfe',
];

function write(site, path, text) {
  const file = join(site.homes, 'export', path);
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, text);
  return file;
}

test.each([
  ['ham', ['Work']],
  ['spam', ['Work', ...JUNK]],
])('--%s knows Junk and Trash by the names that folder learning does', async (label, learnt) => {
  const site = newSite();
  const names = ['Work', ...JUNK, ...OTHERS];
  for (const [at, name] of names.entries()) write(site, at % 2 ? name : `${name}/1`, delivery(`m${at}`));
  const { stderr } = await bogogate(['train', '--data', site.data, `--${label}`, join(site.homes, 'export')]);
  expect(site.labels()).toEqual(Object.fromEntries(learnt.map((name) => [`m${names.indexOf(name)}`, label])));
  expect(stderr.match(/left out/g)).toHaveLength(names.length - learnt.length);
});

test.each([[[]], [['--on-error']]])('--ham with %j leaves out mail with $Junk', async (flags) => {
  const site = newSite();
  site.useKeywords('ann', 'ann/.Archive');
  site.put('ann', delivery('kept', 'Ham'), 'Sb');
  site.put('ann', delivery('in a Maildir', 'Ham'), 'Sa');
  const file = site.put('ann/.Archive', delivery('given alone', 'Ham'), 'c');
  const mbox = write(
    site,
    'box',
    `From a@b Thu Jan  1 00:00:00 2026\n${delivery('in an mbox', 'Ham', 'X-Keywords: $junk\n')}`,
  );
  const train = (...args) => bogogate(['train', '--data', site.data, ...flags, ...args]);
  const { stderr } = await train('--ham', site.folder('ann'), file, mbox);
  expect(site.labels()).toEqual({ kept: 'ham' });
  expect(stderr.match(/has the keyword \$Junk/g)).toHaveLength(3);
  await train('--spam', file);
  expect(site.labels()['given alone']).toBe('spam');
});

test('a command that reads one message loads nothing of imapflow', async () => {
  const site = newSite();
  const spy = write(
    site,
    'spy.cjs',
    `process.on('exit', () => console.error(Object.keys(require.cache).join()));`,
  );
  const args = ['classify', '--data', site.data, site.put('ann', delivery('m'))];
  const { stderr } = await bogogate(args, { env: { NODE_OPTIONS: `--require ${spy}` } });
  expect(stderr).toContain('lmdb');
  expect(stderr).not.toContain('imapflow');
});
