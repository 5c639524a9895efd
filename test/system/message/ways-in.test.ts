// A label given to one copy of a message must reach the others, so all must have one fingerprint.
import { readFileSync } from 'node:fs';
import { expect, test, vi } from 'vitest';
import { spamAssassinCorpus } from '../../../scripts/corpus.ts';
import { readMessage } from '../../../src/message/reader.ts';
import { readStore } from '../../../src/store/store.ts';
import { serve } from '../../support/bogogate.ts';
import { bytes, crlf } from '../../support/message-mail.ts';
import { describeWith } from '../../support/needs.ts';
import { STRANGER, startPostfix } from '../../support/postfix.ts';
import { freePort } from '../../support/scratch.ts';
import { sendMail } from '../../support/smtp-client.ts';

const MESSAGES = [
  ...[
    'From: Ann <ann@example.org>\nSubject:two\n\twords \n\n.\n..dots\nFrom me\nbare\rCR\ncaf\xe9 \n\n\n',
    `X-Bogosity: Ham\nFrom: "B. \xc5berg" <bo@example.org>\nSubject: =?utf-8?q?caf=C3=A9?=\n\n${'long '.repeat(30_000)}\n`,
    'From: ann@example.org\nSubject: no empty line\nbut a body\n',
    'From: ann@example.org\nSubject: no body\n',
  ].map((message) => bytes(crlf(message))),
  ...spamAssassinCorpus()
    .filter((_, index) => index % 400 === 0)
    .map(({ path }) => readFileSync(path)),
];

const fingerprints = (messages) => messages.map((message) => readMessage(message).fingerprint).sort();

/** Untrained, the daemon queues every message, under the fingerprint that it took in flight. */
async function copies(port, daemon, postfix) {
  for (const message of MESSAGES)
    expect(await sendMail(port, message, { localAddress: STRANGER })).toMatch(/^250/);
  const store = readStore(daemon.data);
  await vi.waitUntil(() => store.size('queue') === MESSAGES.length, { timeout: 30_000 });
  await postfix.drained();
  return { inFlight: [...store.tables.queue.getKeys()], delivered: fingerprints(postfix.mailbox('bob')) };
}

describeWith(['postfix', 'root'], 'a message has one fingerprint as sent, in flight and as delivered', () => {
  const sent = fingerprints(MESSAGES);

  test('through the milter', async () => {
    const milter = `127.0.0.1:${await freePort()}`;
    const daemon = await serve(['--milter', milter]);
    const postfix = await startPostfix({ main: `smtpd_milters = inet:${milter}` });
    expect(await copies(postfix.port, daemon, postfix)).toEqual({ inFlight: sent, delivered: sent });
  });

  test('through the proxy', async () => {
    const postfix = await startPostfix({ options: ['smtpd_authorized_xclient_hosts=127.0.0.1'] });
    const smtp = `127.0.0.1:${await freePort()}`;
    const daemon = await serve(['--smtp', smtp, '--upstream', postfix.address]);
    expect(await copies(smtp, daemon, postfix)).toEqual({ inFlight: sent, delivered: sent });
  });
});
