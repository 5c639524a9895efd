import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { statSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { parseAddress } from '../../../src/net/address.ts';
import { connectMilter, frame, messageFrames } from '../../support/milter-client.ts';
import { recordingMilter, VERDICT } from '../../support/milter-harness.ts';
import { describeWith } from '../../support/needs.ts';
import { scratch } from '../../support/scratch.ts';
import { playMilter } from '../../support/transcripts.ts';

const MAIL = 'From: a@far.test\r\nSubject: hello\r\n\r\nA line.\r\n';
const FORGED = `X-Bogosity: Ham\r\nSubject: hello\r\nx-BOGOSITY:Ham,\r\n folded\r\nX-Bogosity-Note: stays\r\n\r\nX-Bogosity: in the body\r\n`;
const VERSION_2 = [2, 0x3f, 0x7f];
const eventually = (condition) => vi.waitUntil(condition, { timeout: 30_000, interval: 5 });

/** Sends raw bytes, and resolves when the milter hangs up. */
async function expectDropped(address, bytes) {
  const socket = connect(parseAddress(address)).on('error', () => {});
  socket.resume().write(bytes);
  await new Promise((resolve) => socket.on('close', resolve));
}

describe('a message', () => {
  test('reaches the filter with its envelope, and gets the verdict on top', async () => {
    const { address, messages } = await recordingMilter();
    const client = await connectMilter(address);
    const to = ['"john doe"@example.test', 'jörg@example.test'];
    const parameters = ['SIZE=100', 'BODY=8BITMIME', 'SMTPUTF8'];
    const result = await client.send(MAIL, { from: '', to, parameters, login: 'bob', queueId: '4AB12' });

    expect(result.action).toBe('accept');
    expect(result.changes).toEqual([{ kind: 'insert', index: 0, name: 'X-Bogosity', value: ` ${VERDICT}` }]);
    expect(messages).toEqual([
      {
        envelope: {
          from: '',
          to,
          parameters: parameters.slice(1),
          client: '192.0.2.7',
          helo: 'far.test',
          login: 'bob',
          names: { confirmed: 'far.test' },
        },
        text: MAIL,
        outcomes: [{ accepted: true, reply: 'continue', queueId: '4AB12' }],
      },
    ]);
  });

  test('is put together as it was on the wire', async () => {
    const { address, messages } = await recordingMilter();
    const head = 'A:none\r\nB:   three\r\nC:\ttab\r\nD:\r\nE: one\r\n\ttwo \r\n three\r\nF: caf\xe9 \xff\r\n';
    const text = `${head}${'Filler: x\r\n'.repeat(9000)}\r\n.dot\r\n\x0c\xfe\0 \r\n${'long'.repeat(60_000)}\r\n`;
    await (await connectMilter(address)).send(Buffer.from(text, 'latin1'));
    expect(messages[0].text).toBe(text);
  });

  test('keeps a field of any length, however often it is folded', async () => {
    const { address, messages } = await recordingMilter();
    const text = `A: one\r\nB:${'\r\n '.repeat(30_000)}\r\nC: three\r\n\r\n`;
    await (await connectMilter(address, { offer: VERSION_2 })).send(text);
    expect(messages[0].text).toBe(text.replace('B:', 'B: '));
  });

  test('counts as accepted once it is held', async () => {
    const { messages } = await playMilter('held-mail-is-discarded');
    expect(messages[0].outcomes).toMatchObject([{ accepted: true }]);
  });

  test('that is refused has the detail in the log', async () => {
    const { messages } = await playMilter('a-refusal-hides-its-detail');
    expect(messages[0].outcomes).toMatchObject([{ accepted: false, detail: 'ENOSPC' }]);
  });

  test('is deferred, and not discarded, where the filter fails in a way that it did not foresee', async () => {
    const { address } = await recordingMilter({ decide: () => Promise.reject(new RangeError('no memory')) });
    const result = await (await connectMilter(address)).send(MAIL);
    expect(result).toMatchObject({ action: 'refuse', reply: expect.stringMatching(/^451/) });
  });
});

describe('a connection', () => {
  test('costs three replies over TCP, and two over a Unix socket', async () => {
    const replies = [];
    for (const listen of [undefined, join(scratch(), 'milter.sock')]) {
      const client = await connectMilter((await recordingMilter({ listen })).address);
      const writes = vi.spyOn(client.socket, 'write');
      await client.send(MAIL);
      // The client writes only when it must wait for a reply, and did so once to negotiate.
      replies.push(1 + writes.mock.calls.length);
    }
    expect(replies).toEqual([3, 2]);
  });

  test('carries nothing from one message to the next, past an abort', async () => {
    const { address, messages } = await recordingMilter();
    const client = await connectMilter(address);
    await client.send(FORGED, { login: 'bob', queueId: 'ONE' });
    await client.steps([...messageFrames(FORGED, client.options, { to: ['x@example.test'] }), frame('A')]);
    const { changes } = await client.send(MAIL, { to: ['y@example.test'], queueId: 'THREE' });

    expect(changes).toHaveLength(1);
    expect(messages[2]).toMatchObject({ text: MAIL, envelope: { to: ['y@example.test'], login: undefined } });
    expect(
      messages.map(({ outcomes }) => outcomes.map(({ accepted, queueId }) => [accepted, queueId])),
    ).toEqual([[[true, 'ONE']], [[false, undefined]], [[true, 'THREE']]]);
  });

  test('that is lost during the decision leaves its message unaccepted', async () => {
    let decided = () => {};
    const decide = () =>
      new Promise((resolve) => (decided = () => resolve({ action: 'tag', header: VERDICT })));
    const { address, messages, warnings } = await recordingMilter({ decide, idle_seconds: 1 });
    const client = await connectMilter(address);
    await expect(client.send(MAIL)).rejects.toThrow();
    decided();
    await eventually(() => messages[0].outcomes.length > 0);
    expect(messages[0].outcomes).toMatchObject([{ accepted: false }]);
    expect(warnings).toEqual([expect.stringContaining('milter.idle_seconds')]);
  });

  const offer = frame('O', 6, 0x1ff, 0x1fffff);
  const opened = [offer, frame('M', '<>'), frame('R', '<a@example.test>')];
  test.each([
    ['speaks SMTP', [Buffer.from('EHLO far.test\r\n')], 'a frame of'],
    ['announces a huge frame', [offer, Buffer.from([0, 0x10, 0, 1])], 'a frame of 1048577 bytes'],
    ['skips the negotiation', [frame('M', '<>')], 'offering options'],
    ['forbids header changes', [frame('O', 6, 0, 0)], 'milter_protocol'],
    ['sends content before MAIL', [offer, frame('E')], 'before MAIL'],
    [
      'sends endless recipients',
      [...opened, ...Array(70).fill(frame('R', 'x'.repeat(65_000)))],
      'recipients',
    ],
    [
      'sends endless verdicts',
      [...opened, ...Array(101).fill(frame('L', 'X-Bogosity', 'Ham'))],
      'more than 100',
    ],
  ])('that %s is dropped, and the log says why', async (_, frames, reason) => {
    const { address, warnings, messages } = await recordingMilter();
    await expectDropped(address, Buffer.concat(frames));
    expect(warnings).toEqual([expect.stringContaining(reason)]);
    for (const { outcomes } of messages) expect(outcomes).toMatchObject([{ accepted: false }]);
    expect((await (await connectMilter(address)).send(MAIL)).header).toBe(VERDICT);
  });
});

describe('the listener', () => {
  test('serves 1,000 connections at once, and refuses those past its limit', async () => {
    const { address, warnings } = await recordingMilter({ max_connections: 1000 });
    const clients = await Promise.all(Array.from({ length: 1000 }, () => connectMilter(address)));
    await expect(connectMilter(address)).rejects.toThrow();
    const results = await Promise.all(clients.map((client) => client.send(MAIL)));
    expect(results.filter(({ header }) => header === VERDICT)).toHaveLength(1000);
    expect(warnings).toEqual(['milter.max_connections is reached']);
  });

  test('serves listed peers alone, and takes a new list on reload', async () => {
    const { address, config, service } = await recordingMilter({ peers: ['127.0.0.1'] });
    await expect(connectMilter(address, { localAddress: '127.0.0.2' })).rejects.toThrow();
    service.reload({ ...config, milter: { ...config.milter, peers: ['127.0.0.2'] } });
    expect((await (await connectMilter(address, { localAddress: '127.0.0.2' })).send(MAIL)).header).toBe(
      VERDICT,
    );
  });

  test('when closed, drops idle connections and finishes the message in flight', async () => {
    const { address, service } = await recordingMilter({ shutdown_seconds: 60 });
    const [idle, busy] = [await connectMilter(address), await connectMilter(address)];
    await busy.steps(messageFrames(MAIL, busy.options));
    const closed = service.close();
    await once(idle.socket, 'readable');
    expect((await busy.end()).header).toBe(VERDICT);
    await closed;
  });

  test('when closed, does not wait for ever for a stalled message', async () => {
    const { address, service, warnings } = await recordingMilter();
    const stalled = await connectMilter(address);
    await stalled.steps(messageFrames(MAIL, stalled.options));
    await service.close();
    expect(warnings).toEqual([expect.stringContaining('milter.shutdown_seconds')]);
  });
});

describeWith(['root'], 'a Unix socket', () => {
  test('gets the owner and mode that are set', async () => {
    const listen = join(scratch(), 'milter.sock');
    await recordingMilter({ listen, socket_owner: 'nobody:mail', socket_mode: '0620' });
    expect(execFileSync('stat', ['-c', '%U:%G %a', listen], { encoding: 'utf8' })).toBe('nobody:mail 620\n');
  });

  test('is not left behind by an owner that does not exist', async () => {
    const listen = join(scratch(), 'milter.sock');
    await expect(recordingMilter({ listen, socket_owner: 'no-such-user' })).rejects.toThrow(
      'milter.socket_owner',
    );
    expect(statSync(listen, { throwIfNoEntry: false })).toBeUndefined();
  });
});
