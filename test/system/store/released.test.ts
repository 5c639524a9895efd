// All that a released version stored must open whole in every later one. This test stays for good.
import { execFileSync } from 'node:child_process';
import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { readConfig } from '../../../src/config/load.ts';
import { Classifier } from '../../../src/filter/classifier.ts';
import { readMessage } from '../../../src/message/reader.ts';
import { readStore } from '../../../src/store/store.ts';
import { FORMAT } from '../../../src/store/tables.ts';
import { clearFolder, run } from '../../support/mail.ts';
import { describeWith } from '../../support/needs.ts';
import { proxied } from '../../support/proxied.ts';
import { scratch } from '../../support/scratch.ts';
import { administer, eventually, hostFor, startNats } from '../cluster/site.ts';

const FIXTURE = fileURLToPath(new URL('../../../fixtures/format-1', import.meta.url));
const said = JSON.parse(readFileSync(join(FIXTURE, 'said.json'), 'utf8'));

function unpacked() {
  const site = scratch();
  execFileSync('tar', ['-xzf', join(FIXTURE, 'site.tar.gz'), '--no-same-owner', '-C', site]);
  return { data: join(site, 'data'), file: (name) => join(site, name) };
}

async function expectStore(data) {
  const { examples, imports, sources } = said;
  expect((await run(data, 'status', '--json')).json()).toMatchObject([{ examples, imports, sources }]);
  expect((await run(data, 'queue', 'list', '--json')).json()).toMatchObject(said.queue);
  expect((await run(data, 'queue', 'show', said.queue[0].id)).stdout).toContain('bicycles');
  expect((await run(data, 'export')).stdout.replace(/ \d{8}$/gm, '').split('\n')).toEqual(said.wordlist);
}

test('commands that only read take a format 1 folder as it is', async () => {
  const { data, file } = unpacked();
  await expectStore(data);
  expect((await run(data, 'quarantine', 'list', '--json')).json()).toMatchObject(said.held);
  expect((await run(data, 'classify', file('forgotten.eml'))).stdout).toMatch(/^Spam/);
  expect(readStore(data).state.format).toBe(1);
});

test('with no daemon, bogofilter scores by its training, and says how to save the new model', async () => {
  const { data, file } = unpacked();
  const filter = () => run(data, 'bogofilter', '-e', '-v', '-B', file('forgotten.eml'));
  const spam = expect.stringContaining('X-Bogosity: Spam');
  expect(await filter()).toMatchObject({ stdout: spam, stderr: expect.stringContaining('bogogate rebuild') });
  expect((await run(data, 'status')).stdout).toMatch(/Expected rates +unknown: another release/);
  const unfitted = await new Classifier(readStore(data)).update((await readConfig(undefined, data)).scoring);
  expect(unfitted.missing).toContain('another release fitted the model');
  await run(data, 'rebuild');
  expect(await filter()).toMatchObject({ stdout: spam, stderr: '' });
});

test('the daemon upgrades it, keeps all of it, and releases its held mail', async () => {
  const { data, file } = unpacked();
  const { send, recorder, daemon } = await proxied({ data, config: { quarantine: { max_age_days: 30 } } });
  await expectStore(data);

  const disputed = readFileSync(file('disputed.eml'), 'utf8');
  expect((await send(disputed, { to: ['ann@example.org'] })).band).toBe('Ham');
  expect((await send(disputed, { to: ['ben@example.org'] })).band).toBe('Spam');

  await run(data, 'quarantine', 'release', said.held[0].id, '--upstream', recorder.address);
  expect(recorder.messages.at(-1).to).toEqual(said.held[0].envelope.to);
  expect(recorder.messages.at(-1).data.toString()).toContain('Number 41.');
  await daemon.stop();
  expect(readStore(data).state.format).toBe(FORMAT);
});

test('its ledger still works: a rebuild gives its counts, its tombstone stays, and overruled labels return', async () => {
  const { data, file } = unpacked();
  await run(data, 'rebuild');
  await expectStore(data);

  await run(data, 'train', '--ham', file('disputed.eml'), '--spam', clearFolder('spam', 3));
  await run(data, 'forget', '--run', 'last');
  await expectStore(data);

  await run(data, 'forget', '--user', 'ben');
  expect((await run(data, 'status', '--json')).json()[0].examples).toEqual({ spam: 19, ham: 22 });
  const { fingerprint } = readMessage(readFileSync(file('forgotten.eml')));
  expect(readStore(data).tables.ledger.get(fingerprint).clearedAt).toBeGreaterThan(0);
});

test.each([
  ['restored', (data, backup) => run(data, 'restore', backup)],
  ['copied into place', (data, backup) => cpSync(backup, join(data, 'store.mdb'))],
])('its backup opens whole when it is %s', async (_, bringBack) => {
  const data = scratch();
  await bringBack(data, unpacked().file('backup.mdb'));
  await run(data, 'rebuild');
  await expectStore(data);
  expect(readStore(data).state.format).toBe(FORMAT);
});

describeWith(['nats-server'], 'its NATS stream', () => {
  test('gives a new host all of the training and the queue', async () => {
    const nats = await startNats();
    const records = JSON.parse(readFileSync(unpacked().file('stream.json'), 'utf8'));
    await administer(nats.url, async (api) => {
      await api.streams.add({ name: 'bogogate', subjects: ['bogogate.v1.>'], max_msgs_per_subject: 1 });
      for (const [subject, bytes] of Object.entries(records))
        await api.jetstream().publish(subject, Buffer.from(bytes, 'base64'));
    });
    // The queued message grows older with the fixture.
    const host = await hostFor('mx2', nats.url, { config: { queue: { max_age_days: 100_000 } } });
    await host.start();
    await eventually(() => expectStore(host.data));
    expect(host.daemon.log.filter(({ msg }) => msg.includes('left out'))).toEqual([]);
  });
});
