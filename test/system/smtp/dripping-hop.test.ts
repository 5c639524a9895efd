// A next hop that never ends its reply.
import { expect, onTestFinished, test, vi } from 'vitest';
import { bogogate, configFile, serve } from '../../support/bogogate.ts';
import { clear, trainedData } from '../../support/mail.ts';
import { startRecorder } from '../../support/recorder.ts';
import { freePort } from '../../support/scratch.ts';
import { sendMail } from '../../support/smtp-client.ts';
import { gate, NOTE } from '../../support/smtp-harness.ts';

/** The daemon before a next hop that answers a step with a line of "250-" every 100 ms. */
async function beforeDrip(step, smtp, { data, actions = {} } = {}) {
  const drips = [];
  function answer(line) {
    if (!(step ? line.startsWith(step) : line === '')) return undefined;
    const socket = [...hop.sockets].at(-1);
    drips.push(setInterval(() => socket.write('250-wait\r\n'), 100));
    return gate().opened;
  }
  const hop = await startRecorder({ answer });
  onTestFinished(() => drips.forEach(clearInterval));
  const address = `127.0.0.1:${await freePort()}`;
  const config = { smtp: { listen: address, upstream: hop.address, ...smtp }, actions };
  const daemon = await serve([], { config, data });
  return { address, daemon, hop, config, dripping: () => vi.waitUntil(() => drips.length > 0, 30_000) };
}

test.each(['', 'EHLO', 'RCPT', '.'])('at "%s" it is timed out', { timeout: 30_000 }, async (step) => {
  const { address } = await beforeDrip(step, { upstream_timeout_seconds: 1 });
  expect(await sendMail(address, NOTE)).toMatch(/^4/);
});

test.each([
  ['', 600],
  ['RCPT', 600],
  ['DATA', 600],
  // It may be queueing the message, so it has all of its time.
  ['.', 2],
])('at "%s" it does not keep the daemon from stopping', { timeout: 30_000 }, async (step, timeout) => {
  const { address, daemon, dripping } = await beforeDrip(step, {
    shutdown_seconds: 1,
    upstream_timeout_seconds: timeout,
  });
  const reply = sendMail(address, NOTE);
  await dripping();
  expect(await daemon.stop()).toBe(0);
  expect(await reply).toMatch(/^4/);
});

test('a release is timed out, and the message stays held', { timeout: 60_000 }, async () => {
  const site = { data: await trainedData(), actions: { spam: 'quarantine' } };
  const { address, hop, config } = await beforeDrip('.', { upstream_timeout_seconds: 2 }, site);
  expect(await sendMail(address, clear('spam', 500))).toMatch(/^250/);
  const quarantine = (...words) =>
    bogogate(['quarantine', ...words, '--data', site.data, '--config', configFile(config)]);
  const [{ id }] = (await quarantine('list', '--json')).json();
  expect((await quarantine('release', id, '--upstream', hop.address)).stderr).toMatch(
    /still held.*within 2 s/,
  );
  expect((await quarantine('list', '--json')).json()).toHaveLength(1);
});
