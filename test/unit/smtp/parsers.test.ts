import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { parsePath } from '../../../src/smtp/commands.ts';
import { encodeReply, ReplyReader } from '../../../src/smtp/reply.ts';
import { DotReader, DotWriter } from '../../../src/smtp/transparency.ts';
import { toWire } from '../../../src/smtp/wire-text.ts';
import { onTheWire, withCrlf } from '../../support/smtp-client.ts';

const RUNS = { numRuns: 2000 };
const bytes = (text) => Buffer.from(text, 'latin1');
const textOf = (...units) => fc.string({ unit: fc.constantFrom(...units), maxLength: 24, size: 'max' });
const awkward = textOf('.', '.', '\r', '\n', '\r\n', 'a', '\xe9');

/** The text whole, byte by byte, and cut at each place. */
function splits(text) {
  return [[text], [...text], ...[...text].map((_, at) => [text.slice(0, at), text.slice(at)])];
}

function read(pieces) {
  const reader = new DotReader();
  let message = '';
  for (const [index, piece] of pieces.entries()) {
    const { content, rest } = reader.read(bytes(piece));
    message += content.toString('latin1');
    if (rest) return { message, rest: rest.toString('latin1') + pieces.slice(index + 1).join('') };
  }
  return undefined;
}

function write(pieces) {
  const writer = new DotWriter();
  return pieces.map((piece) => writer.write(bytes(piece))).join('') + writer.end();
}

describe('dots and line ends', () => {
  test.each([
    ['.\r\n', ''],
    ['..\r\n.\r\n', '.\r\n'],
    ['\r\n.\r\n', '\r\n'],
    ['a\r\n..png\r\n...\r\n.\r\n', 'a\r\n.png\r\n..\r\n'],
    ['a\r\n.b\r\n.\r\n', 'a\r\nb\r\n'],
    ['a\n.\nb\r\n.\r\n', 'a\r\n.\r\nb\r\n'],
    ['a\n.\r\nb\r\n.\r\n', 'a\r\n.\r\nb\r\n'],
    ['a\r\n.\nb\r\n.\r\n', 'a\r\n.\r\nb\r\n'],
    ['a\n..b\n.c\r\n.\r\n', 'a\r\n.b\r\n.c\r\n'],
    ['a\r.\rb\r\r\n.\r\n', 'a\r.\rb\r\r\n'],
  ])('%j is read as %j at every split', (wire, message) => {
    for (const pieces of splits(`${wire}QUIT\r\n`))
      expect(read(pieces)).toEqual({ message, rest: 'QUIT\r\n' });
  });

  test('any message comes back from the wire, however that is split', () => {
    const property = fc.property(awkward, (text) => {
      const results = splits(onTheWire(bytes(text)).toString('latin1')).map((pieces) => read(pieces).message);
      expect([...new Set(results)]).toEqual([withCrlf(bytes(text)).toString('latin1')]);
    });
    fc.assert(property, RUNS);
  });

  test('any bytes are read the same at every split, and without a bare LF', () => {
    const property = fc.property(awkward, (text) => {
      const results = splits(`${text}\r\n.\r\n`).map(read);
      expect(new Set(results.map((result) => JSON.stringify(result))).size).toBe(1);
      expect(results[0].message).not.toMatch(/(?<!\r)\n/);
    });
    fc.assert(property, RUNS);
  });

  test('any message is written the same at every split, with one end even for a lenient reader', () => {
    const property = fc.property(awkward, (text) => {
      const wires = [...new Set(splits(text).map(write))];
      expect(wires).toEqual([onTheWire(bytes(text)).toString('latin1')]);
      expect(`\n${wires[0]}`.match(/\n\.\r*(?=\n)/g)).toHaveLength(1);
    });
    fc.assert(property, RUNS);
  });
});

describe('replies', () => {
  function readReplies(pieces) {
    const reader = new ReplyReader();
    try {
      return pieces.flatMap((piece) => reader.read(piece));
    } catch (error) {
      return error.message;
    }
  }

  test('may lack text, or end in a bare LF', () => {
    expect(readReplies(['250\r\n250-a\n250 b\n'])).toEqual([
      { code: 250, lines: [''] },
      { code: 250, lines: ['a', 'b'] },
    ]);
  });

  test('come back from the wire, however that is split', () => {
    const lines = fc.array(textOf('a', ' ', '-', '2', 'é'), { minLength: 1, maxLength: 3 });
    const reply = fc.record({ code: fc.integer({ min: 200, max: 599 }), lines }, { noNullPrototype: true });
    const property = fc.property(fc.array(reply, { maxLength: 2 }), (replies) => {
      for (const pieces of splits(toWire(replies.map(encodeReply).join(''))))
        expect(readReplies(pieces)).toEqual(replies);
    });
    fc.assert(property);
  });

  test('noise gives replies or a clear error, the same at every split', () => {
    const property = fc.property(
      textOf('250', '550 ', '250-', '9', '\r', '\n', '\r\n', '\0', '\xff'),
      (noise) => {
        const results = splits(noise).map((pieces) => JSON.stringify(readReplies(pieces)));
        expect([...new Set(results)]).toEqual([expect.stringMatching(/^(\[|"it does not speak SMTP)/)]);
      },
    );
    fc.assert(property, RUNS);
  });

  test.each(['2', '250-more\r\n'])('an endless run of %j is cut off', (piece) => {
    expect(readReplies(Array(70_000).fill(piece))).toBe('its reply is too long');
  });

  test('cannot be split by their own text', () => {
    expect(encodeReply({ code: 550, lines: ['no\r\n250 yes'] })).toBe('550 no  250 yes\r\n');
  });
});

test('a path is read from any command line that has one', () => {
  const property = fc.property(textOf('<', '>', '"', '\\', ' ', '@', 'a'), (text) => {
    const path = parsePath(`RCPT TO:${text}`);
    expect(path ? text.includes(path.address) : text.trim() === '').toBe(true);
  });
  fc.assert(property, RUNS);
});
