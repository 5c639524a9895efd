import { beforeAll, expect, test } from 'vitest';
import { bogogate } from '../../support/bogogate.ts';
import { clear, fileOf, mail, run, trainedData } from '../../support/mail.ts';
import { proxied } from '../../support/proxied.ts';

let site: Awaited<ReturnType<typeof proxied>>;
beforeAll(async () => {
  // A scorer that one contrary label does not sway, so that a band can only have changed by the label itself.
  const config = { scoring: { scorer: 'fisher' }, actions: { spam: 'reject', unsure: 'quarantine' } };
  site = await proxied({ data: await trainedData(), config });
});

async function outcome(message, ...to) {
  const { reply, band } = await site.send(message, { to });
  return reply.startsWith('550') ? 'rejected' : band;
}

const label = (message, as, ...flags) => run(site.data, 'train', `--${as}`, fileOf(message), ...flags);

test.each([
  ['--user', 'ann'],
  ['--user', 'ann@example.org'],
  ['--user', 'ann', '--source', 'folder:/home/ann/Maildir/.Junk'],
])("a user's spam label (%s %s) junks the message for that user alone", async (...flags) => {
  const message = clear('ham', 500 + flags.join().length);
  await label(message, 'spam', ...flags);
  expect(await outcome(message, 'ann@example.org')).toBe('rejected');
  expect(await outcome(message, 'Ann+lists@Example.org')).toBe('rejected');
  expect(await outcome(message, 'bob@example.org')).toBe('Ham');
  expect(await outcome(message, 'joann@example.org')).toBe('Ham');
  expect(await outcome(message, 'ann@example.org', 'bob@example.org')).toBe('Ham');
});

test("a user's ham label vouches for it to nobody else, and that user's copy is never refused or held", async () => {
  const message = clear('spam', 500);
  await bogogate(
    ['--data', site.data, 'bogofilter', '-n', '--source', 'imapsieve', '--user', 'ann@example.org'],
    {
      input: message,
    },
  );
  expect(await outcome(message, 'ann@example.org')).toBe('Ham');
  expect(await outcome(message, 'bob@example.org')).toBe('rejected');
  expect(await outcome(message, 'ann@example.net')).toBe('rejected');
  expect(await outcome(message, 'bob@example.org', 'ann@example.org')).toBe('Unsure');
  expect((await run(site.data, 'explain', fileOf(message))).stdout).toMatch(
    /\nann@example.org labelled it ham, for that user alone/,
  );
});

test("the postmaster's label binds for everyone but a user who says otherwise later", async () => {
  const message = clear('spam', 501);
  await label(message, 'ham');
  await label(message, 'spam', '--user', 'ann');
  expect(await outcome(message, 'bob@example.org')).toBe('Ham');
  expect(await outcome(message, 'ann@example.org')).toBe('rejected');
  await label(message, 'ham');
  expect(await outcome(message, 'ann@example.org')).toBe('Ham');
});

test.each(['margin', 'fisher'])(
  "%s learns from one user, but that user's word alone junks nobody else's copy",
  async (scorer) => {
    const { data, send } = await proxied({ data: await trainedData(), config: { scoring: { scorer } } });
    const bandFor = async (message, to) => (await send(message, { to: [to] })).band;
    const give = (flag, message, user) =>
      bogogate(['--data', data, 'bogofilter', flag, '--user', user], { input: message });
    const letter = mail({
      from: 'news@club.example',
      subject: 'Choir dates',
      body: 'Rehearsals start again in spring.',
    });
    const spam = clear('spam', 600);
    // Neither a user who thought better of it, nor the same user under another name, is a second voice.
    await run(data, 'train', '--spam', fileOf(letter), '--user', 'dave');
    await give('-n', letter, 'dave');
    await give('-s', letter, 'ann@example.org');
    for (const message of [letter, spam]) await give('-s', message, 'ann');

    for (const isFitted of [false, true]) {
      if (isFitted) await run(data, 'rebuild');
      expect(await bandFor(letter, 'ann@example.org')).toBe('Spam');
      expect(await bandFor(letter, 'bob@example.org')).toBe('Unsure');
      expect(await bandFor(spam, 'bob@example.org')).toBe('Spam');
    }
    await give('-s', letter, 'cy');
    expect(await bandFor(letter, 'bob@example.org')).toBe('Spam');
  },
);
