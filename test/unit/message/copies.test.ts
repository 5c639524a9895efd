import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { bytes, chunked, chunkSizes, crlf, jumble, read, readChunks } from '../../support/message-mail.ts';

const FRAGMENTS = [
  ...[
    '\n',
    '\n',
    '\n\n',
    ' ',
    '\t',
    '=',
    '=4',
    '=41',
    '= \n',
    'aGk',
    '--',
    '\0',
    '\xc3',
    '\xa9',
    '\x1b$B',
    'word ',
  ],
  ...['From x\n', '>From y\n', 'From: a\n', 'Subject: =?utf-8?Q?=C3?=\n', '\n--b\n', '\n--b--\n', '\n--c\n'],
  'Content-Type: multipart/mixed; boundary=b\n\n--b\n',
  'Content-Type: multipart/digest; boundary=c\n',
  'Content-Type: message/rfc822\n',
  'Content-Type: text/html; charset=gbk; format=flowed\n',
  "Content-Type: image/png; name*0*=utf-8''%c3\n",
  'Content-Transfer-Encoding: base64\n',
  'Content-Transfer-Encoding: quoted-printable\n',
];
const LONG = ['x'.repeat(5000), 'ab =41=\n'.repeat(3500), 'A: b\n'.repeat(1500), 'no: -- '.repeat(4000)];

test('any bytes give one reading, however they are chunked', () => {
  fc.assert(
    fc.property(jumble([...FRAGMENTS, ...LONG, '\r', '\r\n']), chunkSizes, (message, sizes) => {
      expect(readChunks(chunked(bytes(message), sizes))).toEqual(read(message));
    }),
    { numRuns: 300 },
  );
});

test('a structure is read the same wherever it lies in a long message', () => {
  const start = 'Content-Type: multipart/mixed; boundary=z\n\n--z\nContent-Type: image/gif\n\n';
  fc.assert(
    fc.property(jumble(FRAGMENTS, 20), fc.integer({ min: 0, max: 400 }), (part, shift) => {
      const after = (padding) =>
        read(`${start}${padding}\n--z\n${part}\n--z\n\n${'end '.repeat(2000)}`).example;
      expect(after('x'.repeat(60 * 1024 - start.length - shift))).toEqual(after('x'));
    }),
    { numRuns: 1000 },
  );
});

test('LF and CRLF give one reading', () => {
  fc.assert(
    fc.property(jumble([...FRAGMENTS, ...LONG]), (message) => {
      expect(read(crlf(message))).toEqual(read(message));
    }),
    { numRuns: 300 },
  );
});

describe('the fingerprint', () => {
  const header = 'Message-ID: <1@example.org>\nFrom: Ann <ann@example.org>\nSubject: two\n words\n';
  const body = `From here\n>From there\nbare\rCR\nNUL\0\n${'x'.repeat(1500)}\nlast`;
  const message = `${header}\n${body}`;
  const of = (text) => read(text).fingerprint;

  test('is part of the store format, and so never changes', () => {
    // printf 'Hi!\na@b\ns' | sha256sum
    expect(of('From: a@b\nSubject: s\n\nHi!\n')).toBe('66c402f684d97f7ffd76c197e9d77cbc');
  });

  test.each([
    ['on the wire', crlf(`${message}\n`)],
    ['with fields added', `Received: by mx\nX-Bogosity: Spam\n${header}Status: RO\n\n${body}`],
    ['with fields put together again', message.replace('Subject: two\n words', 'subject:two words')],
    ['with a bare CR made a space', message.replace('\r', ' ')],
    ['with a long line broken', message.replace('x'.repeat(998), '$&\n ')],
    ['as Dovecot serves a NUL', message.replace('\0', '\x80')],
    ['in an mboxo', `From a Mon Jan  1 00:00:00 2024\n${message.replace(/^From /gm, '>$&')}\n\n`],
    ['in an mboxrd', `From a Mon Jan  1 00:00:00 2024\n${message.replace(/^>*From /gm, '>$&')}\n\n`],
    ['before Postfix adds the missing empty line', `${header}${body}`],
  ])('is the same %s', (_, copy) => expect(of(copy)).toBe(of(message)));

  test.each([
    ['body under the same Message-ID', `${message}!`],
    ['sender', message.replace('ann@', 'bob@')],
    ['subject', message.replace('words', 'birds')],
    ['division of the same bytes', message.replace('org>\nSubject: two', 'org>t\nSubject: wo')],
  ])('differs with another %s', (_, other) => expect(of(other)).not.toBe(of(message)));

  test('covers what the example leaves out', () => {
    const filler = 'word '.repeat(100_000);
    expect(of(`${message}${filler}a${filler}`)).not.toBe(of(`${message}${filler}b${filler}`));
  });
});
