// The `folders` table as release 1.0 wrote it.
import { basename } from 'node:path';
import { expect, test } from 'vitest';
import { fieldValue } from '../../../src/message/example.ts';
import { readMessage } from '../../../src/message/reader.ts';
import { shortHash } from '../../../src/training/folders/evidence.ts';
import { delivery, later, newSite } from './site.ts';

const IDENTITY = ['x-bogosity', 'received', 'delivered-to', 'message-id', 'date', 'from', 'subject'];

/** Delivers a message, and notes it as a pass of 1.0 did. */
function remembered(site, name, subject, verdict, flags, act) {
  const text = delivery(subject, verdict, `Message-ID: <${subject}@example.org>\n`);
  const file = site.put(name, text, flags);
  const { fingerprint, example } = readMessage(Buffer.from(text));
  const id = shortHash(
    [fingerprint, ...IDENTITY.map((field) => fieldValue(example, field).replace(/\s/g, ''))].join('\n'),
  );
  const [owner, folder] = ['ann', `ann\nfolder:${site.folder(name)}`].map(shortHash);
  const marked = /[FR]/.test(flags);
  const key = basename(file).split(':')[0] + (marked ? ':' : '');
  const at = Date.now();
  const record = {
    owner,
    stamp: '',
    lookedAt: at,
    foundAt: at,
    spam: 1,
    receives: false,
    isBehind: false,
    unfinished: [],
  };
  const places = [{ folder, key, label: name.endsWith('Junk') ? 'spam' : 'ham', at }];
  const history = {
    places,
    leftAt: 0,
    isLeavingDated: false,
    seen: true,
    marked,
    ...(act && { act: { label: act, time: at } }),
  };
  site.store.write(() => {
    site.store.tables.folders.putSync(['folder', folder], record);
    site.store.tables.folders.putSync(['keys', folder, key], [id]);
    site.store.tables.folders.putSync(['trace', owner, id], history);
  });
  return file;
}

test('what 1.0 saw is not learnt again, and moves from where it saw mail count', async () => {
  const site = newSite();
  site.useKeywords('ann', 'ann/.Junk');
  remembered(site, 'ann', 'guessed', 'Spam', 'S', 'ham');
  remembered(site, 'ann', 'flagged', 'Ham', 'FS', 'ham');
  remembered(site, 'ann', 'marked by a rule', 'Spam', 'Sa');
  remembered(site, 'ann', 'rescued with its keyword', 'Ham', 'Sc', 'ham');
  remembered(site, 'ann/.Junk', 'junked with its keyword', 'Spam', 'Sb', 'spam');
  const early = remembered(site, 'ann/.Junk', 'early', 'Spam', 'S');
  const late = remembered(site, 'ann/.Junk', 'late', 'Spam', 'S');
  const pressed = remembered(site, 'ann', 'pressed', 'Spam', 'S');
  await later();
  site.move(early, 'ann');
  expect(await site.pass()).toEqual({ early: 'ham' });
  site.move(late, 'ann');
  site.flag(pressed, 'Sa');
  expect(await site.pass()).toEqual({ early: 'ham', late: 'ham', pressed: 'spam' });
  expect(site.tally.read).toBe(2);
});
