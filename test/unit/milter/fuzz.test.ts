import fc from 'fast-check';
import { expect, test } from 'vitest';
import { FrameReader } from '../../../src/milter/frames.ts';
import { ProtocolError } from '../../../src/milter/protocol.ts';
import { Session } from '../../../src/milter/session.ts';
import { frame, messageFrames, POSTFIX_OFFER } from '../../support/milter-client.ts';

const OFFER = frame('O', ...POSTFIX_OFFER);
const LEADING_SPACE = 0x100000;

/** Feeds bytes, cut at the given sizes, to a session. Gives a letter for each event, and the content. */
async function run(bytes, sizes) {
  let events = '';
  let content = '';
  const task = {
    write(chunk) {
      events += 'c';
      content += chunk.toString('latin1');
    },
    decide: async () => ({ action: 'tag', header: 'Ham' }),
    close: ({ accepted }) => (events += accepted ? 'e' : 'a'),
  };
  function open() {
    events += 'b';
    return task;
  }
  const session = new Session({ writable: true, write() {}, destroy() {} }, 'tcp', { open });
  const reader = new FrameReader();
  try {
    for (let at = 0, turn = 0; at < bytes.length; turn++) {
      const end = at + sizes[turn % sizes.length];
      for (const next of reader.read(bytes.subarray(at, end))) await session.receive(next);
      at = end;
    }
  } catch (error) {
    if (!(error instanceof ProtocolError)) throw error;
  }
  return { events, content };
}

const WELL_ORDERED = /^(bc*[ea])*(bc*)?$/;
const sizes = fc.array(fc.integer({ min: 1, max: 90 }), { minLength: 1 });
const line = fc.string({ unit: fc.constantFrom(...'ab: \t.\x80\xff') });
const field = fc.tuple(
  fc.stringMatching(/^[A-Za-z-]{1,12}$/),
  fc.array(line, { minLength: 1, maxLength: 3 }),
);
const message = fc.tuple(fc.array(field), fc.array(line)).map(([fields, body]) => {
  const head = fields.map(([name, lines]) => `${name}:${lines.join('\r\n\t')}\r\n`);
  return `${head.join('')}\r\n${body.map((text) => `${text}\r\n`).join('')}`;
});
const conversation = (text) =>
  Buffer.concat([OFFER, ...messageFrames(Buffer.from(text, 'latin1'), LEADING_SPACE), frame('E')]);

test('a message comes out whole, wherever the stream is cut', async () => {
  await fc.assert(
    fc.asyncProperty(message, sizes, async (text, cuts) => {
      expect((await run(conversation(text), cuts)).content).toBe(text);
    }),
    { numRuns: 500 },
  );
});

test('frames in any order and with any data give well-ordered events or a protocol error', async () => {
  const data = fc.oneof(fc.uint8Array(), fc.string({ unit: fc.constantFrom(...'\0\0M46i<>\n') }));
  const any = fc.tuple(fc.constantFrom(...'AABBCDDEEHKLLMMMNOQRTU'), data);
  await fc.assert(
    fc.asyncProperty(fc.array(any, { maxLength: 40, size: 'max' }), sizes, async (frames, cuts) => {
      const rest = frames.map(([command, bytes]) => frame(command, Buffer.from(bytes)));
      expect((await run(Buffer.concat([OFFER, frame('M', '<>'), ...rest]), cuts)).events).toMatch(
        WELL_ORDERED,
      );
    }),
    { numRuns: 3000 },
  );
});

test('so does a conversation with damaged bytes', async () => {
  const damage = fc.array(fc.tuple(fc.nat(), fc.nat(255)), { minLength: 1, maxLength: 5 });
  await fc.assert(
    fc.asyncProperty(message, damage, sizes, async (text, changes, cuts) => {
      const bytes = Buffer.concat([conversation(text), conversation(text)]);
      for (const [at, byte] of changes) bytes[at % bytes.length] = byte;
      expect((await run(bytes, cuts)).events).toMatch(WELL_ORDERED);
    }),
    { numRuns: 2000 },
  );
});

test('the largest frame can come a byte at a time', async () => {
  const body = Buffer.alloc(1024 * 1024 - 1, 'x');
  const { content } = await run(Buffer.concat([OFFER, frame('M', '<>'), frame('B', body)]), [1]);
  expect(content).toBe(`\r\n${body}`);
});
