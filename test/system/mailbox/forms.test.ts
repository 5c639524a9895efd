import { execFileSync } from 'node:child_process';
import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { spamAssassinCorpus } from '../../../scripts/corpus.ts';
import { UserError } from '../../../src/errors.ts';
import { readMailboxes } from '../../../src/mailbox/mailboxes.ts';
import { bytes, crlf, read } from '../../support/message-mail.ts';
import { scratch } from '../../support/scratch.ts';

const FROM = 'From ann@example.org Mon Jan  1 00:00:00 2024\n';
const BOM = '\xef\xbb\xbf';
const note = (subject) => `From: ann@example.org\nSubject: ${subject}\n\nFrom me\n>From you\n`;
const gzip = (text) => gzipSync(bytes(text)).toString('latin1');

function folderWith(files) {
  const folder = scratch();
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), bytes(content));
  }
  return folder;
}

async function readAll(folder, paths = [''], options = {}) {
  const relative = (name) => name.slice(folder.length + 1);
  const [names, readings, problems] = [[], [], {}];
  const onProblem = (name, reason) => Object.assign(problems, { [relative(name)]: reason });
  const given = paths.map((path) => join(folder, path));
  for await (const { name, ...reading } of readMailboxes(given, onProblem, options)) {
    names.push(relative(name));
    readings.push(reading);
  }
  return { names, readings, problems };
}

describe('the same mail gives the same readings', () => {
  const sample = spamAssassinCorpus().filter((_, index) => index % 40 === 0);
  const messages = [
    note('quoting'),
    ...sample.map(({ path }) => readFileSync(path, 'latin1').replace(/^From .*\n/, '')),
  ];
  const files = (name, content = (message) => message) =>
    Object.fromEntries(messages.map((message, index) => [name(1000 + index, index), content(message)]));
  const mbox = (separator, quoted) =>
    messages.map((message) => `${separator}${message.replace(quoted, '>$&')}\n`).join('');
  const mboxrd = mbox(FROM, /^>*From /gm);

  test.each([
    ['a Maildir', files((n) => (n < 1100 ? `cur/${n}.M1.host,S=9:2,RS` : `new/${n}.M1.host`))],
    ['a compressed Maildir', files((n) => `cur/${n}.M1.host:2,SZ`, gzip)],
    [
      'an MH folder',
      { ...files((_, index) => `${index + 1}`), '.mh_sequences': 'cur: 1\n', ',7': note('deleted') },
    ],
    [
      '.eml files from Windows',
      files(
        (n) => `${n}.EML`,
        (message) => BOM + crlf(message.replaceAll('\r\n', '\n')),
      ),
    ],
    [
      'files with a From line',
      files(
        (n) => `${n}.txt`,
        (message) => FROM + message,
      ),
    ],
    [
      'pasted files',
      files(
        (n) => `${n}.txt`,
        (message) => `\n${message}\n\n`,
      ),
    ],
    ['an mboxo', { box: mbox(FROM, /^From /gm) }],
    ['an mboxrd', { box: mboxrd }],
    ['an mbox from Windows', { box: BOM + crlf(mboxrd) }],
    [
      'a Thunderbird folder',
      { Inbox: mbox('From - Mon Jan 01 00:00:00 2024\n', /^From /gm), 'Inbox.msf': '// <!--' },
    ],
    ['a gzipped mbox', { 'box.gz': gzip(mboxrd) }],
  ])('in %s', async (_, content) => {
    const { readings, problems } = await readAll(folderWith(content));
    expect(problems).toEqual({});
    expect(readings).toEqual(messages.map(read));
  });

  test.each([
    ['plain', mboxrd],
    ['gzipped', gzip(mboxrd)],
  ])('on standard input, %s', (_, input) => {
    const script = `import { readMailboxes } from './src/mailbox/mailboxes.ts';
      for await (const { name, fingerprint } of readMailboxes(['-'], console.log)) console.log(name, fingerprint);`;
    const flags = ['--import', 'tsx', '--input-type=module', '-e', script];
    expect(execFileSync(process.execPath, flags, { input: bytes(input), encoding: 'utf8' })).toBe(
      messages.map((message, index) => `-:${index + 1} ${read(message).fingerprint}\n`).join(''),
    );
  });
});

test('only the messages of an mbox that has several are numbered', async () => {
  const folder = folderWith({ one: FROM + note('a'), two: `${FROM}${note('b')}\n${FROM}${note('c')}` });
  expect((await readAll(folder)).names).toEqual(['one', 'two:1', 'two:2']);
});

test('a Maildir gives its own live messages, and a subfolder only when that is named', async () => {
  const others = [
    'tmp/3.a',
    'cur/4.a:2,ST',
    'cur/.DS_Store',
    'dovecot-uidlist',
    '.Junk/cur/5.a',
    '.Papierkorb/cur/6.a',
  ];
  const folder = folderWith(
    Object.fromEntries(['cur/1.a:2,S', 'new/2.a', ...others].map((name) => [name, note(name)])),
  );
  expect(await readAll(folder)).toMatchObject({ names: ['cur/1.a:2,S', 'new/2.a'], problems: {} });
  expect((await readAll(folder, ['cur', 'new', 'tmp'])).names).toEqual(['cur/1.a:2,S', 'new/2.a']);
  expect((await readAll(folder, ['.Junk'])).names).toEqual(['.Junk/cur/5.a']);
});

test('Junk and Trash inside a folder are named and left out, unless no label is at stake', async () => {
  const folder = folderWith({
    'Work.sbd/Plans': note('a'),
    Junk: note('b'),
    'Trash/1': note('c'),
    'spam/spam.mbox': note('d'),
  });
  const { names, problems } = await readAll(folder);
  expect([names, Object.keys(problems)]).toEqual([['Work.sbd/Plans'], ['Junk', 'Trash', 'spam']]);
  expect((await readAll(folder, ['Junk', 'spam'])).names).toEqual(['Junk', 'spam/spam.mbox']);
  expect((await readAll(folder, [''], { everything: true })).names).toHaveLength(4);
});

test("Thunderbird's deleted messages and an IMAP server's own are passed over", async () => {
  const withStatus = (status) =>
    `From - Mon Jan 01 00:00:00 2024\nX-Mozilla-Status: ${status}\n${note(status)}\n`;
  const folder = folderWith({
    Inbox: withStatus('0009') + withStatus('0001'),
    imap: `${FROM}X-IMAP: 1 2\n${note("DON'T DELETE THIS MESSAGE -- FOLDER INTERNAL DATA")}\n${FROM}${note('a')}`,
    'sent.eml': `X-Mozilla-Status: 0008\n${note('the flag is its own')}`,
  });
  expect((await readAll(folder)).names).toEqual(['Inbox:2', 'imap:2', 'sent.eml']);
});

test('files that are not mail are named with the cause, and the rest goes on', async () => {
  const bad = {
    empty: ['', /empty/],
    'blank.eml': ['\r\n\r\n', /empty/],
    'logo.eml': ['\x89PNG\r\n\x1a\n\0\0\0\rIHDR', /binary/],
    'notes.txt': ['Buy milk\n', /no mail header/],
    'settings.yml': ['name: x\nport: 25\n', /no mail header/],
    'cut.gz': [gzip(note('a')).slice(0, 30), /cut short/],
    'mac.eml': [note('a').replaceAll('\n', '\r'), /CR alone/],
    'wide.eml': [Buffer.from(`\ufeff${note('a')}`, 'utf16le').toString('latin1'), /UTF-16/],
    // One raw block, in a frame that asks for a window of 1 GB.
    'wide.zst': ['\x28\xb5\x2f\xfd\0\xa0\x61\0\0Subject: a\n\n', /too much memory/],
    'packed.1': ['\xfd7zXZ\0\0\x04', /xz -d/],
  };
  const contents = Object.entries(bad).map(([name, [content]]) => [name, content]);
  const folder = folderWith({ ...Object.fromEntries(contents), 'z.eml': note('good') });
  const { names, problems } = await readAll(folder);
  expect(names).toEqual(['z.eml']);
  for (const [name, [, reason]] of Object.entries(bad)) expect(problems[name], name).toMatch(reason);
});

test('text with no header is read for scoring', async () => {
  const { readings } = await readAll(folderWith({ text: 'Buy milk\n' }), ['text'], { everything: true });
  expect(readings[0].example.parts[0].text).toBe('Buy milk');
});

test('links are followed once, and broken ones and pipes stop nothing', async () => {
  const folder = folderWith({ 'a/1': note('a') });
  symlinkSync(folder, join(folder, 'a/up'));
  symlinkSync('a', join(folder, 'again'));
  symlinkSync('self', join(folder, 'self'));
  symlinkSync('nowhere', join(folder, 'broken'));
  execFileSync('mkfifo', [join(folder, 'pipe')]);
  const { names, problems } = await readAll(folder);
  expect([names, Object.keys(problems)]).toEqual([['a/1'], ['broken', 'self']]);
});

test('a path that does not exist is refused before any message is given', async () => {
  const folder = folderWith({ 1: note('a') });
  const first = readMailboxes([folder, join(folder, 'typo')], () => {}).next();
  await expect(first).rejects.toThrow(UserError);
  await expect(first).rejects.toThrow('typo does not exist');
});
