import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { dumpLines, parseDump } from '../../../src/bogofilter/dump.ts';
import { UserError } from '../../../src/errors.ts';

const parse = (text) => parseDump(Buffer.from(text, 'latin1').toString(), 'dump');
const COUNTS = '.MSG_COUNT 9 8 20240101\n';

test("bogofilter's own rows are no tokens", () => {
  const own = '.ENCODING 2 0 20240101\n.ROBX 451921 0 20240101\n.WORDLIST_VERSION 20040500 0 20240101\n';
  expect(parse(`$1 3 0 20240101\n${own}${COUNTS}subj:Offer 2 1 20240101\n`)).toEqual({
    totals: { spam: 9, ham: 8 },
    rows: [
      ['$1', 3, 0],
      ['subj:Offer', 2, 1],
    ],
    unusable: 0,
    undecodable: 0,
  });
});

test('dates, blank lines, tabs, empty counts and the last line end do not matter', () => {
  expect(parse(`${COUNTS}\n \t\none 1 2\nnone 0 0 0\n two\t3  4\t0 `).rows).toEqual([
    ['one', 1, 2],
    ['two', 3, 4],
  ]);
});

test('two dumps put together add up', () => {
  expect(parse(`${COUNTS}word 1 2\n`.repeat(2))).toMatchObject({
    totals: { spam: 18, ham: 16 },
    rows: [['word', 2, 4]],
  });
});

test('tokens that were not UTF-8 are counted and left out', () => {
  expect(
    parse(`${COUNTS}caf\xe9 1 0\ncaf\xc3\xa9 2 1\nc\x9cur 0 1\n\xef\xbf\xbd 1 1\nsubj:\xef\xbf\xbd 1 1\n`),
  ).toMatchObject({
    rows: [
      ['café', 2, 1],
      ['\ufffd', 1, 1],
      ['subj:\ufffd', 1, 1],
    ],
    undecodable: 2,
  });
});

test('tokens that the store cannot hold are counted and left out', () => {
  const bad = [
    'a\xc2\xa0b',
    'a\x01b',
    'a\0b',
    'a\rb',
    'a\xe2\x80\xa8b',
    'x'.repeat(201),
    '\xc3\xa9'.repeat(101),
  ];
  const lines = ['y'.repeat(200), ...bad].map((token) => `${token} 1 1\n`);
  expect(parse(COUNTS + lines.join(''))).toMatchObject({ rows: [['y'.repeat(200), 1, 1]], unusable: 7 });
});

describe('a bad dump is refused, with the line and the fix', () => {
  test.each([
    ['a line cut short', 'word 12', /line 3: "word 12" is not a token.*bogoutil -d/],
    ['a count below zero', 'word -1 2', /line 3/],
    ['a fraction', 'word 1.5 2', /line 3/],
    ['a space in a token', 'two words 1 2 20240101', /line 3/],
    ['one count and a date', 'word 4 20030711', /line 3.*one count and a date/],
    ['a count past the limit', 'word 4294967296 0', /line 3.*past 2147483647/],
    ['a sum past the limit', 'good 2147483647 0', /line 3.*past 2147483647/],
    ['a line without end', ' '.repeat(1e6), /line 3/],
    ['an escape sequence, which stays text', '\x1b[2J', /line 3: "\ufffd\[2J"/],
  ])('%s', (_, line, message) => {
    expect(() => parse(`${COUNTS}good 1 1\n${line}\n`)).toThrow(message);
  });

  test.each([
    ['no message count', 'word 1 1\n', /add the line "\.MSG_COUNT SPAM HAM"/],
    ['a message count of nothing', '.MSG_COUNT 0 0\nword 1 1\n', /\.MSG_COUNT/],
    ['an empty file', '', /no tokens/],
    ['no tokens', COUNTS, /no tokens/],
    ['an SQLite wordlist', 'SQLite format 3\0\x10\0', /is a database.*bogoutil -d/],
  ])('%s', (_, text, message) => {
    expect(() => parse(text)).toThrow(message);
  });
});

test('what is written is read back', () => {
  const token = fc
    .string({ unit: 'grapheme', minLength: 1, maxLength: 8 })
    .filter((text) => !/^\.|[\s\p{Cc}\ufffd]/u.test(text) && Buffer.byteLength(text) <= 200);
  const [count, some] = [fc.nat(2 ** 31 - 1), fc.integer({ min: 1, max: 2 ** 31 - 1 })];
  const rows = fc.uniqueArray(fc.tuple(token, count, some), { minLength: 1, selector: ([text]) => text });
  fc.assert(
    fc.property(rows, some, count, (rows, spam, ham) => {
      const text = [...dumpLines({ spam, ham }, rows, new Date(0))].join('');
      expect(parseDump(text, 'dump')).toEqual({ totals: { spam, ham }, rows, unusable: 0, undecodable: 0 });
    }),
  );
});

test('any bytes give rows that the store can hold, or a message for the user', () => {
  const scrap = fc.oneof(
    fc.constantFrom(' ', '\t', '\r', '\n', '.', '\xef\xbb\xbf', '\xc2\xa0', '\xed\xa0\x80', '.MSG_COUNT'),
    fc.constantFrom('word', '\xe9'.repeat(60), '0', '7', '2147483647', '9'.repeat(400), '20240101'),
    fc.uint8Array({ minLength: 1, maxLength: 4 }).map((bytes) => Buffer.from(bytes).toString('latin1')),
  );
  const token = fc.array(scrap, { minLength: 1, maxLength: 3 }).map((scraps) => scraps.join(''));
  const row = fc.tuple(token, fc.nat(), fc.nat(3)).map((fields) => `${fields.join(' ')}\n`);
  const pieces = fc.array(fc.oneof({ arbitrary: row, weight: 8 }, { arbitrary: scrap, weight: 1 }), {
    maxLength: 6,
  });
  const outcomes = { read: 0, refused: 0 };
  fc.assert(
    fc.property(pieces, (pieces) => {
      let rows = [];
      try {
        ({ rows } = parse(COUNTS + pieces.join('')));
        outcomes.read++;
      } catch (error) {
        expect(error).toBeInstanceOf(UserError);
        expect(error.message).not.toMatch(/\p{Cc}/u);
        outcomes.refused++;
      }
      expect(new Set(rows.map(([token]) => token)).size).toBe(rows.length);
      for (const [token, ...counts] of rows) {
        expect(token).toMatch(/^[^\s\p{Cc}\p{Cs}]+$/u);
        expect(Buffer.byteLength(token)).toBeLessThanOrEqual(200);
        for (const count of counts) expect(count >>> 0).toBe(count);
      }
    }),
    { numRuns: 5000 },
  );
  expect(Math.min(outcomes.read, outcomes.refused)).toBeGreaterThan(500);
});
