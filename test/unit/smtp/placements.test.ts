import { describe, expect, test } from 'vitest';
import { EXTENSIONS, XCLIENT, XFORWARD } from '../../support/recorder.ts';
import { sendMail } from '../../support/smtp-client.ts';
import { answering, NOTE, proxied, TAG } from '../../support/smtp-harness.ts';

const returnListener = { extensions: [...EXTENSIONS, XCLIENT, XFORWARD] };

describe.each(['proxy_filter', 'content_filter'])('as %s', (placement) => {
  test('only listed peers may connect', async () => {
    const { address, hop, log } = await proxied({
      smtp: { placement, peers: ['127.0.0.4/30'] },
      hop: returnListener,
    });
    expect(await sendMail(address, NOTE)).toBe('421 4.7.0 Access denied');
    expect(log).toMatchObject([{ client: '127.0.0.1', reason: expect.stringContaining('smtp.peers') }]);
    expect(await sendMail(address, NOTE, { localAddress: '127.0.0.7' })).toMatch(/^250/);
    expect(hop.commands.join()).not.toContain('XCLIENT');
  });

  test('XFORWARD is passed on and names the client, for one message', async () => {
    const { greeted, hop, tasks } = await proxied({ smtp: { placement }, hop: returnListener });
    const client = await greeted();
    await client.play(`
      C: XFORWARD NAME=[UNAVAILABLE] ADDR=IPv6:2001:db8::1
      S: 250
      C: XFORWARD HELO=odd+20name IDENT=4F2A SOURCE=REMOTE
      S: 250`);
    await client.mail(NOTE);
    await client.mail(NOTE);
    await client.play('C: XFORWARD ADDR=192.0.2.1 HELO=[UNAVAILABLE]\nS: 250');
    await client.mail(NOTE);
    expect(hop.commands.filter((command) => /^(XFORWARD|MAIL)/.test(command))).toEqual([
      'XFORWARD NAME=[UNAVAILABLE] ADDR=IPv6:2001:db8::1 HELO=odd+20name IDENT=4F2A SOURCE=REMOTE',
      'MAIL FROM:<alice@example.org>',
      'MAIL FROM:<alice@example.org>',
      'XFORWARD ADDR=192.0.2.1 HELO=[UNAVAILABLE]',
      'MAIL FROM:<alice@example.org>',
    ]);
    expect(tasks.map(({ envelope }) => [envelope.client, envelope.helo])).toEqual([
      ['2001:db8::1', 'odd name'],
      ['127.0.0.1', 'client.example.org'],
      ['192.0.2.1', undefined],
    ]);
  });

  test.each([
    ['lacks', {}],
    ['refuses', { ...returnListener, answer: answering({ XFORWARD: '550 5.7.0 No' }) }],
  ])('mail flows to a next hop that %s XFORWARD', async (_, hop) => {
    const { greeted, tasks } = await proxied({ smtp: { placement }, hop });
    const client = await greeted();
    await client.play('C: XFORWARD ADDR=192.0.2.1\nS: 250');
    expect(await client.mail(NOTE)).toMatch(/^250/);
    expect(tasks[0].envelope.client).toBe('192.0.2.1');
  });
});

test('long XFORWARD attributes go on in commands of a lawful length', async () => {
  const { greeted, hop } = await proxied({ smtp: { placement: 'proxy_filter' }, hop: returnListener });
  const commands = [`XFORWARD NAME=${'n'.repeat(255)}`, `XFORWARD HELO=${'h'.repeat(255)}`];
  await (await greeted()).play(
    `C: ${commands[0]}\nS: 250\nC: ${commands[1]}\nS: 250\nC: MAIL FROM:<>\nS: 250`,
  );
  expect(hop.commands.slice(1, 3)).toEqual(commands);
});

describe('after the queue', () => {
  const smtp = { placement: 'content_filter', max_message_mb: 1, max_recipients: 1 };

  test("the next hop's own refusal still passes", async () => {
    const { address } = await proxied({ smtp, hop: { answer: answering({ RCPT: '550 5.1.1 Unknown' }) } });
    expect(await sendMail(address, NOTE)).toBe('550 5.1.1 Unknown');
  });

  test('our size limit is not offered, and larger mail goes on unscored', async () => {
    const { greeted, hop, tasks } = await proxied({ smtp });
    const large = NOTE + 'A line of text.\r\n'.repeat(70_000);
    const client = await greeted();
    expect(await client.send('EHLO postfix')).toMatch(/^250.SIZE$/m);
    await client.play(`C: MAIL FROM:<> SIZE=${large.length}\nS: 250\nC: RSET\nS: 250`);
    expect(await client.mail(large)).toMatch(/^250/);
    expect(hop.messages[0].data.equals(Buffer.from(TAG + large))).toBe(true);
    expect(tasks[0].unscored).toContain('smtp.max_message_mb');
  });

  test('mail for too many recipients goes on unscored', async () => {
    const { address, hop, tasks } = await proxied({ smtp });
    await sendMail(address, NOTE, { to: ['a', 'b'] });
    await sendMail(address, NOTE);
    expect(hop.messages[0].to).toEqual(['a', 'b']);
    expect(tasks.map(({ unscored }) => unscored)).toEqual([
      expect.stringContaining('smtp.max_recipients'),
      undefined,
    ]);
  });
});
