import { mkdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { pruneFolders, REMEMBERED_FOR } from '../../../src/store/folders.ts';
import { expire } from '../../../src/training/expiry.ts';
import { CLOCK_STEP } from '../../../src/training/folders/folder.ts';
import { forget } from '../../../src/training/forget.ts';
import { listCorpora, trainCorpora } from '../../../src/training/mailboxes.ts';
import { decisionsIn, delivery, later, mail, makeMaildir, newSite } from './site.ts';

describe('mail that is found lying in a folder', () => {
  test.each([
    ['ann', 'Ham', undefined, undefined],
    ['ann', 'Ham', 'S', undefined],
    ['ann', 'Unsure', 'S', undefined],
    ['ann', undefined, 'S', undefined],
    ['ann', 'Spam', undefined, undefined],
    ['ann', 'Spam', '', undefined],
    ['ann', 'Spam', 'S', undefined],
    ['ann', 'Ham', 'RS', 'ham'],
    ['ann', 'Unsure', 'F', undefined],
    ['ann', 'Ham', 'RST', undefined],
    ['ann', 'Ham', 'Sab', undefined],
    ['ann/.Junk', 'Spam', undefined, undefined],
    ['ann/.Junk', 'Spam', 'S', undefined],
    ['ann/.Junk', 'Spam', 'FRS', undefined],
    ['ann/.Junk', 'Ham', undefined, 'spam'],
    ['ann/.Junk', 'Unsure', 'S', 'spam'],
    ['ann/.Junk', undefined, 'S', undefined],
    ['ann/.Archive', 'Ham', 'S', 'ham'],
    ['ann/.Archive', 'Spam', undefined, 'ham'],
    ['ann/.Archive', undefined, 'S', 'ham'],
    ['ann/.Archive', undefined, 'DS', undefined],
  ])('in %s, with verdict %s and flags %s, gives %s', async (folder, verdict, flags, label) => {
    const site = newSite();
    site.put(folder, delivery('m', verdict), flags);
    expect((await site.pass()).m).toBe(label);
  });

  test('goes by the topmost verdict', async () => {
    const site = newSite();
    site.put('ann', delivery('delivered', 'Ham', 'X-Bogosity: Spam\n'), 'S');
    site.put('ann/.Junk', delivery('filed', 'Spam', 'X-Bogosity: Ham\n'));
    site.put('ann/.Junk', delivery('moved', 'Ham', 'X-Bogosity: Spam\n'));
    expect(await site.pass()).toEqual({ moved: 'spam' });
  });

  test('is no label where another filter filed it', async () => {
    const site = newSite();
    site.put('ann/.Junk', delivery('filed', undefined, 'X-Spam-Flag: YES\n'));
    site.put('ann/.Junk', delivery('filed against our verdict', 'Ham', 'X-Spam-Flag: YES\n'));
    const file = site.put('ann', delivery('moved', 'Ham', 'X-Spam-Flag: YES\n'));
    expect(await site.pass()).toEqual({});
    site.move(file, 'ann/.Junk');
    expect(await site.pass()).toEqual({ moved: 'spam' });
  });

  test('is not collected if its owner wrote it', async () => {
    const site = newSite();
    site.put('ann/.Archive', mail('reply').replace('someone@example.org', 'Ann <ann@example.test>'), 'S');
    expect(await site.pass()).toEqual({});
  });

  test('records the folder and its owner', async () => {
    const site = newSite();
    site.put('bob/.Junk', delivery('m', 'Ham'));
    await site.pass();
    expect(decisionsIn(site.store).m).toMatchObject({
      source: `folder:${site.homes}/bob/Maildir/.Junk`,
      user: 'bob',
    });
  });
});

describe('where no rule files Spam', () => {
  test('reading it in the inbox does not make it ham', async () => {
    const site = newSite();
    const file = site.put('ann', delivery('seen arriving', 'Spam'));
    await site.pass();
    site.flag(file, 'S');
    site.put('ann', delivery('read between passes', 'Spam'), 'S');
    expect(await site.pass()).toEqual({});
  });

  test('nor does reading it before any pass has seen it, however much Junk holds', async () => {
    const site = newSite();
    for (let count = 0; count < 10; count++) site.put('ann/.Junk', delivery(`filed${count}`, 'Spam'));
    await site.pass();
    site.put('ann', delivery('m', 'Spam'), 'S');
    expect(await site.pass()).toEqual({});
  });

  test('an old inbox full of read Spam is not ham', async () => {
    const site = newSite();
    for (let count = 0; count < 20; count++) site.put('ann', delivery(`m${count}`, 'Spam'), 'S');
    expect(await site.pass()).toEqual({});
  });

  test('moving it to Junk is a label', async () => {
    const site = newSite();
    const file = site.put('ann', delivery('m', 'Spam'));
    await site.pass();
    site.move(file, 'ann/.Junk');
    expect(await site.pass()).toEqual({ m: 'spam' });
  });
});

describe('a move', () => {
  test.each([
    ['Spam', ['ann/.Junk', 'ann'], 'ham'],
    ['Spam', ['ann/.Junk', 'ann/.Archive'], 'ham'],
    ['Spam', ['ann/.Junk', 'ann/.Trash'], undefined],
    ['Spam', ['ann/.Junk', 'ann/.Trash', 'ann/.Junk'], undefined],
    ['Spam', ['ann/.Junk', 'ann/.Trash', 'ann'], 'ham'],
    ['Spam', ['ann/.Junk', 'ann', 'ann/.Junk'], 'spam'],
    ['Ham', ['ann', 'ann/.Junk'], 'spam'],
    ['Ham', ['ann', 'ann/.Junk', 'ann'], 'ham'],
    ['Ham', ['ann', 'ann/.Junk', 'ann/.Trash'], 'spam'],
    ['Ham', ['ann', 'ann/.Junk', 'ann/.Archive'], 'ham'],
    ['Ham', ['ann', 'ann/.Trash', 'ann'], undefined],
    ['Unsure', ['ann', 'ann/.Archive'], 'ham'],
    [undefined, ['ann', 'ann/.Junk'], 'spam'],
    [undefined, ['ann/.Junk', 'ann'], 'ham'],
  ])('of %s along %j gives %s', async (verdict, [first, ...way], label) => {
    const site = newSite();
    let file = site.put(first, delivery('m', verdict));
    await site.pass();
    for (const folder of way) {
      file = site.move(file, folder);
      await site.pass();
    }
    expect(site.labels().m).toBe(label);
    rmSync(file);
    expect((await site.pass()).m).toBe(label);
  });

  test('counts when it is seen half done, in either half', async () => {
    const site = newSite();
    const inInbox = site.put('ann', delivery('m', 'Ham'), 'S');
    const inJunk = site.copy(inInbox, 'ann/.Junk');
    expect(await site.pass()).toEqual({ m: 'spam' });
    rmSync(inInbox);
    expect(await site.pass()).toEqual({ m: 'spam' });
    site.copy(inJunk, 'ann');
    expect(await site.pass()).toEqual({ m: 'ham' });
    rmSync(inJunk);
    expect(await site.pass()).toEqual({ m: 'ham' });
  });

  test('is not undone by answering the copy that stayed behind', async () => {
    const site = newSite();
    const file = site.put('ann', delivery('m', 'Ham'), 'S');
    await site.pass();
    site.copy(file, 'ann/.Junk');
    await site.pass();
    site.flag(file, 'RS');
    expect(await site.pass()).toEqual({ m: 'spam' });
  });

  test('is not undone by another delivery of the message', async () => {
    const site = newSite();
    site.put('ann/.Junk', delivery('m', 'Ham'));
    await site.pass();
    site.put('ann', delivery('m', 'Ham'), 'S');
    site.put('bob', delivery('m', 'Ham'), 'S');
    expect(await site.pass()).toEqual({ m: 'spam' });
  });

  test('is not what renaming a folder is', async () => {
    const site = newSite({ spam: ['*/Maildir/.{Junk,Spam}'] });
    site.put('ann/.Junk', delivery('m', 'Spam'));
    await site.pass();
    renameSync(site.folder('ann/.Junk'), join(site.homes, 'ann/Maildir/.Spam'));
    expect(await site.pass()).toEqual({});
  });

  test('gives the label of the last followed folder that a person moved it to', async () => {
    const folders = { ann: 'ham', 'ann/.Archive': 'ham', 'ann/.Junk': 'spam', 'ann/.Trash': undefined };
    const steps = fc.array(fc.constantFrom(...Object.keys(folders), 'read', 'unread'), { maxLength: 6 });
    const property = fc.asyncProperty(
      fc.constantFrom('Spam', 'Ham', 'Unsure'),
      steps,
      async (verdict, way) => {
        const site = newSite();
        let followed = verdict === 'Spam' ? 'ann/.Junk' : 'ann';
        let file = site.put(followed, delivery('m', verdict));
        let label = null;
        await site.pass();
        for (const step of way) {
          file = step in folders ? site.move(file, step) : site.flag(file, step === 'read' ? 'S' : '');
          if (folders[step] && step !== followed) [followed, label] = [step, folders[step]];
          expect((await site.pass()).m ?? null).toBe(label);
        }
        await site.store.close();
      },
    );
    await fc.assert(property, { numRuns: 30 });
  });
});

describe('wildcards', () => {
  const everything = { spam: ['*/Maildir/.Junk'], ham: ['*/Maildir/.*'] };

  test('make no ham of Junk, Trash, Sent or Drafts, in any language', async () => {
    const site = newSite(everything);
    const names = [
      'Junk',
      'Spam',
      'Junk.Old',
      'Trash',
      'Trash.Work',
      'Deleted Items',
      'Papierkorb',
      'Sent',
      'INBOX.Sent',
      'Drafts',
      'Entw&APw-rfe',
      '[Gmail].All Mail',
      'Unsure',
      'Work',
      'Archive.2020',
    ];
    for (const name of names) site.put(`ann/.${name}`, delivery(name, 'Unsure'), 'RS');
    expect(await site.pass()).toEqual({ Junk: 'spam', Unsure: 'ham', Work: 'ham', 'Archive.2020': 'ham' });
    expect(site.problems).toEqual([]);
  });

  test.each(['.*', '.Lists'])('make no ham of what a rule delivers to %s', async (glob) => {
    const site = newSite({ ham: [`*/Maildir/${glob}`] });
    site.put('ann/.Lists', delivery('read', 'Ham'), 'S');
    const file = site.put('ann/.Junk', delivery('rescued', 'Spam'));
    await site.pass();
    site.move(file, 'ann/.Lists');
    expect(await site.pass()).toEqual({ rescued: 'ham' });
  });

  test('are not needed to keep Trash out: naming it is refused', async () => {
    const site = newSite({ ham: ['ann/Maildir/.Trash'] });
    site.put('ann/.Trash', delivery('m', 'Spam'), 'S');
    expect(await site.pass()).toEqual({});
    expect(site.problems).toMatchObject([{ reason: expect.stringContaining('not learnt as ham') }]);
  });
});

describe('among decisions', () => {
  test("one user's later move beats another's, and reading is none", async () => {
    const site = newSite();
    const anns = site.put('ann/.Junk', delivery('m', 'Ham'));
    const bobs = site.put('bob', delivery('m', 'Ham'));
    await site.pass();
    site.move(bobs, 'bob/.Archive');
    expect(await site.pass()).toEqual({ m: 'ham' });
    site.flag(anns, 'S');
    expect(await site.pass()).toEqual({ m: 'ham' });
    site.loseState();
    expect(await site.pass()).toEqual({ m: 'ham' });
    forget(site.store, { user: 'bob' });
    expect(await site.pass()).toEqual({ m: 'spam' });
  });

  test('a first pass goes behind review, also for mail that was read since', async () => {
    const site = newSite();
    const file = site.put('ann/.Junk', delivery('m', 'Unsure'));
    await site.review('m', 'ham');
    site.flag(file, 'S');
    expect(await site.pass()).toEqual({ m: 'ham' });
    forget(site.store, { source: 'review' });
    expect(site.labels()).toEqual({ m: 'spam' });
  });

  test('a move before review stays behind it, though it is read and found afterwards', async () => {
    const site = newSite();
    const file = site.put('ann', delivery('m', 'Unsure'));
    await site.pass();
    const moved = site.move(file, 'ann/.Junk');
    await site.review('m', 'ham');
    site.flag(moved, 'S');
    expect(await site.pass()).toEqual({ m: 'ham' });
  });

  test('a move before review stays behind it, though new mail came before it was read', async () => {
    const site = newSite();
    const file = site.put('ann', delivery('m', 'Unsure'));
    await site.pass();
    const moved = site.move(file, 'ann/.Junk');
    await site.review('m', 'ham');
    site.put('ann', delivery('new', 'Ham'));
    await sleep(CLOCK_STEP + 50);
    site.flag(moved, 'S');
    expect(await site.pass()).toEqual({ m: 'ham' });
  });

  test('a move after review wins, and an answer does not', async () => {
    const site = newSite();
    const moved = site.put('ann', delivery('moved', 'Unsure'));
    const answered = site.put('ann', delivery('answered', 'Unsure'));
    await site.pass();
    await site.review('moved', 'ham');
    await site.review('answered', 'spam');
    site.move(moved, 'ann/.Junk');
    site.flag(answered, 'R');
    expect(await site.pass()).toEqual({ moved: 'spam', answered: 'spam' });
  });
});

describe('after plain training on the folders', () => {
  async function train(site, label, path) {
    await later();
    const run = { user: 'root', onProblem: expect.fail, onProgress() {} };
    await trainCorpora(site.store, listCorpora({ [label]: [path] }, expect.fail), run);
    await later();
  }

  test.each([
    [undefined, 'ann/.Junk', 'spam', 'ann', 'ham'],
    ['Spam', 'ann/.Junk', 'spam', 'ann/.Archive', 'ham'],
    ['Ham', 'ann', 'ham', 'ann/.Junk', 'spam'],
    ['Spam', 'ann/.Archive', 'ham', 'ann/.Junk', 'spam'],
  ])(
    'the first pass finds that %s mail in %s, trained as %s, went to %s',
    async (verdict, from, given, to, label) => {
      const site = newSite();
      const file = site.put(from, delivery('m', verdict), 'S');
      await train(site, given, site.folder(from));
      site.move(file, to);
      expect(await site.pass()).toEqual({ m: label });
    },
  );

  test('reading, and another delivery, undo nothing', async () => {
    const site = newSite();
    const overruled = site.put('ann/.Junk', delivery('overruled', 'Ham'));
    await train(site, 'ham', overruled);
    site.flag(overruled, 'S');
    const deleted = site.put('ann/.Junk', delivery('sent again', 'Ham'));
    await train(site, 'spam', deleted);
    rmSync(deleted);
    site.put('ann', delivery('sent again', 'Ham'), 'S');
    expect(await site.pass()).toEqual({ overruled: 'ham', 'sent again': 'spam' });
  });
});

test.each([
  ['inbox', 'inbox/.Junk'],
  ['post', 'Junk'],
  ['post', 'unwanted'],
])('a move back is followed between Maildirs named %s and %s', async (ham, spam) => {
  const site = newSite({ spam: [spam], ham: [ham] });
  const [inInbox, inJunk] = [ham, spam].map((name) =>
    join(makeMaildir(join(site.homes, name)), 'cur/1.m:2,S'),
  );
  writeFileSync(inJunk, delivery('m', 'Ham'));
  expect(await site.pass()).toEqual({ m: 'spam' });
  renameSync(inJunk, inInbox);
  expect(await site.pass()).toEqual({ m: 'ham' });
});

describe.each([
  [
    'forgotten by itself',
    ({ store }) => forget(store, { fingerprints: [...store.tables.examples.getKeys()] }),
  ],
  ['forgotten by source', ({ store, homes }) => forget(store, { source: `folder:${homes}/ann` })],
  ['forgotten by user', ({ store }) => forget(store, { user: 'ann' })],
  [
    'expired',
    ({ store }) => expire(store, { max_age_days: 1, min_per_class: 0, max_per_class: 9 }, Date.now() * 2),
  ],
])('mail that was %s', (_, remove) => {
  test('is not learnt again until a person moves it', async () => {
    const site = newSite();
    let file = site.put('ann/.Junk', delivery('m', 'Ham'));
    expect(await site.pass()).toEqual({ m: 'spam' });
    remove(site);
    await later();
    file = site.flag(file, 'RS');
    expect(await site.pass()).toEqual({});
    site.loseState();
    expect(await site.pass()).toEqual({});
    site.move(file, 'ann/.Archive');
    expect(await site.pass()).toEqual({ m: 'ham' });
  });
});

describe('what is remembered', () => {
  test('outlasts a folder that is gone for a while', async () => {
    const site = newSite();
    const file = site.put('ann/.Junk', delivery('m', 'Ham'));
    await site.pass();
    renameSync(join(site.homes, 'ann'), join(site.homes, '.away'));
    expect(await site.pass()).toEqual({ m: 'spam' });
    expect(site.problems[0].reason).toBe('no folder matches');
    renameSync(join(site.homes, '.away'), join(site.homes, 'ann'));
    await site.pass();
    expect(site.tally.read).toBe(0);
    site.move(file, 'ann');
    expect(await site.pass()).toEqual({ m: 'ham' });
  });

  test('takes no copy for moved that an empty mount point hid', async () => {
    const site = newSite();
    site.copy(site.put('ann', delivery('m', 'Ham'), 'S'), 'ann/.Junk');
    await site.pass();
    const maildir = site.folder('ann');
    renameSync(maildir, `${maildir}.away`);
    mkdirSync(maildir);
    await sleep(CLOCK_STEP);
    await site.pass();
    renameSync(`${maildir}.away`, maildir);
    expect(await site.pass()).toEqual({ m: 'spam' });
  });

  test('goes some time after the mail and the folders do', async () => {
    const site = newSite();
    site.put('ann', delivery('stays', 'Ham'));
    await site.pass();
    const size = site.store.size('folders');
    const files = ['ann', 'ann/.Junk'].map((folder) => site.put(folder, delivery(folder, 'Ham')));
    await site.pass();
    for (const file of files) rmSync(site.flag(file, 'S'));
    await site.pass();
    const gone = Date.now();
    await site.pass();
    pruneFolders(site.store, gone + REMEMBERED_FOR);
    expect(site.store.size('folders')).toBe(size);
    pruneFolders(site.store, gone + 2 * REMEMBERED_FOR);
    expect(site.store.size('folders')).toBe(0);
  });
});
