import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { openSync } from 'node:fs';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { Spool } from '../../../src/filter/spool.ts';
import { readStore, storeFile } from '../../../src/store/store.ts';
import { BIN } from '../../support/bogogate.ts';
import { clear, mail, run, trainedData } from '../../support/mail.ts';
import { proxied } from '../../support/proxied.ts';
import { startRecorder } from '../../support/recorder.ts';
import { freePort, scratch } from '../../support/scratch.ts';
import { sendMail } from '../../support/smtp-client.ts';

const PATIENCE = { timeout: 60_000, interval: 50 };
const STAY = "() => { fs.writeSync(1, 'in'); fs.readSync(0, Buffer.alloc(1)); }";
const WRITING = `store.transactionSync(${STAY})`;
const READING = `store.useReadTransaction(); (${STAY})()`;

function started(args, options) {
  const child = spawn(process.execPath, args, options);
  onTestFinished(() => child.kill('SIGKILL'));
  return child;
}

/** Another process, in the middle of a transaction. */
async function intruder(data, transaction) {
  const open = "const store = require('lmdb').open({ path: process.argv[1], overlappingSync: false })";
  const child = started(['-e', `${open}; ${transaction}`, storeFile(data)]);
  await once(child.stdout, 'data');
  return child;
}

/** A daemon whose log nobody reads, once it has passed a message. */
async function unwatched(stdout, data = scratch()) {
  const [recorder, port] = [await startRecorder(), await freePort()];
  const args = [BIN, 'serve', '--data', data, '--smtp', `127.0.0.1:${port}`, '--upstream', recorder.address];
  const child = started(args, { stdio: ['ignore', stdout, 'inherit'] });
  await vi.waitFor(() => sendMail(port, clear('spam', 900)), PATIENCE);
  function stop() {
    child.kill();
    return once(child, 'exit');
  }
  return { child, port, recorder, stop };
}

describe('mail flows, and SIGTERM stops the daemon, with a log', () => {
  test.each([
    ['whose reader stalls', () => 'pipe', () => {}],
    ['whose reader has gone', () => 'pipe', (child) => child.stdout.destroy()],
    ['on a full disk', () => openSync('/dev/full', 'w'), () => {}],
  ])('%s', async (_, stdout, spoil) => {
    const { child, port, stop } = await unwatched(stdout());
    spoil(child);
    const to = Array.from({ length: 40 }, (_, n) => `${'long'.repeat(900)}${n}@example.test`);
    for (let n = 0; n < 5; n++) expect(await sendMail(port, mail(), { to })).toMatch(/^250/);
    expect(await stop()).toEqual([0, null]);
  });
});

describe('while another process holds the write lock', () => {
  test('the daemon starts and gives verdicts, and writes once that process is killed', async () => {
    const data = await trainedData();
    const writer = await intruder(data, WRITING);
    const { port, recorder, stop } = await unwatched('ignore', data);
    expect(recorder.messages[0].data.toString()).toMatch(/^X-Bogosity: Spam/);

    writer.kill('SIGKILL');
    const forgotten = await run(data, 'forget', '--source', 'train');
    expect(forgotten.stdout).toContain('Forgot 400');
    await sendMail(port, clear('spam', 900));
    expect(await stop()).toEqual([0, null]);
    expect((await run(data, 'queue', 'list', '--json')).json()).toHaveLength(1);
  });

  test('SIGTERM still stops it', async () => {
    const { daemon, data, send } = await proxied();
    await intruder(data, WRITING);
    await send(mail());
    await daemon.stop();
    expect(daemon.log.at(-1).msg).toMatch(/stopped by force.*write lock/);
  });
});

test('the snapshot of a command that was killed is given up, so that the store does not grow', async () => {
  const { data } = await proxied();
  const { root } = readStore(data);
  const reader = await intruder(data, READING);
  const isListed = () => new RegExp(`^ *${reader.pid} `, 'm').test(root.readerList());
  expect(isListed()).toBe(true);
  reader.kill('SIGKILL');
  await vi.waitUntil(() => !isListed(), PATIENCE);
});

test("SIGUSR1 does not open Node's debugger", async () => {
  const { daemon, send } = await proxied({ env: { NODE_OPTIONS: '--inspect-port=0' } });
  let remarks = '';
  daemon.child.stderr.on('data', (chunk) => {
    remarks += chunk;
  });
  daemon.child.kill('SIGUSR1');
  expect((await send(mail())).reply).toMatch(/^250/);
  await daemon.stop();
  expect(remarks).toBe('');
});

test('a message that comes a byte at a time counts for the memory that it takes', () => {
  const spool = new Spool({ folder: '/no/such/folder', budget: 2 ** 20, used: 0 });
  for (let n = 0; n < 10_000; n++) spool.write(Buffer.from('a'));
  expect(spool.failure).toMatch(/cannot spool/);
});
