import { describe, expect, test } from 'vitest';
import { base64, multipart, partsOf, read, sample, textOf } from '../../support/message-mail.ts';

const ENCODED = `Content-Transfer-Encoding: base64\n\n${base64('hidden offer')}`;
const PDF = 'Content-Type: application/PDF; name="bill.pdf"\nContent-Transfer-Encoding: Base64\n\nJVBERi0=';
const outline = (message) => partsOf(message).map(({ type, text }) => [type, text]);

test('fields come unfolded and in order, without a leading From line', () => {
  const { fields } = read(
    'From a@b Mon Jan  1 00:00:00 2024\nTo: x\nSUBJECT : one\n\ttwo\nTo:\n\nbody',
  ).example;
  expect(fields).toEqual([
    ['To', 'x'],
    ['SUBJECT', 'one\ttwo'],
    ['To', ''],
  ]);
});

test('nested parts come in order, without preamble and epilogue', () => {
  expect(outline(sample('nested-parts'))).toEqual([
    ['text/plain', 'plain'],
    ['text/html', '<b>bold</b>'],
    ['application/pdf', ''],
  ]);
});

test('mail that is only an attachment gives its name and type', () => {
  expect(partsOf(sample('attachment-only'))).toEqual([
    { type: 'application/pdf', name: 'bill.pdf', charset: '', encoding: 'base64', text: '' },
  ]);
});

describe('an attached message gives its sender, subject and parts', () => {
  test.each([
    ['as it stands', sample('attached-message')],
    ['in base64', sample('attached-message-base64')],
    ['in a digest', sample('attached-message-digest')],
  ])('%s', (_, message) => {
    expect(outline(message)).toEqual([
      ['message/rfc822', 'ann@example.org\né'],
      ['text/html', '<b>bold</b>'],
    ]);
    expect(read(message).example.fields).toHaveLength(1);
  });
});

test('an attached message with no body does not swallow the next part', () => {
  for (const attached of ['', '\n', '\n\nSubject: only']) {
    expect(partsOf(multipart([`Content-Type: message/rfc822${attached}`, ENCODED])).at(-1).text).toBe(
      'hidden offer',
    );
  }
});

describe('a broken structure still gives its text', () => {
  const sound = multipart([PDF, ENCODED]);
  test.each([
    ['no header', 'hidden offer\n'],
    ['no empty line', 'Subject: x\nhidden offer\n'],
    ['white space first', ' hidden offer\n'],
    ['an invalid type', 'Content-Type: text\n\nhidden offer'],
    ['a wrong boundary', sound.replace('"b"', '"other"')],
    ['no boundary parameter', sound.replace('; boundary="b"', '')],
    ['a lost semicolon', sound.replace(';', '')],
    ['no delimiter', 'Content-Type: multipart/mixed; boundary=b\n\nhidden offer\n'],
    ['only a closing delimiter', 'Content-Type: multipart/mixed; boundary=b\n\nhidden offer\n--b--\n'],
    ['a closing delimiter first', 'Content-Type: multipart/mixed; boundary=b\n\n--b--\nhidden offer\n'],
    ['no closing delimiter', sound.replace('--b--\n', '')],
    ['an inner multipart left open', multipart([multipart([PDF], 'in').replace('--in--', ''), ENCODED])],
    ['one boundary at two levels', multipart([multipart([PDF]), ENCODED])],
    ['more after the boundary', sound.replace('=\n--b\n', '=\n--b junk\n')],
    ['a part with no header', multipart(['hidden offer'])],
    ["junk in a part's header", multipart([`X-A: b\nnot a field\n${ENCODED}`])],
  ])('%s', (_, message) => expect(textOf(message)).toContain('hidden offer'));

  test('no body', () => expect(read('Subject: x').example.fields).toEqual([['Subject', 'x']]));
  test('nothing at all', () => expect(textOf('')).toBe(''));
});

test('a decoy boundary in the preamble hides nothing', () => {
  expect(textOf(sample('decoy-boundary'))).toContain('hidden offer');
});
