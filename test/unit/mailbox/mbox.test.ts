import fc from 'fast-check';
import { expect, test } from 'vitest';
import { split as piecesOf } from '../../../src/mailbox/mbox.ts';
import { bytes, chunked, chunkSizes, crlf, jumble } from '../../support/message-mail.ts';

const FROM = 'From ann@example.org Mon Jan  1 00:00:00 2024\n';

async function split(text, sizes = [1e9]) {
  const messages = [''];
  for await (const piece of piecesOf(chunked(bytes(text), sizes), false)) {
    messages[messages.length - 1] += piece.bytes.toString('latin1');
    if (piece.followedBy === 'message') messages.push('');
  }
  return messages;
}

test.each([
  FROM,
  'From - Mon Jan 01 00:00:00 2024\n',
  'From \n',
  'From MAILER-DAEMON\n',
  'From 1786543210987654321@xxx Mon Jan 01 00:00:00 +0000 2024\n',
  'From ann at example.org  Mon Jan  1 00:00:00 2024\n',
  'From ann@example.org Mon, 1 Jan 2024 00:00:00 +0100\n',
])('%j separates messages', async (separator) => {
  const messages = [
    `${separator}A: b\n\none\n\n`,
    `${separator}A: b\n\nno empty line\n`,
    `${separator}A: b\n`,
  ];
  expect(await split(messages.join(''))).toEqual(messages);
  expect(await split(crlf(messages.join('')))).toEqual(messages.map(crlf));
});

test.each([
  'From now on\nNote: this\n',
  'From 9:00 to 17:00\nPhone: 1\n',
  'From bob@example.org wrote:\nhttp://example.org\n',
  `${FROM}is how a separator looks\n`,
  `>${FROM}Subject: quoted\n`,
])('the body line %j does not', async (line) =>
  expect(await split(`${FROM}A: b\n\nhello\n\n${line}`)).toHaveLength(1),
);

test('a file with no From line on top is one message', async () => {
  expect(await split(`A: b\n\n${FROM}A: b\n\n`)).toHaveLength(1);
});

test('a Content-Length protects an unquoted separator, but only where it is right', async () => {
  const body = `${'text\n'.repeat(20_000)}\n${FROM}Subject: forwarded\n\n${'text\n'.repeat(20_000)}`;
  const message = (length) => `${FROM}Content-Length: ${length}\n\n${body}\n`;
  expect(await split(message(body.length).repeat(2), [5000])).toHaveLength(2);
  expect(await split(message(body.length + 9).repeat(2), [5000])).toHaveLength(4);
  expect(await split(message(1e12).repeat(2), [5000])).toHaveLength(4);
});

test('every byte comes out, cut at the same places for any chunks', async () => {
  const fragments = [
    FROM,
    `\n${FROM}A: b\n`,
    'From ',
    '\n',
    '\r\n',
    'A: b\n',
    'Content-Length: 15000\n\n',
    'x'.repeat(14_999),
  ];
  await fc.assert(
    fc.asyncProperty(jumble(fragments), chunkSizes, async (rest, sizes) => {
      const messages = await split(FROM + rest, sizes);
      expect(messages.join('')).toBe(FROM + rest);
      expect(messages).toEqual(await split(FROM + rest));
    }),
    { numRuns: 300 },
  );
});

test('it holds back little, however long a message is', async () => {
  let held = 0;
  function* chunks() {
    for (const chunk of chunked(bytes(`${FROM}A: b\n\n${'From me\n'.repeat(500_000)}`), [65_536])) {
      expect(held).toBeLessThan(65_536);
      held += chunk.length;
      yield chunk;
    }
  }
  for await (const piece of piecesOf(chunks(), false)) held -= piece.bytes.length;
  expect(held).toBe(0);
});
