import * as v from 'valibot';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { schema } from '../../../src/config/schema.ts';
import { onTheWire, sendMail } from '../../support/smtp-client.ts';
import { answering, gate, NOTE, proxied } from '../../support/smtp-harness.ts';

const MIB = 2 ** 20;

describe('limits', () => {
  test('size: refused when declared, and counted when not', async () => {
    const { greeted, hop, tasks } = await proxied({ smtp: { max_message_mb: 1 } });
    const client = await greeted();
    const ofSize = (bytes) => `${'a'.repeat(bytes - 2)}\r\n`;
    await client.play(`C: MAIL FROM:<> SIZE=${MIB + 1}\nS: 552 5.3.4`);
    expect(await client.mail(ofSize(MIB + 1))).toMatch(/^552 5.3.4/);
    expect(await client.mail(ofSize(3 * MIB))).toMatch(/^552 5.3.4/);
    expect(await client.mail(ofSize(MIB))).toMatch(/^250/);
    expect(hop.messages).toHaveLength(1);
    expect(Buffer.concat(tasks[1].chunks).length).toBeLessThanOrEqual(MIB);
    expect(tasks.map(({ outcomes }) => outcomes.length)).toEqual([1, 1, 1]);
  });

  test('line length: refused before the line ends', async () => {
    const client = await (await proxied()).greeted();
    client.write(`MAIL FROM:<${'a'.repeat(5000)}`);
    await client.play('S: 500 5.5.2 Line too long\nS: (closed)');
  });

  test('connections: in all and per client, and a place is freed by leaving', async () => {
    const { connect, log } = await proxied({
      smtp: { max_connections: 3, max_connections_per_client: 1, peers: ['127.0.0.1'] },
    });
    const greeting = async (localAddress) => (await connect({ localAddress })).read();
    const first = await connect({ localAddress: '127.0.0.2' });
    await first.play('S: 220');
    expect(await greeting('127.0.0.2')).toMatch(/^421 4.7.0/);
    expect([await greeting(), await greeting()].join()).toMatch(/^220 .*,220 /);
    expect(await greeting('127.0.0.3')).toMatch(/^421 4.3.2/);
    expect(log.map(({ reason }) => reason.split(' ')[0])).toEqual([
      'smtp.max_connections_per_client',
      'smtp.max_connections',
    ]);
    first.close();
    await vi.waitUntil(async () => (await greeting('127.0.0.2')).startsWith('220'), 30_000);
  });

  test('idle time: a client that stalls in its message is dropped', async () => {
    const { inData, hop, tasks } = await proxied({ smtp: { idle_seconds: 2 } });
    await (await inData()).play('C: Subject: stalled\nS: 421 4.4.2\nS: (closed)');
    await vi.waitUntil(() => hop.sockets.size === 0, 30_000);
    expect(tasks[0].outcomes).toMatchObject([{ accepted: false }]);
  });

  test('a reload changes them for new connections', async () => {
    const { address, reload, hop } = await proxied();
    reload({ max_recipients: 1 });
    await sendMail(address, NOTE, { to: ['a', 'b'] });
    expect(hop.messages[0].to).toEqual(['a']);
  });

  test.each([
    { peers: ['192.0.2.0/33'] },
    { peers: ['localhost'] },
    { dns_servers: ['ns.example.test'] },
    { dns_servers: ['127.0.0.1:0'] },
    { hostname: 'two words' },
    { idle_seconds: 9_999_999 },
  ])('%j is not a setting', (smtp) => {
    expect(v.safeParse(schema, { smtp }).success).toBe(false);
  });
});

test('the greeting waits for no timer', async () => {
  const { connect } = await proxied();
  vi.useFakeTimers({ toFake: ['setTimeout'] });
  onTestFinished(() => void vi.useRealTimers());
  await (await connect()).play('S: 220');
});

describe('closing', () => {
  test('tells idle clients 421, and lets a message in flight finish', async () => {
    const { greeted, inData, connect, service, hop } = await proxied();
    const [idle, sending] = [await greeted(), await inData()];
    const closed = service.close();
    await idle.play('S: 421 4.3.2\nS: (closed)');
    await expect(connect()).rejects.toThrow('ECONNREFUSED');
    sending.write(onTheWire(NOTE));
    await sending.play('C: MAIL FROM:<next>\nS: 250 2.0.0 Ok: queued\nS: 421 4.3.2\nS: (closed)');
    await closed;
    expect(hop.commands).not.toContain('MAIL FROM:<next>');
  });

  test('gives up on a stalled client, but not on a message that the next hop is taking', async () => {
    const replied = gate();
    const { inData, service } = await proxied({
      smtp: { shutdown_seconds: 1 },
      hop: { answer: answering({ '.': replied.opened }) },
    });
    const [waiting, stalled] = [await inData(), await inData()];
    waiting.write(onTheWire(NOTE));
    await inData();
    const closed = service.close();
    await stalled.play('S: 421 4.3.2');
    replied.open();
    await waiting.play('S: 250\nS: 421');
    await closed;
  });
});
