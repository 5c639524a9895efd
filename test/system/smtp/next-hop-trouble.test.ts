import { expect, test, vi } from 'vitest';
import { DROP, startRecorder } from '../../support/recorder.ts';
import { onTheWire, sendMail } from '../../support/smtp-client.ts';
import { answering, gate, NOTE, proxied, TAG } from '../../support/smtp-harness.ts';

const STEPS = ['', 'EHLO', 'MAIL', 'RCPT', 'DATA', '.'];
const TIMED_OUT = '421 4.4.2 recorder.test Error: timeout exceeded';

test('while the next hop is down clients are deferred, and then served', async () => {
  const { address, hop, log } = await proxied();
  await hop.stop();
  expect(await sendMail(address, NOTE)).toBe('421 4.4.1 The mail server is not available, try again later');
  expect(log[0].reason).toContain('ECONNREFUSED');
  await startRecorder({ port: hop.port });
  expect(await sendMail(address, NOTE)).toMatch(/^250/);
});

test.each(STEPS.flatMap((step) => [DROP, 'HTTP/1.1 400 Bad Request'].map((fault) => [step, fault])))(
  'at "%s", %s is a 4xx',
  async (step, fault) => {
    const { address, hop } = await proxied({ hop: { answer: answering({ [step]: fault }) } });
    expect(await sendMail(address, NOTE)).toMatch(/^4/);
    expect(hop.messages).toEqual([]);
  },
);

test.concurrent.for(STEPS)('silence at "%s" is a 4xx', async (step, context) => {
  const answer = answering({ [step]: gate().opened });
  const { address } = await proxied({ smtp: { upstream_timeout_seconds: 1 }, hop: { answer } }, context);
  expect(await sendMail(address, NOTE)).toMatch(/^4/);
});

test.each([
  ['', '554 5.3.2 Not now'],
  ['DATA', '250 Ok'],
  ['.', '354 More'],
  ['MAIL', '250 Ok\r\n250 And a reply out of turn'],
])('at "%s", the wrong reply %j is a 4xx', async (step, reply) => {
  const { address } = await proxied({ hop: { answer: answering({ [step]: reply }) } });
  expect(await sendMail(address, NOTE)).toMatch(/^4/);
});

test.each(['MAIL', 'RCPT', '.'])('421 to %s reaches the client, and ends its session', async (step) => {
  const { greeted } = await proxied({ hop: { answer: answering({ [step]: '421 4.7.0 Enough' }) } });
  const client = await greeted();
  expect(await client.mail(NOTE)).toBe('421 4.7.0 Enough');
  await client.play('S: (closed)');
});

test('a client that the next hop threw out cannot go on trying recipients', async () => {
  const { greeted, hop } = await proxied();
  const client = await greeted();
  await client.send('MAIL FROM:<>');
  await hop.hangUp('421 4.7.0 Error: too many errors');
  await client.play('C: RCPT TO:<guess@example.test>\nS: 421\nS: (closed)');
});

test('a time-out between messages goes unnoticed', async () => {
  const { greeted, hop } = await proxied();
  const client = await greeted();
  await client.mail(NOTE);
  await hop.hangUp(TIMED_OUT);
  expect(await client.mail(NOTE)).toMatch(/^250/);
  expect(hop.messages).toHaveLength(2);
});

test("a time-out during a slow client's message goes unnoticed", async () => {
  const { inData, hop } = await proxied();
  const client = await inData();
  client.write('Subject: slow\r\n\r\n');
  await hop.hangUp(TIMED_OUT);
  await client.play('C: At last.\nC: .\nS: 250');
  expect(hop.messages).toEqual([
    {
      from: 'a@example.org',
      to: ['b@example.test'],
      data: Buffer.from(`${TAG}Subject: slow\r\n\r\nAt last.\r\n`),
    },
  ]);
});

test('a recipient that is refused the second time defers the whole message', async () => {
  const replies = {};
  const { greeted, hop, tasks } = await proxied({ hop: { answer: answering(replies) } });
  const client = await greeted();
  await client.play(
    'C: MAIL FROM:<>\nS: 250\nC: RCPT TO:<a>\nS: 250\nC: RCPT TO:<b>\nS: 250\nC: DATA\nS: 354',
  );
  replies['RCPT TO:<b>'] = '550 5.1.1 Gone';
  await hop.hangUp(TIMED_OUT);
  await client.play('C: .\nS: 451');
  expect(hop.messages).toEqual([]);
  expect(tasks[0].outcomes[0].detail).toContain('550 5.1.1 Gone');
});

test('a next hop that stops reading holds the message back, and then defers it', async () => {
  const CHUNKS = 4000;
  let taken = 0;
  function* large() {
    for (; taken < CHUNKS; taken++) yield Buffer.alloc(65_536, 'a');
  }
  // Its 354 is written by hand, so the recorder itself never goes on.
  function answer(line) {
    if (line !== 'DATA') return undefined;
    for (const socket of hop.sockets) socket.write('354 Go ahead\r\n');
    return gate().opened;
  }
  const { address, hop } = await proxied({
    smtp: { upstream_timeout_seconds: 1 },
    hop: { answer },
    decide: (seen) => void Object.assign(seen, { tagged: large() }),
  });
  expect(await sendMail(address, NOTE)).toMatch(/^4/);
  expect(taken).toBeLessThan(CHUNKS / 4);
});

test('a client that waits for the next hop is not timed out', async () => {
  const replied = gate();
  const { inData, connect, hop } = await proxied({
    smtp: { idle_seconds: 2 },
    hop: { answer: answering({ '.': replied.opened }) },
  });
  const client = await inData();
  client.write(onTheWire(NOTE));
  await vi.waitUntil(() => hop.commands.includes('DATA'), 30_000);
  await (await connect()).play('S: 220\nS: 421 4.4.2 Timeout');
  replied.open();
  await client.play('S: 250');
});
