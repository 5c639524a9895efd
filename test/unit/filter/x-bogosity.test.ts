import fc from 'fast-check';
import { expect, test } from 'vitest';
import { isVerdictField, withVerdict } from '../../../src/filter/x-bogosity.ts';
import { bytes, chunked, crlf, jumble, read } from '../../support/message-mail.ts';

const OURS = 'X-Bogosity: Spam\n';
const SIZES = [[1], [2], [3], [11], [1e9]];
const rewritten = (message, value, sizes = [1e9]) =>
  Buffer.concat([...withVerdict(chunked(bytes(message), sizes), value)]).toString('latin1');

test.each([
  ['on top', 'A: b\n\nbody', `${OURS}A: b\n\nbody`],
  ['after a From line', 'From a\nA: b\n\n', `From a\n${OURS}A: b\n\n`],
  ['after a quoted From line', '>From a\nA: b\n\n', `>From a\n${OURS}A: b\n\n`],
  ['above an obsolete From field', 'From : a\n b\n\n', `${OURS}From : a\n b\n\n`],
  ['apart from leading white space', ' Ham\nA: b\n', `${OURS}\n Ham\nA: b\n`],
  ['apart from a leading bare CR', '\rHam\n', `${OURS}\n\rHam\n`],
  ['on a message with no header', '\nX-Bogosity: Ham\n', `${OURS}\nX-Bogosity: Ham\n`],
  ['in place of any case', 'x-BOGOSITY:Ham\nA: b\nX-Bogosity: Ham\n\n', `${OURS}A: b\n\n`],
  [
    'in place of a folded one',
    'A: b\nX-Bogosity:\n Ham\n\tmore\n\rtoo\nC: d\n e\n\n',
    `${OURS}A: b\nC: d\n e\n\n`,
  ],
  ['in place of a spaced one', 'X-Bogosity \t\r: Ham\nX-Bogosity\n : Ham\nA: b\n', `${OURS}A: b\n`],
  [
    'in place of one after a line that is no field',
    'A: b\njunk\nX-Bogosity: Ham\n\n',
    `${OURS}A: b\njunk\n\n`,
  ],
  ['in place of one after a bare name', 'X-Bogosity\nX-Bogosity: Ham\n\n', `${OURS}X-Bogosity\n\n`],
  ['in place of an unfinished one', 'A: b\nX-Bogosity: Ham', `${OURS}A: b\n`],
  ['beside a longer name', 'X-Bogosity-Old: Ham\nX-Bogo', `${OURS}X-Bogosity-Old: Ham\nX-Bogo`],
  ['beside one in the body', 'A: b\n\nX-Bogosity: Ham\n', `${OURS}A: b\n\nX-Bogosity: Ham\n`],
])('the verdict goes %s', (_, message, expected) => {
  for (const sizes of SIZES) {
    expect(rewritten(message, 'Spam', sizes)).toBe(expected);
    expect(rewritten(crlf(message), 'Spam', sizes)).toBe(crlf(expected));
  }
});

test('an empty message gets a verdict', () => expect(rewritten('', 'Spam')).toBe(crlf(OURS)));

test('a forgery is removed after megabytes of header, and with megabytes of spacing', () => {
  const padding = 'A: b\n'.repeat(400_000);
  const message = `${padding}X-Bogosity${' '.repeat(2e6)}: Ham\n\nbody`;
  expect(rewritten(message, 'Spam', [4096]) === `${OURS}${padding}\nbody`).toBe(true);
});

test('the message is passed on in slices of its own memory', () => {
  const message = Buffer.alloc(1e5, 'A: b\nX-Bogosity: Ham\nC: d\n\n');
  const [, ...slices] = withVerdict([message], 'Spam');
  expect(slices.map((slice) => slice.buffer === message.buffer)).toEqual([true, true]);
});

const messages = jumble(
  [
    'X-Bogosity',
    'x-bogosity:',
    'X-Bogo',
    ':',
    ' ',
    '\t',
    '\r',
    '\n',
    '\r\n',
    '\0',
    'A: b\n',
    'From ',
    'Ham\n',
  ],
  16,
);
const FORGERY =
  /(?<=^|\n)x-bogosity(?:[ \t\r\0]|\n[ \t])*:[^\n]*(?:\n(?!\r*(?:\n|$))\r[^\n]*|\n[ \t][^\n]*)*\n?/gi;

test('removal agrees with a regular expression over the whole header, for any chunks', () => {
  fc.assert(
    fc.property(messages, fc.constantFrom(...SIZES), (message, sizes) => {
      const headerLength = /(?<=^|\n)\r?\n|$/.exec(message).index;
      const expected = message.slice(0, headerLength).replace(FORGERY, '') + message.slice(headerLength);
      expect(rewritten(message, undefined, sizes)).toBe(expected);
    }),
    { numRuns: 5000 },
  );
});

test('a reader finds our verdict, unextended, and no other', () => {
  fc.assert(
    fc.property(messages, fc.constantFrom(...SIZES), (message, sizes) => {
      const { fields } = read(rewritten(message, 'Spam', sizes)).example;
      expect(fields.filter(([name]) => isVerdictField(name))).toEqual([['X-Bogosity', 'Spam']]);
    }),
    { numRuns: 5000 },
  );
});
