import { execFileSync } from 'node:child_process';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { readMessage } from '../../../src/message/reader.ts';
import { hashOf } from '../../../src/tokens/hash.ts';
import { Tally } from '../../../src/tokens/token-counts.ts';
import { featuresOf, tokenize } from '../../../src/tokens/tokenize.ts';
import { bytes, sample } from '../../support/message-mail.ts';
import { describeWith } from '../../support/needs.ts';

const texts = (tokens) => Array.from({ length: tokens.length }, (_, index) => tokens.text(index));
const exampleOf = (text, type = 'text/plain', fields = []) => ({
  fields,
  parts: [{ type, name: '', charset: '', encoding: '', text }],
});
const words = (text, type?) =>
  texts(tokenize(exampleOf(text, type))).filter((token) => !token.startsWith('mime:'));
const tokensOf = (message) => texts(tokenize(readMessage(Buffer.from(message)).example));

describeWith(['bogolexer'], 'beside bogofilter', () => {
  test('plain mail gives the tokens that bogolexer gives', () => {
    const message = bytes(sample('word-boundaries'));
    const theirs = execFileSync('bogolexer', ['-p', '-C'], { input: message });
    const isWord = (token) =>
      token !== '' && !/^mime:|^head:(Content-Type|text|plain|charset|utf-8)$/.test(token);
    expect(new Set(tokensOf(message).filter(isWord))).toEqual(
      new Set(String(theirs).split('\n').filter(isWord)),
    );
  });
});

describe('HTML', () => {
  test.each([
    ['tags and comments inside a word', 'vi<!-- x > y -->ag<b>r</b><made-up>a', ['viagra']],
    ['tags that part words', 'one<br>two<TD>three</p>four', ['one', 'two', 'three', 'four']],
    ['entities', 'caf&eacute;&nbsp;&#86;alue', ['café', 'Value']],
    ['styles and scripts', '<style>p {color: red}</style>shown<script>hidden()</script>', ['shown']],
    ['a hidden box with boxes inside', '<div style="display: NONE"><div>one</div>two</div>shown', ['shown']],
    ['the hidden attribute', '<span hidden>secret</span>shown', ['shown']],
    ['a font too small to read', '<td style="font-size:0">secret<p style="font-size:14px">shown', ['shown']],
    ['a hidden tag that is never closed', '<p style="display:none">one<p>shown</p>', ['one', 'shown']],
    ['a sign that opens no tag', 'less < than', ['less', 'than']],
    [
      'links',
      '<a href="https://shop.example/buy">here</a>',
      ['here', 'href', 'https', 'shop.example', 'buy'],
    ],
  ])('%s', (_, html, expected) => {
    expect(words(html, 'text/html')).toEqual(expected);
  });
});

describe('disguised words', () => {
  test.each([
    ['Cyrillic and Greek look-alikes', 'Pаyраl lοgin'],
    ['invisible characters', 'Pay\u200bpal lo\u00adg\u2060in'],
    ['mathematical letters', '𝐏𝐚𝐲𝐩𝐚𝐥 𝘭𝘰𝘨𝘪𝘯'],
    ['full-width letters', 'Ｐａｙｐａｌ ｌｏｇｉｎ'],
  ])('%s give the plain features', (_, text) => {
    expect(words(text)).toEqual(['Paypal', 'login']);
    expect(texts(featuresOf(exampleOf(text)))).toEqual(texts(featuresOf(exampleOf('Paypal login'))));
  });

  test('Russian and Greek stay as they are', () => {
    expect(words('сорок орех και')).toEqual(['сорок', 'орех', 'και']);
  });
});

describeWith(['iconv'], 'scripts without spaces', () => {
  test.each([
    ['GB2312', '我们提供优惠发票欢迎联系', '欢迎来电本公司有优惠发票'],
    ['BIG5', '我們提供優惠貸款歡迎聯絡', '歡迎來電本公司有優惠貸款'],
    ['ISO-2022-JP', '今すぐ無料で会員登録できます', '会員登録は無料ですのでお早めに'],
    ['SHIFT_JIS', '今すぐ無料で会員登録できます', '会員登録は無料ですのでお早めに'],
    ['TIS-620', 'สมัครสมาชิกวันนี้รับโบนัสฟรี', 'รับโบนัสทันทีเมื่อสมัครสมาชิก'],
  ])('reworded text in UTF-8 and in %s shares tokens', (charset, one, other) => {
    const legacy = execFileSync('iconv', ['-f', 'UTF-8', '-t', charset], { input: other });
    const tokens = tokensOf(
      Buffer.concat([Buffer.from(`Content-Type: text/plain; charset=${charset}\n\n`), legacy]),
    );
    expect(tokens).toEqual(expect.arrayContaining(words(other)));
    expect(words(one).filter((token) => tokens.includes(token)).length).toBeGreaterThanOrEqual(4);
  });
});

test('mail that is only an attachment has its name, extension and type', () => {
  const tokens = tokensOf('Content-Type: application/pdf; name="Invoice 7.PDF"\n\n%PDF-1.4\n');
  expect(tokens).toEqual(expect.arrayContaining(['mime:pdf', 'mime:Invoice', 'mime:.pdf']));
});

describe('every copy of a message has the same features', () => {
  const hop = (by) =>
    `Received: from pc.example.com (pc.example.com [192.0.2.9])\n\tby ${by} with ESMTP id 1A\n`;
  const sent = `${hop('out.example.com')}From: ann@example.com\nSubject: Lunch today\n\nAt noon?\n`;
  const ours =
    'Received: from out.example.com (out.example.com [192.0.2.1])\n\tby mx.example.org (Postfix) with ESMTPS\n';
  const delivery =
    'Return-Path: <ann@example.com>\nDelivered-To: bob@example.org\nX-Original-To: bob@example.org\n' +
    'Received: from mx.example.org by store.example.org with LMTP id x\nX-Mozilla-Status: 0001\nStatus: RO\n';
  const verdict = 'X-Bogosity: Ham, tests=bogofilter\n';
  const features = (message) => texts(featuresOf(readMessage(Buffer.from(message)).example));

  describe.each([
    ['another server', sent],
    ['a Postfix', hop('relay.example.com (Postfix)') + sent],
  ])('sent by %s', (_, live) => {
    test.each([
      ['behind Postfix', ours],
      ['in quarantine', verdict],
      ['delivered through the proxy', delivery + ours + verdict],
      ['delivered through the milter', delivery + verdict + ours],
      [
        'delivered by way of an unknown hop',
        `${delivery}Received: from a.example.org by b.example.org\n${ours}${verdict}`,
      ],
      ['delivered before there was a filter', `${delivery}Authentication-Results: mx; dkim=pass\n${ours}`],
      [
        'judged by other filters',
        'X-Spam-Flag: YES\nX-Rspamd-Action: reject\nX-DSPAM-Result: Innocent\nX-Virus-Scanned: ok\n',
      ],
    ])('%s', (_, added) => {
      expect(features(added + live)).toEqual(features(live));
      expect(features(live)).toContain('rcvd:pc.example.com');
    });
  });

  test("with another filter's tag in the subject", () => {
    expect(features(sent.replace('Lunch', '***SPAM*** Lunch'))).toEqual(features(sent));
  });

  test('a forged verdict hides nothing but the hops above it', () => {
    expect(features(sent.replace('\n\n', `\n${verdict}\n`))).toEqual(
      expect.arrayContaining(['subj:Lunch', 'from:ann']),
    );
  });
});

const pieces = fc.oneof(
  fc.string({ unit: 'binary' }),
  fc.constantFrom(
    '<',
    '>',
    '<a ',
    '<!--',
    '</',
    '\ud835',
    '\udc00',
    '𝐏',
    '\u200b',
    '你',
    'ก',
    '$1',
    '.',
    '@',
    'http://',
    '\u2028',
    'ﷺ',
    'word',
  ),
);
const anyText = fc.array(pieces, { maxLength: 30 }).map((all) => all.join(''));
const anyExample = fc.record({
  fields: fc.array(
    fc.tuple(
      fc.oneof(fc.constantFrom('Subject', 'From', 'Received', 'Date', 'Message-ID'), anyText),
      anyText,
    ),
  ),
  parts: fc.array(
    fc.record({
      type: fc.constantFrom('text/plain', 'text/html'),
      name: anyText,
      charset: anyText,
      encoding: anyText,
      text: anyText,
    }),
    { maxLength: 3 },
  ),
});

test.each([tokenize, featuresOf])(
  'any example gives distinct, storable tokens whose hashes follow from their text',
  (split) => {
    fc.assert(
      fc.property(anyExample, (example) => {
        const tokens = split(example);
        const all = texts(tokens);
        expect(new Set(all).size).toBe(all.length);
        expect(
          all.filter((token) => !/^[^\s\p{Cc}\p{Cs}]+$/u.test(token) || Buffer.byteLength(token) > 200),
        ).toEqual([]);
        expect(all.map(hashOf)).toEqual(all.map((_, at) => ({ low: tokens.low[at], high: tokens.high[at] })));
      }),
      { numRuns: 200 },
    );
  },
);

test.each([
  '<',
  '<a',
  '<!--',
  '<b hidden>',
  '<i style=font-size:0>',
  ': ',
  'a.',
  '1.',
  ' ',
  'а\u200b',
  '&',
  'by x',
  'http://',
])('a megabyte of %j comes to an end', (unit) => {
  const text = unit.repeat(2 ** 20 / unit.length);
  const fields = ['Received', 'Subject', 'From', 'Message-ID'].map((name) => [name, text]);
  expect(texts(featuresOf(exampleOf(text, 'text/html', fields)))).toContain('mime:html');
});

test('a tally sums changes, and drops those that cancel out', () => {
  const tally = new Tally();
  tally.add(tokenize(exampleOf('one two', '')), 1, 0);
  tally.add(tokenize(exampleOf('two three', '')), 0, 2);
  tally.add(tokenize(exampleOf('one', '')), -1, 0);
  expect([...tally.rows()]).toEqual([
    ['two', 1, 2],
    ['three', 0, 2],
  ]);
});
