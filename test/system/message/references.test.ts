// The reader beside other parsers, on real mail.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { simpleParser } from 'mailparser';
import { expect, test } from 'vitest';
import { spamAssassinCorpus } from '../../../scripts/corpus.ts';
import { fieldValue } from '../../../src/message/example.ts';
import { readMessage } from '../../../src/message/reader.ts';
import { describeWithData } from '../../support/needs.ts';

const AS_WRITTEN = { skipHtmlToText: true, skipTextToHtml: true, skipTextLinks: true, keepCidLinks: true };

/** Words that hold a replacement character are left out: the reference could not decode them. */
const wordsOf = (text) =>
  (text.match(/[\p{L}\p{N}\ufffd]+/gu) ?? []).filter((word) => !word.includes('\ufffd'));

function missingWords(expected, example) {
  const ours = example.parts.map(({ text }) => text).join('\n');
  const own = new Set(wordsOf(ours));
  // mailparser joins HTML parts with a <br>.
  return wordsOf(expected).filter((word) => !own.has(word) && word !== 'br' && !ours.includes(word));
}

/** What mailparser finds and the reader does not, with what may excuse it. */
async function shortfall(path) {
  const raw = readFileSync(path);
  const { example } = readMessage(raw);
  const mail = await simpleParser(raw, AS_WRITTEN);
  const text = `${mail.text || ''}\n${mail.html || ''}`;
  const subject = mail.subject ?? '';
  const names = mail.attachments
    .map(({ filename }) => filename)
    .filter((name) => name && !name.includes('\ufffd'));
  const squeezed = (value) => value.replace(/\s+/g, '');
  const faults = [];
  if (!subject.includes('\ufffd') && squeezed(subject) !== squeezed(fieldValue(example, 'subject')))
    faults.push('subject');
  if (names.some((name) => !example.parts.some((part) => part.name === name))) faults.push('name');
  if (missingWords(text, example).length === 0) return faults;
  if (raw.length > 64 * 1024) return [...faults, 'past the cap'];
  // mailparser prints the header of an inline message into the text.
  if (example.parts.some(({ type }) => type === 'message/rfc822')) return [...faults, 'attached header'];
  return [...faults, text.includes('\ufffd') ? 'mailparser cannot decode' : 'text'];
}

async function shortfalls(paths) {
  const found = {};
  for (const path of paths) {
    for (const fault of await shortfall(path))
      found[fault] = [...(found[fault] ?? []), path.split('/').at(-1)];
  }
  return found;
}

test('on the SpamAssassin corpus it finds every subject, file name and word that mailparser does', async () => {
  const found = await shortfalls(spamAssassinCorpus().map(({ path }) => path));
  expect([found.subject, found.name, found.text]).toEqual([undefined, undefined, undefined]);
  expect(Object.fromEntries(Object.entries(found).map(([excuse, files]) => [excuse, files.length]))).toEqual({
    'past the cap': 7,
    'attached header': 2,
    'mailparser cannot decode': 6,
  });
});

describeWithData("other parsers' test messages", (data) => {
  const folder = join(data, 'mime');
  const paths = readdirSync(folder, { recursive: true })
    .filter((name) => name.endsWith('.eml'))
    .map((name) => join(folder, name));

  test('give what mailparser finds', async () => {
    const found = await shortfalls(paths);
    expect(found.text).toBeUndefined();
    // These names hold a byte that their charset lacks, which mailparser passes on as a control character.
    expect(found.name.sort()).toEqual(['attachment_with_encoded_name.eml', 'raw_email8.eml']);
    // A line that is no field comes before these subjects, and ends the header as it does in Postfix.
    expect(found.subject.sort()).toEqual(['example13.eml', 'raw_email_incorrect_header.eml']);
  });

  // Stalwart gives a part whose base64 is damaged as it stands, even an image. We decode what can be.
  const textsOf = (message) =>
    message.parts
      .filter((part) => !part.is_encoding_problem)
      .flatMap(({ body }) => (body.Message ? textsOf(body.Message) : (body.Text ?? body.Html ?? [])));

  test.each(paths.filter((path) => path.includes('stalwart')).map((path) => path.slice(folder.length + 1)))(
    '%s gives the subject and text that Stalwart expects',
    (name) => {
      const expected = JSON.parse(readFileSync(join(folder, name.replace('.eml', '.json')), 'utf8'));
      const { example } = readMessage(readFileSync(join(folder, name)));
      const subject = expected.parts[0].headers.find((field) => field.name === 'subject')?.value.Text ?? '';
      expect(wordsOf(fieldValue(example, 'subject'))).toEqual(wordsOf(subject));
      expect(missingWords(textsOf(expected).join('\n'), example)).toEqual([]);
    },
  );
});
