import fc from 'fast-check';
import { expect, test } from 'vitest';
import { DROP, EXTENSIONS, XCLIENT } from '../../support/recorder.ts';
import { proxied } from '../../support/smtp-harness.ts';

const TRANSACTION = 'MAIL FROM:<a>\r\nRCPT TO:<b>\r\nDATA\r\n';
const PIECES = [
  ...[
    'EHLO a',
    'HELO a',
    'MAIL FROM:<a>',
    'RCPT TO:<b>',
    'DATA',
    '.',
    'RSET',
    'QUIT',
    'XCLIENT ADDR=::1',
    '',
  ].map((line) => `${line}\r\n`),
  ...['\r', '\n', '.', '\xff\0', TRANSACTION, `${TRANSACTION}text\r\n.\r\n`, `${TRANSACTION}.\r\n`],
];

test('whatever both sides do, each 250 is a delivery, and all that was opened is closed', async () => {
  const faults = fc.sample(
    fc.constantFrom(...Array(50).fill(undefined), DROP, '421 Bye', '550 No', 'noise'),
    5000,
  );
  const { connect, hop, tasks, log, service } = await proxied({
    hop: { extensions: [...EXTENSIONS, XCLIENT], answer: () => faults.pop() },
  });
  const visit = fc.record({
    pieces: fc.array(fc.constantFrom(...PIECES), { maxLength: 8 }),
    leave: fc.constantFrom('end', 'end', 'destroy', 'resetAndDestroy'),
  });
  let acknowledged = 0;
  for (const { pieces, leave } of fc.sample(visit, 400)) {
    const client = await connect({ localAddress: '127.0.0.2' });
    await client.send(`EHLO a\r\n${pieces.join('')}`);
    client.socket[leave]();
    for (let reply = ''; reply !== '(closed)'; reply = await client.read()) {
      if (reply.includes('queued as')) acknowledged++;
    }
  }
  await service.close();
  await expect.poll(() => hop.sockets.size, { timeout: 30_000 }).toBe(0);
  expect(acknowledged).toBeGreaterThan(0);
  expect(hop.messages.length).toBeGreaterThanOrEqual(acknowledged);
  expect(tasks.filter(({ outcomes }) => outcomes.length !== 1)).toEqual([]);
  expect(tasks.filter(({ outcomes }) => outcomes[0].accepted)).toHaveLength(hop.messages.length);
  expect(log.filter(({ reason }) => !reason.startsWith('next hop'))).toEqual([]);
});
