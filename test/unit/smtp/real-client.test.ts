import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { memberOf, plainAddress, subscriberOf } from '../../../src/net/ip.ts';
import { nameLookup } from '../../../src/smtp/reverse-name.ts';
import { EXTENSIONS, XCLIENT, XFORWARD } from '../../support/recorder.ts';
import { freePort, scratch } from '../../support/scratch.ts';
import { onTheWire, sendMail } from '../../support/smtp-client.ts';
import { answering, hasIpv6, NOTE, proxied } from '../../support/smtp-harness.ts';
import { SERVFAIL, startNameServer } from '../../support/smtp-name-server.ts';

const stranger = { localAddress: '127.0.0.2' };
const withXclient = { extensions: [...EXTENSIONS, XCLIENT, XFORWARD] };
const verbs = (hop) => hop.commands.map((command) => command.split(' ')[0]);

describe('XCLIENT', () => {
  test('names the client before anything that the client says', async () => {
    const server = await startNameServer({
      'PTR 2.0.0.127.in-addr.arpa': ['out.example.org'],
      'A out.example.org': ['127.0.0.2'],
    });
    const { connect, address, hop } = await proxied({ smtp: { dns_servers: [server] }, hop: withXclient });
    const client = await connect(stranger);
    await client.play('S: 220\nC: HELO Odd_näme ADDR=127.0.0.1 +2B\nS: 250');
    expect(hop.commands).toEqual([
      'EHLO mx.example.test',
      `XCLIENT PORT=${client.socket.localPort} DESTADDR=127.0.0.1 DESTPORT=${address.split(':')[1]} NAME=out.example.org ADDR=127.0.0.2`,
      'HELO Odd_näme ADDR=127.0.0.1 +2B',
    ]);
  });

  test('is not needed where the next hop sees the same address', async () => {
    const { address, hop } = await proxied({ hop: withXclient });
    expect(await sendMail(address, NOTE)).toMatch(/^250/);
    expect(verbs(hop)).not.toContain('XCLIENT');
  });

  test.each([
    ['not offered', {}],
    ['offered without ADDR', { extensions: ['XCLIENT NAME HELO'] }],
    ['matched only by XFORWARD', { extensions: [XFORWARD] }],
    ['refused', { ...withXclient, answer: answering({ XCLIENT: '501 5.5.4 Bad ADDR syntax' }) }],
    ['answered with 250', { ...withXclient, answer: answering({ XCLIENT: '250 Ok' }) }],
  ])('%s: a stranger is deferred, and the log names the setting', async (_, options) => {
    const { connect, hop, log } = await proxied({ hop: options });
    await (await connect(stranger)).play(`
      S: 220
      C: EHLO stranger.example.org
      C: HELO stranger.example.org
      C: MAIL FROM:<a@example.org>
      S: 421 4.4.1
      S: (closed)`);
    expect(hop.commands.filter((command) => /stranger|MAIL/.test(command))).toEqual([]);
    expect(log).toMatchObject([
      { client: '127.0.0.2', reason: expect.stringContaining('smtpd_authorized_xclient_hosts') },
    ]);
  });

  test('is needed for a stranger on the way to a Unix socket, but not for loopback', async () => {
    const { address } = await proxied({ hop: { path: join(scratch(), 'out.sock') } });
    expect(await sendMail(address, NOTE, stranger)).toMatch(/^421/);
    expect(await sendMail(address, NOTE)).toMatch(/^250/);
  });

  test('is said again on every new connection', async () => {
    const { greeted, hop } = await proxied({ hop: withXclient });
    const client = await greeted(stranger);
    await hop.hangUp();
    await client.play('C: MAIL FROM:<>\nS: 250\nC: RCPT TO:<b>\nS: 250\nC: DATA\nS: 354');
    await hop.hangUp();
    await client.play('C: .\nS: 250');
    expect(verbs(hop).join(' ')).toBe(
      'EHLO XCLIENT EHLO EHLO XCLIENT EHLO MAIL RCPT EHLO XCLIENT EHLO MAIL RCPT DATA',
    );
  });

  test('refused on a new connection, it stops this message and the next', async () => {
    const replies = {};
    const { inData, hop } = await proxied({ hop: { ...withXclient, answer: answering(replies) } });
    const client = await inData(stranger);
    replies.XCLIENT = '550 5.7.0 Insufficient authorization';
    await hop.hangUp();
    hop.commands.length = 0;
    client.write(onTheWire(NOTE));
    await client.play('S: 451\nC: MAIL FROM:<>\nS: 421');
    expect(verbs(hop)).toEqual(['EHLO', 'XCLIENT', 'EHLO', 'XCLIENT']);
  });

  test("a client's own is never relayed, however it is hidden", async () => {
    const { greeted, hop } = await proxied({ hop: withXclient });
    const client = await greeted();
    await client.play('C: XCLIENT ADDR=192.0.2.1\nS: 500\nC: XFORWARD ADDR=192.0.2.1\nS: 550');
    await client.play('C: PROXY TCP4 192.0.2.1 192.0.2.1 1 1\nS: 500');
    expect(await client.send('EHLO a\rXCLIENT ADDR=192.0.2.1')).toMatch(/^501/);
    expect(await client.send('MAIL FROM:<>\0XCLIENT ADDR=192.0.2.1')).toMatch(/^501/);
    expect(await client.mail(NOTE)).toMatch(/^250/);
    expect(hop.commands.join()).not.toContain('192.0.2.1');
  });
});

describe('the PROXY protocol', () => {
  test('names both ends in the first line', async () => {
    const { greeted, address, hop } = await proxied({
      smtp: { proxy_protocol: true },
      hop: { proxyProtocol: true },
    });
    const client = await greeted(stranger);
    expect(await client.mail(NOTE)).toMatch(/^250/);
    expect(hop.commands[0]).toBe(
      `PROXY TCP4 127.0.0.2 127.0.0.1 ${client.socket.localPort} ${address.split(':')[1]}`,
    );
  });

  test('before a server that does not expect it, the client is deferred', async () => {
    const { address, hop, log } = await proxied({ smtp: { proxy_protocol: true } });
    expect(await sendMail(address, NOTE, stranger)).toMatch(/^421/);
    expect(verbs(hop)).not.toContain('MAIL');
    expect(log[0].reason).toContain('smtpd_upstream_proxy_protocol');
  });
});

describe.runIf(hasIpv6)('IPv6', () => {
  const onIpv6 = async () => ({ listen: `[::1]:${await freePort()}` });

  test('a client is named in the form that each protocol wants', async () => {
    const xclient = await proxied({ smtp: await onIpv6(), hop: withXclient });
    const proxy = await proxied({
      smtp: { ...(await onIpv6()), proxy_protocol: true },
      hop: { proxyProtocol: true },
    });
    await Promise.all([xclient.greeted(), proxy.greeted()]);
    expect(xclient.hop.commands[1]).toMatch(/ NAME=localhost ADDR=IPV6:::1$/);
    expect(proxy.hop.commands[0]).toMatch(/^PROXY TCP6 ::1 ::1 \d+ \d+$/);
  });

  test('one loopback address does not pass for the other', async () => {
    const { address } = await proxied({ hop: { host: '::1' } });
    expect(await sendMail(address, NOTE)).toMatch(/^421/);
  });

  test('IPv4 clients of a dual-stack listener keep their IPv4 address', async () => {
    const port = await freePort();
    const { hop, tasks } = await proxied({
      smtp: { listen: `[::ffff:127.0.0.1]:${port}` },
      hop: withXclient,
    });
    await sendMail(port, NOTE);
    await sendMail(port, NOTE, stranger);
    expect(tasks.map(({ envelope }) => envelope.client)).toEqual(['127.0.0.1', '127.0.0.2']);
    expect(hop.commands.filter((command) => command.startsWith('XCLIENT'))).toEqual([
      expect.stringMatching(/ ADDR=127\.0\.0\.2$/),
    ]);
  });
});

describe("a client's name", () => {
  const PTR = 'PTR 1.2.0.192.in-addr.arpa';
  const none = { confirmed: '[UNAVAILABLE]', reverse: '[UNAVAILABLE]' };

  test.each([
    [
      'is confirmed',
      { [PTR]: ['a.test', 'b.test'], 'A b.test': ['192.0.2.9', '192.0.2.1'] },
      { confirmed: 'b.test' },
    ],
    ['is missing', {}, none],
    [
      'leads elsewhere',
      { [PTR]: ['bank.test'], 'A bank.test': ['192.0.2.9'] },
      { ...none, reverse: 'bank.test' },
    ],
    ['is a number', { [PTR]: ['192.0.2.1'] }, none],
    ['has a hyphen at the edge', { [PTR]: ['-a.test'], 'A -a.test': ['192.0.2.1'] }, none],
    ['cannot be had now', { [PTR]: SERVFAIL }, { confirmed: '[TEMPUNAVAIL]', reverse: '[TEMPUNAVAIL]' }],
    [
      'cannot be confirmed now',
      { [PTR]: ['a.test'], 'A a.test': SERVFAIL },
      { confirmed: '[TEMPUNAVAIL]', reverse: 'a.test' },
    ],
  ])('%s', async (_, records, names) => {
    expect(await nameLookup([await startNameServer(records)])('192.0.2.1')).toEqual(names);
  });

  test('cannot add attributes to XCLIENT', async () => {
    const lookUp = nameLookup([await startNameServer({ [PTR]: ['a LOGIN=root.test'] })]);
    expect(Object.values(await lookUp('192.0.2.1')).join()).toMatch(/^\[\w+\],\[\w+\]$/);
  });

  test('is found for IPv6', async () => {
    const nibbles = '20010db8000000000000000000000025';
    const server = await startNameServer({
      [`PTR ${[...nibbles].reverse().join('.')}.ip6.arpa`]: ['six.test'],
      'AAAA six.test': [nibbles],
    });
    expect(await nameLookup([server])('2001:db8::25')).toEqual({ confirmed: 'six.test' });
  });
});

describe('addresses', () => {
  test('lose their zone and their IPv4 mapping', () => {
    expect(['::ffff:192.0.2.1', 'fe80::1%eth0', '::ffff:0:1:2'].map(plainAddress)).toEqual([
      '192.0.2.1',
      'fe80::1',
      '::ffff:0:1:2',
    ]);
  });

  test('of one IPv6 /64 count as one client', () => {
    expect(subscriberOf('2001:db8::1')).toBe(subscriberOf('2001:db8:0:0:a:b:c:d'));
    expect(subscriberOf('2001:db8::1')).not.toBe(subscriberOf('2001:db8:0:1::'));
  });

  test('match listed networks', () => {
    const isListed = memberOf(['192.0.2.0/25', '2001:db8::/32', '::1']);
    const addresses = ['192.0.2.127', '192.0.2.128', '2001:db8:1::1', '2001:db9::1', '::1', '127.0.0.1'];
    expect(addresses.filter(isListed)).toEqual(['192.0.2.127', '2001:db8:1::1', '::1']);
  });
});
