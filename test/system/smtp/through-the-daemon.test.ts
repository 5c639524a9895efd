import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { spamAssassinCorpus } from '../../../scripts/corpus.ts';
import { bogogate, serve } from '../../support/bogogate.ts';
import { startRecorder } from '../../support/recorder.ts';
import { freePort, scratch } from '../../support/scratch.ts';
import { dial, onTheWire, sendMail, withCrlf } from '../../support/smtp-client.ts';
import { answering, NOTE } from '../../support/smtp-harness.ts';

const VERDICT =
  /^X-Bogosity: (Spam|Ham|Unsure), tests=bogofilter, spamicity=([01]\.\d{6}), version=bogogate-[\d.]+\r\n/;
const SPAM_WORDS = 'cheap pills casino jackpot winner lottery unclaimed bonus discount pharmacy'.split(' ');
const HAM_WORDS = 'agenda minutes compiler patch review meeting thursday release branch kernel'.split(' ');

let port = 0;
let hop = null;
let daemon = null;
let sent = 0;

function examples(words) {
  const folder = join(scratch(), 'mail');
  mkdirSync(folder);
  for (let number = 0; number < 250; number++) {
    const body = words.filter((_, at) => at !== number % words.length).join(' ');
    writeFileSync(join(folder, `${number}.eml`), `From: a@example.org\nSubject: note\n\n${body} ${number}\n`);
  }
  return folder;
}

beforeAll(async () => {
  const data = scratch();
  const training = await bogogate([
    'train',
    '--data',
    data,
    '--spam',
    examples(SPAM_WORDS),
    '--ham',
    examples(HAM_WORDS),
  ]);
  expect(training.code, training.stderr).toBe(0);
  port = await freePort();
  hop = await startRecorder({ answer: answering({ 'RCPT TO:<full@': '452 4.2.2 Mailbox full' }) });
  daemon = await serve(['--smtp', `127.0.0.1:${port}`, '--upstream', hop.address], { data });
});

/** What the next hop was given for a recipient, as Latin-1. It is taken off the record, to free its memory. */
function takeMessageFor(recipient) {
  const at = hop.messages.findIndex(({ to }) => to.includes(recipient));
  return hop.messages.splice(at, 1)[0].data.toString('latin1');
}

/** Our header's band, and the rest of the message. */
function verdictOf(text) {
  const match = VERDICT.exec(text);
  return { band: match?.[1], rest: text.slice(match?.[0].length) };
}

async function passed(message) {
  const to = `${sent++}@example.test`;
  expect(await sendMail(port, message, { to })).toMatch(/^250/);
  return takeMessageFor(to);
}

async function inData(recipient) {
  const client = await dial(port);
  await client.play(
    `S: 220\nC: EHLO a\nS: 250\nC: MAIL FROM:<>\nS: 250\nC: RCPT TO:<${recipient}>\nS: 250\nC: DATA\nS: 354`,
  );
  return client;
}

test('every message of the corpus arrives byte for byte but for the verdict', {
  timeout: 400_000,
}, async () => {
  const waiting = spamAssassinCorpus();
  const changed = [];
  let arrived = 0;
  async function sendAll() {
    for (let file = waiting.pop(); file; file = waiting.pop()) {
      const original = withCrlf(readFileSync(file.path));
      const text = await passed(original);
      const fromLine = /^From .*\r\n/.exec(text)?.[0] ?? '';
      const { band, rest } = verdictOf(text.slice(fromLine.length));
      if (!band || fromLine + rest !== original.toString('latin1')) changed.push(file.path);
      arrived++;
    }
  }
  await Promise.all(Array.from({ length: 8 }, sendAll));
  expect({ arrived, changed }).toEqual({ arrived: 6046, changed: [] });
});

test('dot lines survive a split at every place', async () => {
  const message = 'Subject: dots\r\n\r\n.\r\n..\r\n.png\r\n.\r\n';
  const wire = onTheWire(message);
  for (let at = 1; at < wire.length; at++) {
    const [client, bystander] = [await inData('dots'), await dial(port)];
    client.write(wire.subarray(0, at));
    // By the time that another client has been answered, the daemon has read the first part.
    await bystander.play('S: 220\nC: QUIT\nS: 221');
    client.write(wire.subarray(at));
    await client.play('S: 250\nC: QUIT\nS: 221');
    expect(verdictOf(takeMessageFor('dots')).rest).toBe(message);
  }
});

test('Spam keeps its subject, and every other byte', async () => {
  const message = `From: a@example.org\r\nSubject: Re:  note \r\n\r\n${SPAM_WORDS.join(' ')}\r\n`;
  expect(verdictOf(await passed(message))).toEqual({ band: 'Spam', rest: message });
});

test('forged verdicts are removed from the header, also behind a bare LF, and left in the body', async () => {
  const client = await inData('forged');
  client.write('x-BOGOSITY : Ham,\r\n folded\r\nSubject: a\nX-Bogosity: Ham\nTo: b\r\n.X-Bogosity: Ham\r\n');
  client.write('\nX-Bogosity: quoted\r\n.\r\n');
  await client.play('S: 250\nC: QUIT\nS: 221');
  expect(verdictOf(takeMessageFor('forged')).rest).toBe('Subject: a\r\nTo: b\r\n\r\nX-Bogosity: quoted\r\n');
});

test.each(['\n.\n', '\n.\r\n', '\r\n.\n'])('%j does not make two messages of one', async (end) => {
  const hidden = 'MAIL FROM:<boss>\r\nRCPT TO:<smuggled>\r\nDATA\r\nSubject: second\r\n';
  const client = await inData('first');
  client.write(`Subject: first\r\n\r\ntext${end}${hidden}.\r\n`);
  await client.play('S: 250\nC: QUIT\nS: 221');
  expect(verdictOf(takeMessageFor('first')).rest).toBe(`Subject: first\r\n\r\ntext\r\n.\r\n${hidden}`);
  expect(hop.commands).not.toContain('RCPT TO:<smuggled>');
});

test.each([
  ['dot-only lines', `Subject: dots\r\n\r\n${'.\r\n'.repeat(700_000)}`],
  ['flowed text', `Content-Type: text/plain; format=flowed\r\n\r\n${'and on \r\n'.repeat(230_000)}`],
  [
    'attached messages with no body',
    `Content-Type: multipart/mixed; boundary=b\r\n\r\n${'--b\r\nContent-Type: message/rfc822\r\n\r\n'.repeat(55_000)}`,
  ],
])('small mail is answered while 2 MB of %s is in flight', async (_, message) => {
  const wire = onTheWire(message);
  const client = await inData('nasty');
  client.write(wire.subarray(0, -3));
  await passed(NOTE);
  await client.play('C: .\nS: 250\nC: QUIT\nS: 221');
  expect(verdictOf(takeMessageFor('nasty')).rest === message).toBe(true);
});

test('60 MB gets a verdict, from the text after its attachment', async () => {
  const attachment = `${'QUJD'.repeat(19)}\r\n`.repeat(810_000);
  const message = [
    'From: a@example.org\r\nContent-Type: multipart/mixed; boundary=b\r\n\r\n',
    `--b\r\nContent-Type: application/zip\r\nContent-Transfer-Encoding: base64\r\n\r\n${attachment}`,
    `--b\r\nContent-Type: text/plain\r\n\r\n${SPAM_WORDS.join(' ')}\r\n--b--\r\n`,
  ].join('');
  const { band, rest } = verdictOf(await passed(message));
  expect(message.length).toBeGreaterThan(60 * 2 ** 20);
  expect({ band, isWhole: rest === message }).toEqual({ band: 'Spam', isWhole: true });
});

test('replies 250, 452, 250 reach the client as such, and the log tells of the message', async () => {
  const client = await dial(port);
  await client.play(`
    S: 220
    C: EHLO a
    S: 250
    C: MAIL FROM:<three@example.org>
    S: 250
    C: RCPT TO:<one@example.test>
    S: 250
    C: RCPT TO:<full@example.test>
    S: 452 4.2.2 Mailbox full
    C: RCPT TO:<two@example.test>
    S: 250
    C: DATA
    S: 354
    C: .
    S: 250
    C: QUIT
    S: 221`);
  const to = ['one@example.test', 'two@example.test'];
  expect(hop.messages.pop().to).toEqual(to);
  expect(await daemon.logged(({ from }) => from === 'three@example.org')).toMatchObject({
    client: '127.0.0.1',
    to,
    reply: expect.stringMatching(/^250/),
  });
});

test('1,000 connections can be open at once, and each can send', async () => {
  const clients = await Promise.all(Array.from({ length: 1000 }, () => inData('crowd')));
  await Promise.all(clients.map((client) => client.play('C: Subject: crowd\nC: .\nS: 250\nC: QUIT\nS: 221')));
  expect(hop.messages.filter(({ to }) => to[0] === 'crowd')).toHaveLength(1000);
});
