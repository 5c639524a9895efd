import { expect, test } from 'vitest';
import { linksOf } from '../../../src/message/links.ts';
import { readable } from '../../../src/message/readable.ts';
import { featuresOf } from '../../../src/tokens/tokenize.ts';
import { read, sample } from '../../support/message-mail.ts';

const exampleOf = (text, fields = []) => ({
  fields,
  parts: [{ type: 'text/html', name: '', charset: '', encoding: '', text }],
});

function features(example) {
  const all = featuresOf(example);
  return Array.from({ length: all.length }, (_, at) => all.text(at));
}

test('the scorer and the page read a phishing message alike', () => {
  const { example } = read(sample('html-phish'));
  expect(readable(example)).toMatchObject({
    text: 'Your account is locked\n\nSign in at www.example.com to open it.',
    links: [{ host: 'thief.example', posesAs: 'www.example.com' }],
  });
  expect(features(example)).toEqual(expect.arrayContaining(['locked', 'link:thief.example']));
  expect(features(example)).not.toContain('garden');
});

test.each([
  ['line breaks and paragraphs', '<p>one\ntwo<br>three</p><p>four</p>', 'one two\nthree\n\nfour'],
  ['a box for each line', '<div>one</div>\n<div>two</div>', 'one\ntwo'],
  ['preformatted lines', '<pre>one\ntwo</pre>three\nfour', 'one\ntwo\nthree four'],
  ['no hidden text', '<div style="display:none">secret</div>shown', 'shown'],
  ['no attribute that holds a >', '<b title="a > b">shown</b>', 'shown'],
  ['what follows a comment left open in a style', '<style><!--</style>shown', 'shown'],
  ['what follows CDATA left open', '<![CDATA[>shown', 'shown'],
  ['nothing of a tag that is cut short', 'shown</b x', 'shown'],
])('the text has %s', (_, html, text) => {
  expect(readable(exampleOf(html)).text).toBe(text);
});

test.each([
  ['is hidden', '<p hidden><a href="https://thief.example/">x</a></p>'],
  ['has a second address', '<A HREF=https://thief.example/ href="https://bank.example/">x</A>'],
  ['is written in character references', '<a href="https://thi&#101;f.example/">x</a>'],
  ['starts with a user name', '<a href="https://bank.example@thief.example/">x</a>'],
])('the scorer and the page find the same host in a link that %s', (_, html) => {
  expect(linksOf(exampleOf(html))).toEqual([{ host: 'thief.example' }]);
  expect(features(exampleOf(html))).toContain('link:thief.example');
});

test.each([
  ['bank.co.uk', 'www.bank.co.uk', 'link:to-sender', 'sender:as-reply-to'],
  ['bank.co.uk', 'evil.co.uk', 'link:elsewhere', 'sender:unlike-reply-to'],
  ['ann.github.io', 'eve.github.io', 'link:elsewhere', 'sender:unlike-reply-to'],
  ['Mail.Example.ORG', 'www.example.org', 'link:to-sender', 'sender:as-reply-to'],
])('mail from %s that points to %s has %s and %s', (sender, other, ...expected) => {
  const fields = [
    ['From', `<a@${sender}>`],
    ['Reply-To', `<b@${other}>`],
  ];
  expect(features(exampleOf(`<a href="https://${other}/">x</a>`, fields))).toEqual(
    expect.arrayContaining(expected),
  );
});

test.each([
  '<b hidden>x</b>',
  '<a href="',
  '<a href=//a.b>x',
  '<a b ',
  '<style></',
  '<pre>\n',
  '<td> ',
  '&#1',
  'www.',
])('a megabyte of %j comes to an end', (unit) => {
  const example = exampleOf(`start ${unit.repeat(2 ** 20 / unit.length)}`);
  expect(readable(example).text).toMatch(/^start/);
  expect(features(example)).toContain('start');
});
