// Each input here would take minutes if the reader were quadratic in it, and so would fail by time-out.
import { expect, test } from 'vitest';
import { fieldValue } from '../../../src/message/example.ts';
import { MessageReader } from '../../../src/message/reader.ts';
import { base64, bytes, multipart, read } from '../../support/message-mail.ts';

const REAL = `Content-Type: text/plain\nContent-Transfer-Encoding: base64\n\n${base64('the real offer')}`;
const WORDS = 'lorem ipsum dolor\n'.repeat(20_000);
const nested = (depth) =>
  Array.from({ length: depth }, (_, n) => `Content-Type: multipart/mixed; boundary=n${n}\n\n--n${n}\n`).join(
    '',
  );

test.each([
  ['many fields', `${'X-Pad: x\n'.repeat(200_000)}HEAD${REAL}`],
  ['long fields', `${`X-Pad: ${'x '.repeat(100_000)}\n`.repeat(20)}HEAD${REAL}`],
  ['a field folded without end', `X-Pad: x\n${' y\n'.repeat(500_000)}HEAD${REAL}`],
  ['parameters before the boundary', `HEAD${multipart([REAL]).replace(';', ';\n a=b;'.repeat(50_000))}`],
  ['huge parts', `HEAD${multipart([...Array(8).fill(`\n${WORDS}`), REAL, `\n${WORDS}`])}`],
  ['empty parts', `HEAD${multipart([...Array(50_000).fill('\n'), REAL, ...Array(5000).fill('\n')])}`],
  ['wordy parts', `HEAD${multipart([...Array(5000).fill(`\n${WORDS.slice(0, 500)}`), REAL])}`],
  ['nesting', `HEAD${nested(20_000)}${REAL}`],
  ['attached messages', `HEAD${'Content-Type: message/rfc822\n\n'.repeat(50_000)}${REAL}`],
  ['white space', `HEAD\n${' \n'.repeat(500_000)}the real offer${' '.repeat(500_000)}${WORDS}`],
  ['words', `HEAD\n${WORDS}the real offer`],
  [
    'an inline image',
    `HEAD\n<img src="data:image/png;base64,${'QUJD'.repeat(200_000)}">the real offer ${WORDS}`,
  ],
  [
    'soft line breaks',
    `HEADContent-Transfer-Encoding: quoted-printable\n\nthe re${'=\n'.repeat(500_000)}al offer`,
  ],
  ['flowed text', `HEADContent-Type: text/plain; format=flowed\n\n${'a \n'.repeat(700_000)}the real offer`],
  ['carriage returns', `HEAD\n${'\r'.repeat(2_000_000)}the real offer`],
])('padding by %s pushes nothing out, and the example stays small', (_, message) => {
  const { example } = read(message.replace('HEAD', 'From: ann@example.org\nSubject: hello\n'));
  expect([fieldValue(example, 'from'), fieldValue(example, 'subject')]).toEqual(['ann@example.org', 'hello']);
  expect(example.parts.some(({ text }) => text.includes('the real offer'))).toBe(true);
  expect(example.parts.length).toBeLessThanOrEqual(64);
  expect(example.parts.reduce((sum, { text }) => sum + text.length, 0)).toBeLessThanOrEqual(128 * 1024);
  expect(example.fields.flat().join('').length).toBeLessThan(40 * 1024);
});

test('text after an attachment of 60 MB is read', () => {
  const [before, after] = multipart(['Content-Type: application/zip\n\nDATA', REAL]).split('DATA');
  const megabyte = bytes(`${'A'.repeat(99)}\n`.repeat(10_000));
  const reader = new MessageReader();
  reader.write(bytes(before));
  for (let count = 0; count < 60; count++) reader.write(megabyte);
  reader.write(bytes(after));
  expect(reader.end().example.parts.map(({ text }) => text)).toEqual(['', 'the real offer']);
});
