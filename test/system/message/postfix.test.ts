// What the reader and the verdict header assume of Postfix, held against the real one.

import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { spamAssassinCorpus } from '../../../scripts/corpus.ts';
import { withVerdict } from '../../../src/filter/x-bogosity.ts';
import { readMessage } from '../../../src/message/reader.ts';
import { bytes, crlf } from '../../support/message-mail.ts';
import { describeWith } from '../../support/needs.ts';
import { STRANGER, startPostfix } from '../../support/postfix.ts';
import { sendMail } from '../../support/smtp-client.ts';

const HEADER = 'From: Ann <ann@example.org>\nSubject: two\n words\n';
const AWKWARD = [
  `${HEADER}\nbare\rCR, two\r\r\nNUL\0, ${'long '.repeat(2000)}\n.\nFrom me\n\n\n`,
  `${HEADER}no empty line\n`,
  `${HEADER}junk\nX-Bogosity: Ham\n\nbody\n`,
  `${HEADER}X-Bogosity\r: Ham\n\rmore\n\nbody\n`,
  `${HEADER}\r\nX-Bogosity: Ham\n\nbody\n`,
  `From ann Mon Jan  1 00:00:00 2024\n>From again\nX-Bogosity : Ham\n${HEADER}\nbody\n`,
  `From ann Mon Jan  1 00:00:00 2024\n Ham\n${HEADER}\nbody\n`,
  ` Ham\n${HEADER}\nbody\n`,
  `\rHam\n${HEADER}\nbody\n`,
  `From : ann@example.org\nSubject\t: obsolete\n\nbody\n`,
].map((message) => bytes(crlf(message)));

describeWith(['postfix', 'root'], 'through Postfix', () => {
  test('a message keeps its fingerprint, and arrives with our verdict alone', async () => {
    const postfix = await startPostfix();
    const real = spamAssassinCorpus().filter((_, index) => index % 200 === 0);
    const messages = [...AWKWARD, ...real.map(({ path }) => readFileSync(path))];
    const sent = messages.map((message, index) =>
      Buffer.concat([...withVerdict([message], `Spam ${index}`)]),
    );
    for (const message of sent) {
      expect(await sendMail(postfix.port, message, { localAddress: STRANGER })).toMatch(/^250/);
    }
    await postfix.drained();

    const delivered = postfix.mailbox('bob').map((message) => {
      const header = message.toString('latin1').split('\n\n')[0];
      return `${header.match(/^x-bogosity.*(\n[ \t].*)*/gim)} ${readMessage(message).fingerprint}`;
    });
    const expected = sent.map(
      (message, index) => `X-Bogosity: Spam ${index} ${readMessage(message).fingerprint}`,
    );
    expect(delivered.sort()).toEqual(expected.sort());
  });
});
