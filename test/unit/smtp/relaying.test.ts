import { join } from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { Refusal } from '../../../src/filter/listener.ts';
import { EXTENSIONS, XCLIENT, XFORWARD } from '../../support/recorder.ts';
import { scratch } from '../../support/scratch.ts';
import { onTheWire, sendMail } from '../../support/smtp-client.ts';
import { answering, gate, NOTE, proxied, TAG } from '../../support/smtp-harness.ts';
import { playSmtp } from '../../support/transcripts.ts';

describe('a conversation', () => {
  test('passes commands one way and replies the other', async () => {
    const { hop, tasks } = await playSmtp('commands-and-replies-pass-through');
    expect(tasks[0].envelope).toEqual({
      from: 'alice@example.org',
      to: ['bob@example.test'],
      parameters: ['BODY=8BITMIME'],
      client: '127.0.0.1',
      helo: 'client.example.org',
    });
    expect(tasks[0].outcomes).toEqual([
      { accepted: true, reply: '250 2.0.0 Ok: queued as R1', queueId: 'R1' },
    ]);
    await vi.waitUntil(() => hop.commands.at(-1) === 'QUIT', 30_000);
  });

  test('gives each recipient its own reply, and delivers to those accepted', async () => {
    const { hop, tasks } = await playSmtp('each-recipient-gets-its-own-reply');
    expect(hop.messages).toMatchObject([{ from: '', to: ['one@example.test', 'two@example.test'] }]);
    expect(tasks[0].envelope.to).toEqual(hop.messages[0].to);
  });

  test.each(['MAIL', 'RCPT', 'DATA', '.'])('passes on a refusal of %s with every line', async (step) => {
    const refusal = '550-5.7.1 Nicht erwünscht\r\n550-\r\n550 5.7.1 See the policy';
    const { address, hop } = await proxied({ hop: { answer: answering({ [step]: refusal }) } });
    expect(await sendMail(address, NOTE)).toBe(refusal.replaceAll('\r', ''));
    expect(hop.messages).toEqual([]);
  });

  test.each([
    ['"john doe"@example.test', ''],
    ['"a>b\\" c"@example.test', ''],
    ['a..b@example.test', ''],
    ['root', ''],
    ['a@under_score.test', ''],
    ['a@xn--bcher-kva.test', ''],
    ['jörg@bücher.test', ''],
    ['@relay.test:a@example.test', ''],
    ['a@example.test', ' NOTIFY=SUCCESS,DELAY ORCPT=rfc822;a+2Bb@example.test'],
  ])('leaves the address <%s>%s as it came', async (address, parameters) => {
    const { greeted, hop, tasks } = await proxied();
    const lines = [
      `MAIL FROM:<${address}> SMTPUTF8 RET=HDRS ENVID=a+2Bb`,
      `rcpt to: <${address}>${parameters}`,
    ];
    await (await greeted()).play(`C: ${lines[0]}\nS: 250\nC: ${lines[1]}\nS: 250\nC: DATA\nS: 354`);
    expect(hop.commands.slice(1)).toEqual(lines);
    expect(tasks[0].envelope).toMatchObject({
      from: address,
      to: [address],
      parameters: ['SMTPUTF8', 'RET=HDRS', 'ENVID=a+2Bb'],
    });
  });

  test('keeps recipients apart that differ in case alone', async () => {
    const { address, hop, tasks } = await proxied();
    const to = ['Bob@example.test', 'bob@example.test'];
    await sendMail(address, NOTE, { to });
    expect([hop.messages[0].to, tasks[0].envelope.to]).toEqual([to, to]);
  });

  test('offers only what the next hop has, and what works through a proxy', async () => {
    const rich = await proxied({
      hop: { extensions: [...EXTENSIONS, 'CHUNKING', 'AUTH PLAIN', 'STARTTLS', 'ETRN', XCLIENT, XFORWARD] },
    });
    const poor = await proxied({ hop: { extensions: ['size 1000'] } });
    const offer = async ({ greeted }) =>
      (await (await greeted()).send('EHLO a')).replace(/^250./gm, '').split('\n');
    expect(await offer(rich)).toEqual([
      'mx.example.test',
      'PIPELINING',
      '8BITMIME',
      'SMTPUTF8',
      'DSN',
      'ENHANCEDSTATUSCODES',
      'SIZE 157286400',
    ]);
    expect(await offer(poor)).toEqual(['mx.example.test', 'SIZE 1000']);
  });

  test('answers a client that sent everything and closed its side', async () => {
    const { connect, hop } = await proxied();
    const client = await connect();
    client.socket.end(`HELO a\r\nMAIL FROM:<>\r\nRCPT TO:<b>\r\nDATA\r\n${onTheWire(NOTE)}MAIL FROM:<half`);
    await client.play('S: 220\nS: 250\nS: 250\nS: 250\nS: 354\nS: 250 2.0.0 Ok: queued\nS: (closed)');
    expect(hop.commands).not.toContain('MAIL FROM:<half');
  });

  test('works on Unix sockets on both sides', async () => {
    const { address, hop } = await proxied({
      smtp: { listen: join(scratch(), 'in.sock') },
      hop: { path: join(scratch(), 'out.sock') },
    });
    expect(await sendMail(address, NOTE)).toMatch(/^250/);
    expect(hop.messages[0].data.toString()).toBe(TAG + NOTE);
  });
});

describe('the decision', () => {
  test('held mail gets 250, and only the next message reaches the next hop', async () => {
    const decisions = [{ action: 'quarantine', id: 'Q1' }];
    const { greeted, hop, tasks } = await proxied({ decide: () => decisions.pop() });
    const client = await greeted();
    expect(await client.mail(NOTE, { to: 'held@example.test' })).toBe('250 2.0.0 Ok: accepted as Q1');
    expect(await client.mail(NOTE)).toMatch(/^250/);
    expect(hop.messages).toMatchObject([{ to: ['bob@example.test'] }]);
    expect(tasks[0].outcomes).toMatchObject([{ accepted: true }]);
  });

  test.each([
    [new Refusal(550, '5.7.1 Spam', 'the detail'), '550 5.7.1 Spam'],
    [new Refusal(452, '4.3.1 No room', 'the detail'), '452 4.3.1 No room'],
    [new TypeError('the detail'), '451 4.3.0 Local error, try again later'],
  ])('%s is answered with %s, and the detail is logged', async (error, reply) => {
    const { address, hop, tasks } = await proxied({ decide: () => Promise.reject(error) });
    expect(await sendMail(address, NOTE)).toBe(reply);
    expect(hop.commands).not.toContain('DATA');
    expect(tasks[0].outcomes).toEqual([{ accepted: false, reply, detail: 'the detail' }]);
  });

  test('a spool that fails in mid-message sends no final dot', async () => {
    function* failing() {
      yield* [Buffer.alloc(100_000, 'a'), Buffer.alloc(100_000, 'b')];
      throw new Error('EIO');
    }
    const { address, hop } = await proxied({
      decide: (seen) => void Object.assign(seen, { tagged: failing() }),
    });
    expect(await sendMail(address, NOTE)).toMatch(/^451/);
    await vi.waitUntil(() => hop.sockets.size === 0, 30_000);
    expect(hop.messages).toEqual([]);
  });
});

describe('a client that leaves', () => {
  test.each(['destroy', 'resetAndDestroy'])('before the final dot (%s) sends nothing on', async (leave) => {
    const { inData, hop, tasks } = await proxied();
    const client = await inData();
    client.write('Subject: half\r\n\r\nof a mess');
    await vi.waitUntil(() => tasks[0].chunks.length > 0, 30_000);
    client.socket[leave]();
    await vi.waitUntil(() => hop.sockets.size === 0, 30_000);
    expect(hop.commands).not.toContain('DATA');
    expect(tasks[0].outcomes).toEqual([{ accepted: false, reply: 'connection lost before the final dot' }]);
  });

  test('after the final dot still has its message delivered', async () => {
    const [asked, decided] = [gate(), gate()];
    const { inData, greeted, hop, tasks } = await proxied({ decide: () => asked.open() ?? decided.opened });
    const client = await inData();
    client.write(onTheWire(NOTE));
    await asked.opened;
    client.socket.resetAndDestroy();
    await greeted();
    decided.open();
    await vi.waitUntil(() => hop.commands.includes('QUIT'), 30_000);
    expect(hop.messages).toHaveLength(1);
    expect(tasks[0].outcomes).toMatchObject([{ accepted: true }]);
  });

  test('by a reset after MAIL harms no other client', async () => {
    const { greeted, address } = await proxied();
    const client = await greeted();
    await client.send('MAIL FROM:<a@example.org>');
    client.socket.resetAndDestroy();
    expect(await sendMail(address, NOTE)).toMatch(/^250/);
  });
});
