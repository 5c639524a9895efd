import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { fieldValue } from '../../../src/message/example.ts';
import { base64, bytes, jumble, partsOf, read, textOf } from '../../support/message-mail.ts';

const fromHex = (hex) => Buffer.from(hex, 'hex').toString('latin1');
const subjectOf = (header) => fieldValue(read(`${header}\n\n`).example, 'subject');

describe.each([
  ['utf-8', 'e5858de8b4b9', '免费'],
  ['gb2312', 'c3e2b7d1b7a2c6b1', '免费发票'],
  ['big5', 'a74bb64f', '免費'],
  ['shift_jis', '96b397bf82c582b7', '無料です'],
  ['cp932', '96b397bf', '無料'],
  ['euc-jp', 'ccb5cec1a4c7a4b9', '無料です'],
  ['iso-2022-jp', '1b24424c354e41244724391b2842', '無料です'],
  ['ks_c_5601-1987', 'b9abb7e1', '무료'],
  ['tis-620', 'bfc3d5', 'ฟรี'],
  ['windows-874', 'bfc3d5', 'ฟรี'],
  ['koi8-r', 'd3d0c1cd', 'спам'],
  ['windows-1252', '93803594', '“€5”'],
  ['iso-8859-1', '636166e98073', 'café€s'],
  ['no-such-charset', '636166c3a9', 'café'],
  ['us-ascii', '636166e973', 'cafés'],
])('text in %s', (charset, hex, text) => {
  const type = `Content-Type: text/plain; charset=${charset.toUpperCase()}`;

  test('is decoded in a body', () => expect(textOf(`${type}\n\n${fromHex(hex)}`)).toBe(text));

  test('is decoded in an encoded word', () => {
    expect(subjectOf(`Subject: =?${charset}?B?${base64(Buffer.from(hex, 'hex'))}?=`)).toBe(text);
  });

  test('is decoded in a raw subject', () =>
    expect(subjectOf(`Subject: ${fromHex(hex)}\n${type}`)).toBe(text));
});

test('HTML that names its charset only in a meta tag is decoded', () => {
  expect(textOf(`Content-Type: text/html\n\n<meta charset="gbk">${fromHex('c3e2b7d1')}`)).toContain('免费');
});

test('a character split between two encoded words is whole', () => {
  expect(subjectOf('Subject: =?utf-8?Q?caf=C3?=\n =?utf-8?Q?=A9_noir?= x')).toBe('café noir x');
});

test('malformed encoded words leave the rest of the field', () => {
  const fragments = [
    '=?',
    '?=',
    '?Q?',
    '?b?',
    'utf-16',
    'iso-2022-kr',
    'gbk',
    '*',
    '=F',
    'w6',
    '=',
    ' ',
    '\xff',
    '\0',
  ];
  fc.assert(
    fc.property(jumble(fragments, 12), (words) => {
      expect(subjectOf(`Subject: start ${words} end`)).toMatch(/^start .* end$/s);
    }),
    { numRuns: 3000 },
  );
});

test('a field that ends in the byte 0xA0 keeps its last character', () => {
  expect(subjectOf('Subject: voil\xc3\xa0 ')).toBe('voilà');
});

test.each([
  ['base64', 'aGVs\n bG8g!d29y\nbGQ', 'hello world'],
  ['base64', 'aGk=\nIHlvdQ==\nIQ==', 'hi you!'],
  ['"BASE64" (comment)', 'YQ0KYg==', 'a\nb'],
  ['quoted-printable', 'fr=\nee= \t\n =c3=A9 =3D', 'free é ='],
  ['quoted-printable', 'a=b ==41 =4 = x=', 'a=b =A =4 = x'],
  ['unheard-of', 'as=20is', 'as=20is'],
])('%s: %j', (encoding, body, text) => {
  expect(textOf(`Content-Transfer-Encoding: ${encoding}\n\n${body}`)).toBe(text);
});

test('any text survives either transfer encoding', () => {
  const quoted = (text) => Buffer.from(text).toString('hex').replace(/../g, '=$&').replace(/.{75}/g, '$&=\n');
  fc.assert(
    fc.property(fc.string({ unit: 'grapheme', maxLength: 200 }), (own) => {
      const text = `<${own}>`;
      expect(textOf(`Content-Transfer-Encoding: base64\n\n${base64(text)}`)).toBe(text);
      expect(textOf(`Content-Transfer-Encoding: quoted-printable\n\n${quoted(text)}`)).toBe(text);
    }),
  );
});

test('flowed text is joined, but not at a signature', () => {
  const body = 'one \ntwo\n> three \n> four\n From five\n-- \nme';
  expect(textOf(`Content-Type: text/plain; format=flowed\n\n${body}`)).toBe(
    'one two\n> three four\nFrom five\n-- \nme',
  );
  expect(textOf('Content-Type: text/plain; format="Flowed"; DelSp=Yes\n\nvia \ngra  \nnow')).toBe(
    'viagra now',
  );
});

test.each([
  ['filename=plain.pdf', 'plain.pdf'],
  ['filename=two words.pdf; size=3', 'two words.pdf'],
  ['FILENAME = "a \\"b\\"; c.pdf"', 'a "b"; c.pdf'],
  ['filename="never closed.pdf', 'never closed.pdf'],
  ['filename="=?utf-8?B?w6k=?=.pdf"', 'é.pdf'],
  ["filename*=iso-8859-1'fr'%E9t%E9.pdf; filename=ete.pdf", 'été.pdf'],
  ["filename*1*=%A9;\n filename*0*=UTF-8''%C3;\n filename*2=%41.pdf", 'é%41.pdf'],
  [`filename=${'a-'.repeat(200)}.exe`, `${'a-'.repeat(126)}.exe`],
])('the file name in %j', (parameters, name) => {
  const header = `Content-Type: application/pdf; name=other\nContent-Disposition: attachment; ${parameters}`;
  expect(partsOf(`${header}\n\n`)[0].name).toBe(name);
});

test('a long text with no charset stays UTF-8 wherever the cap cuts it', () => {
  for (const shift of ['', 'a', 'aa']) {
    const body = Buffer.from(shift + '免费'.repeat(20_000) + shift).toString('latin1');
    expect(bytes(body).length).toBeGreaterThan(64 * 1024);
    expect(textOf(`\n${body}`)).toMatch(/^[a免费\n]+$/);
  }
});
