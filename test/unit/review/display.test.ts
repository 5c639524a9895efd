import fc from 'fast-check';
import { expect, test } from 'vitest';
import { linksOf } from '../../../src/message/links.ts';
import { readable } from '../../../src/message/readable.ts';
import { highlight } from '../../../src/review/highlight.ts';
import { tokenize } from '../../../src/tokens/tokenize.ts';

const exampleOf = (type, text) => ({
  fields: [],
  parts: [{ type, name: '', charset: '', encoding: '', text }],
});

test.each([
  ['<a href="https://bank.example@thief.example/">here</a>', [{ host: 'thief.example' }]],
  [
    '<a href="https://thief.example/">www.example.com</a>',
    [{ host: 'thief.example', posesAs: 'www.example.com' }],
  ],
  ['<a href="https://mail.example.com/">https://www.example.com/x</a>', [{ host: 'mail.example.com' }]],
  ['<a href="https://\u0430pple.example/">a shop</a>', [{ host: 'xn--pple-43d.example' }]],
  ['<a href="http://3221225985/">report.pdf</a>', [{ host: '192.0.2.1' }]],
  ['<a href=" //thief.example">x</a><a href="mailto:a@b.example">y</a>', [{ host: 'thief.example' }]],
  ['<a href="JavaScript:go()">x</a>', [{ host: 'javascript:' }]],
  ['<form action="https://thief.example/"></form>', [{ host: 'thief.example' }]],
  ['<p>See www.shop.example.</p><img src="https://pixel.example/">', [{ host: 'www.shop.example' }]],
])('the links of %s show their real hosts', (html, links) => {
  expect(linksOf(exampleOf('text/html', html))).toEqual(links);
});

const ideographs = String.fromCodePoint(...Array.from({ length: 20_000 }, (_, at) => 0x4e00 + at));

test.each([
  ['as it is', `http://${ideographs}.example/`],
  ['in percent escapes', `http://${encodeURIComponent(ideographs)}.example/`],
  ['behind a broken scheme and a user', `ht\ttps:\\\\ann@${ideographs}.example/`],
])('a host name too long for the DNS, %s, is not turned into punycode', (_, target) => {
  expect(linksOf(exampleOf('text/html', `<a href="${target}">here</a>`))).toEqual([]);
});

test.each([
  ['user', `http://${ideographs}@thief.example/`],
  ['path', `http://thief.example/${ideographs}`],
  ['run of soft hyphens', `http://thi${'\u00ad'.repeat(5000)}ef.example/`],
])('a long %s does not hide the host', (_, target) => {
  expect(linksOf(exampleOf('text/html', `<a href="${target}">here</a>`))).toEqual([
    { host: 'thief.example' },
  ]);
});

test('HTML reads as text, with cells apart, headings as written, and no addresses spelt out', async () => {
  const html = `<style>p{}</style><h1>Big sale</h1><table><tr><td>one</td><td>two</td></tr></table>
    <p>Go <a href="https://shop.example/long">here</a><img src="https://shop.example/i.png">.</p><p>${'&zwnj;&nbsp;'.repeat(50)}</p>`;
  expect(readable(exampleOf('text/html', html)).text.split(/\n+/)).toEqual([
    'Big sale',
    'one',
    'two',
    'Go here.',
  ]);
});

test('deep nesting does not make the text longer than its markup', async () => {
  const html = `${'<blockquote><ul><li>'.repeat(100)}${'word<br>'.repeat(1000)}`;
  expect(readable(exampleOf('text/html', html)).text.length).toBeLessThan(html.length);
});

test('marks fall on the words that gave the evidence, also in disguise, and only in their own place', () => {
  const evidence = [
    { token: 'pills', weight: 4 },
    { token: 'subj:agenda', weight: -2 },
  ];
  const marked = (pieces) => pieces.filter(({ weight }) => weight !== 0);
  expect(marked(highlight('No agenda: pills, pi\u200blls and spills.', evidence, tokenize))).toEqual([
    { text: 'pills', weight: 1 },
    { text: 'pi\u200blls', weight: 1 },
  ]);
  expect(marked(highlight('pills agenda', evidence, tokenize, 'Subject'))).toEqual([
    { text: 'agenda', weight: -0.5 },
  ]);
});

test('the pieces of any text spell that text', () => {
  const evidence = [{ token: 'pills', weight: 1 }];
  const texts = fc.array(fc.oneof(fc.constant(' pills '), fc.string({ unit: 'binary' })));
  fc.assert(
    fc.property(texts, (parts) => {
      const text = parts.join('');
      expect(
        highlight(text, evidence, tokenize)
          .map((piece) => piece.text)
          .join(''),
      ).toBe(text);
    }),
  );
});
