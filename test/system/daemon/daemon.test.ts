import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { storeFile } from '../../../src/store/store.ts';
import { bogogate, configFile } from '../../support/bogogate.ts';
import { clear, clearFolder, mail, run, trainedData } from '../../support/mail.ts';
import { proxied } from '../../support/proxied.ts';
import { freePort, scratch } from '../../support/scratch.ts';
import { dial, onTheWire } from '../../support/smtp-client.ts';

const PATIENCE = { timeout: 60_000, interval: 100 };
const queued = async (data) => (await run(data, 'queue', 'list', '--json')).json();
const queuedOnce = (data, count = 1) =>
  vi.waitUntil(async () => {
    const items = await queued(data);
    return items.length >= count && items;
  }, PATIENCE);

describe('with no training', () => {
  test('mail flows as Unsure whatever the actions, and the log says what is missing', async () => {
    const { daemon, send } = await proxied({ config: { actions: { spam: 'reject', unsure: 'quarantine' } } });
    expect((await send(clear('spam', 1))).band).toBe('Unsure');
    expect(daemon.log[0]).toMatchObject({
      level: 'warn',
      msg: expect.stringMatching(/more spam and \d+ more ham/),
    });
    expect((await daemon.logged((line) => line.msg === 'message')).reason).toMatch(/bogogate train/);
  });

  test('the running daemon uses what another process trains', async () => {
    const { data, send } = await proxied();
    await run(data, 'train', '--spam', clearFolder('spam', 200), '--ham', clearFolder('ham', 200));
    expect((await send(clear('spam', 900))).band).toBe('Spam');
    expect((await send(clear('ham', 900))).band).toBe('Ham');
  });
});

test('the log has one line a message, and nothing of its text', async () => {
  const { daemon, send } = await proxied({ data: await trainedData() });
  await send(`Message-ID: <\u009b1@a>\r\n${clear('spam', 900)}`, {
    to: ['bob@example.test', 'eve@example.test'],
  });
  await daemon.stop();
  expect(daemon.log.filter((line) => line.msg === 'message')).toMatchObject([
    {
      client: '127.0.0.1',
      from: 'alice@example.org',
      to: ['bob@example.test', 'eve@example.test'],
      verdict: 'Spam',
      spamicity: expect.any(Number),
      reply: expect.stringContaining('queued as R1'),
      ms: expect.any(Number),
    },
  ]);
  expect(JSON.stringify(daemon.log)).not.toMatch(/lottery|casino/);
});

describe('the review queue', () => {
  test('keeps a copy of a delivered Unsure, whose label the daemon uses at once', async () => {
    const { data, send } = await proxied();
    const message = mail({
      subject: '=?utf-8?q?Caf=C3=A9=1B[2J?=',
      headers: 'Content-Type: text/html\r\n',
      body: '<p>Come <b>round</b>\u001b]0;title\u0007 soon</p>',
    });
    expect((await send(message)).band).toBe('Unsure');
    const [item] = await queuedOnce(data);
    expect(item).toMatchObject({
      from: 'dave@example.org',
      subject: expect.stringMatching(/^Café/),
      spamicity: 0.5,
    });

    const shown =
      (await run(data, 'queue', 'show', item.id)).stdout + (await run(data, 'queue', 'list')).stdout;
    expect(shown).toMatch(/<alice@example.org> to <bob@example.test>[\s\S]*Come round/);
    expect(shown.replaceAll('\n', '')).not.toMatch(/\p{Cc}/u);

    await run(data, 'queue', 'label', item.id, 'spam');
    expect((await send(message)).band).toBe('Spam');
    expect(await queued(data)).toEqual([]);
  });

  test('leaves out listed recipients, and mail that the next hop refused', async () => {
    let refuse = true;
    const { daemon, data, send } = await proxied({
      config: { queue: { exclude_recipients: ['Doctor@example.test', '@private.test'] } },
      answer: (line) => (line === '.' && refuse ? '554 5.7.1 No' : undefined),
    });
    await send(mail({ subject: 'refused' }));
    refuse = false;
    await send(mail({ subject: 'one' }), { to: ['bob@example.test', 'doctor+x@example.test'] });
    await send(mail({ subject: 'two' }), { to: ['anyone@PRIVATE.test'] });
    await send(mail({ subject: 'kept' }));
    await daemon.stop();
    expect((await queued(data)).map((item) => item.subject)).toEqual(['kept']);
  });

  test('waits for the write lock, while mail and commands that read do not', async () => {
    const { data, send } = await proxied();
    const holdLock = `require('lmdb').open({ path: process.argv[1], overlappingSync: false })
      .transactionSync(() => { fs.writeSync(1, 'held'); fs.readSync(0, Buffer.alloc(1)); })`;
    const holder = spawn(process.execPath, ['-e', holdLock, storeFile(data)]);
    await once(holder.stdout, 'data');

    for (const subject of ['one', 'two']) expect((await send(mail({ subject }))).reply).toMatch(/^250/);
    expect(await queued(data)).toEqual([]);
    holder.stdin.end('x');
    expect(await queuedOnce(data, 2)).toHaveLength(2);
  });
});

describe('past the memory budget', () => {
  const big = mail({ body: `${'a line of text\r\n'.repeat(200_000)}the end` });

  test('mail is spooled to a file that has no name', async () => {
    const directory = scratch();
    const { recorder, send } = await proxied({ config: { spool: { memory_mb: 1, directory } } });
    await send(big);
    expect(recorder.messages[0].data.toString().endsWith(big)).toBe(true);
    expect(readdirSync(directory)).toEqual([]);
  });

  test('where spooling fails, that message alone gets 452', async () => {
    const { recorder, send } = await proxied({
      config: { spool: { memory_mb: 1, directory: '/no/such/folder' } },
    });
    expect((await send(big)).reply).toMatch(/^452/);
    expect((await send(mail())).reply).toMatch(/^250/);
    expect(recorder.messages).toHaveLength(1);
  });
});

describe('signals', () => {
  test('SIGTERM finishes the mail in flight', async () => {
    const { daemon, recorder, port } = await proxied();
    const client = await dial(port);
    await client.play(
      'S: 220\nC: EHLO a.example\nS: 250\nC: MAIL FROM:<>\nS: 250\nC: RCPT TO:<b@c.example>\nS: 250\nC: DATA\nS: 354',
    );
    const stopped = daemon.stop();
    await daemon.logged((line) => line.signal === 'SIGTERM');
    client.write(onTheWire(mail()));
    expect(await client.read()).toMatch(/^250/);
    client.close();
    expect(await stopped).toBe(0);
    expect(recorder.messages).toHaveLength(1);
    expect(await queued(daemon.data)).toHaveLength(1);
  });

  test('SIGHUP takes a new configuration, and keeps the old where the new is wrong', async () => {
    const file = configFile({});
    const { daemon, send } = await proxied({ data: await trainedData(), args: ['--config', file] });
    configFile({ actions: { spam: 'reject' } }, file);
    daemon.child.kill('SIGHUP');
    await daemon.logged((line) => line.msg === 'reloaded');
    expect((await send(clear('spam', 900))).reply).toMatch(/^550 5\.7\.1/);

    writeFileSync(file, '[actions]\nspam = "burn"\n');
    daemon.child.kill('SIGHUP');
    await daemon.logged((line) => /not reloaded.*actions\.spam must be/.test(line.msg));
    expect((await send(clear('spam', 901))).reply).toMatch(/^550/);
    expect((await send(clear('ham', 901))).band).toBe('Ham');
  });
});

test('metrics count the mail, and the health check answers', async () => {
  const address = `127.0.0.1:${await freePort()}`;
  const { send } = await proxied({
    data: await trainedData(),
    args: ['--metrics', address, '--on-spam', 'quarantine'],
  });
  await send(clear('spam', 900));
  const metrics = await (await fetch(`http://${address}/metrics`)).text();
  expect(metrics).toContain(
    'bogogate_messages_total{via="smtp",verdict="Spam",action="quarantine",accepted="true"} 1',
  );
  expect(metrics).toContain('bogogate_quarantine_messages 1');
  expect(metrics).toContain('bogogate_examples{label="ham"} 200');
  expect(await (await fetch(`http://${address}/health`)).text()).toBe('ok\n');
});

test('the health check fails while the store is damaged', async () => {
  const [data, address] = [scratch(), `127.0.0.1:${await freePort()}`];
  writeFileSync(storeFile(data), 'damaged');
  await proxied({ data, args: ['--metrics', address] });
  expect((await fetch(`http://${address}/health`)).status).toBe(503);
});

describe('serve does not start', () => {
  const SMTP = ['--smtp', '127.0.0.1:1', '--upstream', '127.0.0.1:2'];
  test.each([
    [[], {}, /nothing to serve/],
    [['--smtp', '127.0.0.1:1'], {}, /needs a next hop/],
    [['--smtp', '25'], {}, /Give host:port/],
    [['--smtp', '127.0.0.1:1', '--upstream', '127.0.0.1:1'], {}, /where the proxy itself listens/],
    [[...SMTP, '--on-spam', 'reject'], { smtp: { placement: 'content_filter' } }, /would bounce/],
  ])('with %j and %j', async (args, config, message) => {
    const { code, stderr } = await bogogate([
      'serve',
      '--data',
      join(scratch(), 'd'),
      '--config',
      configFile(config),
      ...args,
    ]);
    expect([code, stderr]).toEqual([1, expect.stringMatching(message)]);
  });

  test('on an address that is taken', async () => {
    const { port } = await proxied();
    const { code, stderr } = await bogogate(['serve', '--data', scratch(), '--milter', `127.0.0.1:${port}`]);
    expect([code, stderr]).toEqual([1, expect.stringMatching(/another program listens there/)]);
  });
});
