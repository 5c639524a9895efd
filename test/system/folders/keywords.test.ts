import { execFileSync } from 'node:child_process';
import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { forget } from '../../../src/training/forget.ts';
import { delivery, newSite } from './site.ts';

const [JUNK, NOT_JUNK, THUNDERBIRD_JUNK, THUNDERBIRD_PASSED, APPLE_PASSED] = ['a', 'b', 'c', 'd', 'be'];

function siteWithKeywords() {
  const site = newSite();
  site.useKeywords('ann', 'ann/.Junk', 'ann/.Archive');
  return site;
}

// Each step is what the next pass finds: a folder and flags.
test.each([
  ['Ham', 'spam', ['ann', JUNK]],
  ['Ham', 'spam', ['ann/.Archive', JUNK]],
  ['Ham', 'spam', ['ann', ''], ['ann', THUNDERBIRD_JUNK]],
  ['Ham', 'spam', ['ann/.Archive', ''], ['ann/.Archive', JUNK]],
  ['Ham', 'spam', ['ann', APPLE_PASSED], ['ann', JUNK + APPLE_PASSED]],
  ['Ham', 'spam', ['ann/.Junk', APPLE_PASSED]],
  ['Ham', 'spam', ['ann', ''], ['ann/.Junk', NOT_JUNK]],
  ['Ham', 'spam', ['ann', JUNK], ['ann', `R${JUNK}`], ['ann/.Archive', JUNK]],
  ['Ham', undefined, ['ann/.Junk', NOT_JUNK]],
  ['Ham', 'ham', ['ann', THUNDERBIRD_JUNK], ['ann', THUNDERBIRD_PASSED]],
  ['Ham', 'ham', ['ann', THUNDERBIRD_JUNK], ['ann', NOT_JUNK + THUNDERBIRD_JUNK]],
  ['Unsure', 'ham', ['ann', ''], ['ann', NOT_JUNK]],
  ['Spam', 'ham', ['ann/.Junk', NOT_JUNK]],
  ['Spam', 'spam', ['ann/.Junk', ''], ['ann/.Junk', NOT_JUNK], ['ann/.Junk', JUNK]],
  ['Spam', 'spam', ['ann', ''], ['ann', JUNK]],
  ['Spam', undefined, ['ann', JUNK], ['ann', `RS${JUNK}`]],
  ['Spam', undefined, ['ann/.Junk', ''], ['ann/.Junk', JUNK]],
  ['Spam', undefined, ['ann/.Junk', ''], ['ann', JUNK]],
  ['Spam', undefined, ['ann', ''], ['ann', `S${THUNDERBIRD_PASSED}`]],
  ['Spam', undefined, ['ann', `S${APPLE_PASSED}`]],
])('%s mail gives %s after %j %j %j', async (verdict, label, ...[[folder, flags], ...steps]) => {
  const site = siteWithKeywords();
  let file = site.put(folder, delivery('m', verdict), flags);
  await site.pass();
  for (const step of steps) {
    file = site.move(file, ...step);
    await site.pass();
  }
  expect(site.labels().m).toBe(label);
});

test('a keyword that was forgotten is not learnt again, but a new one is', async () => {
  const site = siteWithKeywords();
  let file = site.put('ann', delivery('m', 'Ham'), JUNK);
  expect(await site.pass()).toEqual({ m: 'spam' });
  forget(site.store, { user: 'ann' });
  file = site.flag(file, `RS${JUNK}`);
  expect(await site.pass()).toEqual({});
  site.loseState();
  expect(await site.pass()).toEqual({});
  site.flag(file, NOT_JUNK);
  expect(await site.pass()).toEqual({ m: 'ham' });
});

test('in an mbox a keyword counts once it changes, since a sender can write one', async () => {
  const site = newSite({ spam: [], ham: ['*/mail/*'] });
  const [forged, junked] = [delivery('forged', 'Spam', 'X-Keywords: $NotJunk\n'), delivery('junked', 'Ham')];
  const write = (name, ...texts) =>
    writeFileSync(
      join(site.homes, 'ann/mail', name),
      texts.map((text) => `From a@example.org Thu Jan  1 00:00:00 2026\n${text}\n`).join(''),
    );
  mkdirSync(join(site.homes, 'ann/mail'));
  write('Inbox', forged, junked);
  write('Archive', delivery('archived', 'Ham', 'X-Keywords: $Junk\n'));
  expect(await site.pass()).toEqual({});
  write('Inbox', forged, junked.replace('\n\n', '\nX-Keywords: $Label1 $Junk   \n\n'));
  expect(await site.pass()).toEqual({ junked: 'spam' });
});

test('a link in place of the keywords stops only that folder, and a FIFO none', async () => {
  const site = newSite();
  symlinkSync('/dev/zero', join(site.folder('ann/.Archive'), 'dovecot-keywords'));
  execFileSync('mkfifo', [join(site.folder('ann/.Junk'), 'dovecot-keywords')]);
  for (const folder of ['ann/.Archive', 'ann/.Junk']) site.put(folder, delivery(folder, 'Ham'), JUNK);
  expect(await site.pass()).toEqual({ 'ann/.Junk': 'spam' });
  expect(site.problems).toMatchObject([{ name: site.folder('ann/.Archive') }]);
});
