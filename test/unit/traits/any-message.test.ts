import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readMessage } from '../../../src/message/reader.ts';
import { TRAITS } from '../../../src/traits/traits.ts';
import { message, traitsOf } from './messages.ts';

/** What the traits look for, since random characters alone would reach few of them. */
const PIECES = [
  ...'<>@()",.#/:+_ \n\0©★',
  ...[
    '    ',
    'Example',
    'example.org',
    'example.co.uk',
    'co.uk',
    'example.top',
    'example.pages.dev',
    'xn--',
    '[::1]',
  ],
  ...[
    '203.0.113.7',
    'пример.рф',
    'https://',
    'http://',
    'www.',
    'Re: ',
    '\n> ',
    'million',
    'unsubscribe',
    'xKQz7Rw2p',
  ],
  ...['\ud800', '\u200b', '\u{1d400}', '%', '&#0;', '.html', '<blockquote>', '__proto__', 'constructor'],
];

const text = fc
  .array(
    fc.oneof(
      { arbitrary: fc.constantFrom(...PIECES), weight: 5 },
      fc.string({ unit: 'binary', maxLength: 4 }),
    ),
    {
      maxLength: 8,
    },
  )
  .map((pieces) => pieces.join(''));
const host = fc.oneof(fc.constantFrom(...PIECES.filter((piece) => piece.includes('.'))), text);
const address = fc.oneof(
  text,
  fc.tuple(text, text, host).map(([name, mailbox, domain]) => `${name} <${mailbox}@${domain}>`),
);
const tag = fc
  .tuple(host, text, fc.oneof(host, text), fc.boolean())
  .map(([domain, path, words, isImage]) =>
    isImage
      ? `<img src="https://${domain}/${path}" alt="${words}">`
      : `<a href="https://${domain}/${path}">${words}</a>`,
  );
const examples = fc
  .record(
    {
      from: fc.option(address, { nil: undefined }),
      to: address,
      'reply-to': address,
      subject: text,
      'in-reply-to': text,
      'list-unsubscribe': text,
      plain: text,
      html: fc.array(fc.oneof(tag, text), { maxLength: 14 }).map((pieces) => pieces.join('')),
      file: text,
    },
    { requiredKeys: ['from'] },
  )
  .map(message);

/** Returns the names of the traits that held. */
function checked(example, earlier) {
  const sentences = traitsOf(example, earlier);
  for (const sentence of Object.values(sentences)) {
    expect(sentence).toMatch(/^[A-Z].*\.$/s);
    expect(sentence).not.toContain('undefined');
  }
  const ruledOut = TRAITS.flatMap(({ name, rulesOut = [] }) => (name in sentences ? rulesOut : []));
  expect(ruledOut.filter((name) => name in sentences)).toEqual([]);
  return Object.keys(sentences);
}

test('any message is analysed, and each trait that it has gives a sentence and excludes what it rules out', () => {
  const reached = new Set();
  fc.assert(
    fc.property(examples, examples, fc.constantFrom('spam', 'ham'), (example, other, label) => {
      const earlier = [
        [label, example],
        ['ham', other],
      ];
      for (const name of checked(example, earlier)) reached.add(name);
    }),
    { numRuns: 500 },
  );
  expect(reached.size).toBeGreaterThan(TRAITS.length * 0.7);
});

test('so are any bytes, and a message without fields or parts', () => {
  checked({ fields: [], parts: [] });
  fc.assert(
    fc.property(
      fc.constantFrom('', 'From: ', 'Content-Type: text/html\n\n'),
      fc.uint8Array({ size: 'medium' }),
      (start, bytes) => {
        checked(readMessage(Buffer.concat([Buffer.from(start), bytes])).example);
      },
    ),
  );
});
