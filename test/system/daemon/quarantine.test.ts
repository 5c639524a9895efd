import { cpSync, readdirSync, readFileSync, renameSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test, vi } from 'vitest';
import { loadConfig } from '../../../src/config/load.ts';
import { Quarantine } from '../../../src/quarantine/maildir.ts';
import { DAY } from '../../../src/time.ts';
import { bogogate } from '../../support/bogogate.ts';
import { clear, run, trainedData } from '../../support/mail.ts';
import { proxied } from '../../support/proxied.ts';
import { startRecorder } from '../../support/recorder.ts';
import { freePort, scratch } from '../../support/scratch.ts';

let trained: string;
beforeAll(async () => {
  trained = await trainedData();
});

const held = async (data) => (await run(data, 'quarantine', 'list', '--json')).json();
const examples = async (data) => (await run(data, 'status', '--json')).json()[0].examples;
const release = (data, id, address) =>
  bogogate(['--data', data, 'quarantine', 'release', id, '--upstream', address]);

async function holding(count = 1, envelope = {}) {
  const data = scratch();
  cpSync(trained, data, { recursive: true });
  const site = await proxied({ data, args: ['--on-spam', 'quarantine'] });
  for (let n = 0; n < count; n++) {
    expect(await site.send(clear('spam', 900 + n), envelope)).toEqual({
      reply: expect.stringMatching(/^250/),
    });
  }
  return { ...site, ids: (await held(data)).map(({ id }) => id) };
}

test('Spam is held in a private Maildir, with its envelope, and is not trained', async () => {
  const { data, ids } = await holding();
  const folder = join(data, 'quarantine', 'new');
  const file = join(folder, readdirSync(folder)[0]);
  expect(readFileSync(file, 'latin1').replace(/^X-Bogosity: Spam.*\r\n/, '')).toBe(clear('spam', 900));
  expect(statSync(file).mode & 0o777).toBe(0o600);
  expect(await held(data)).toMatchObject([
    { from: 'deals@offers.example', envelope: { to: ['bob@example.test'] } },
  ]);
  expect((await run(data, 'quarantine', 'show', ids[0])).stdout).toMatch(/Number 900/);
  expect(await examples(data)).toEqual({ spam: 200, ham: 200 });
});

test('a release delivers once as Ham, also after a mail reader moved the file, and is not caught again', async () => {
  const { data, ids, recorder, send } = await holding();
  const [name] = readdirSync(join(data, 'quarantine', 'new'));
  renameSync(join(data, 'quarantine', 'new', name), join(data, 'quarantine', 'cur', `${name}:2,S`));

  const results = await Promise.all([1, 2, 3].map(() => release(data, ids[0], recorder.address)));
  expect(results.map(({ code }) => code).sort()).toEqual([0, 1, 1]);
  expect(recorder.messages).toMatchObject([{ from: 'alice@example.org', to: ['bob@example.test'] }]);
  expect(recorder.messages[0].data.toString().replace(/^X-Bogosity: Ham.*\r\n/, '')).toBe(clear('spam', 900));
  expect(await held(data)).toEqual([]);
  expect((await send(clear('spam', 900))).band).toBe('Ham');
});

test('a release keeps the message for whoever did not get it, and a sweep does not take that for spam', async () => {
  const { data, ids, recorder } = await holding(1, { to: ['bob@example.test', 'eve@example.test'] });
  expect((await release(data, ids[0], `127.0.0.1:${await freePort()}`)).code).toBe(1);
  const choosy = await startRecorder({
    answer: (line) => (/eve@/.test(line) ? '450 4.2.2 Full' : undefined),
  });
  expect((await release(data, ids[0], choosy.address)).stderr).toMatch(
    /still held for eve@example.test: 450/,
  );
  expect((await run(data, 'quarantine', 'confirm', '--all')).stdout).toMatch(/Removed 0/);

  expect((await release(data, ids[0], recorder.address)).code).toBe(0);
  const recipients = [...choosy.messages, ...recorder.messages].map(({ to }) => to);
  expect(recipients).toEqual([['bob@example.test'], ['eve@example.test']]);
});

test('the claim of a release that was killed does not block the next', async () => {
  const { data, ids, recorder } = await holding();
  symlinkSync(String(2 ** 22 + 1), join(data, 'quarantine', 'tmp', `${ids[0]}.release`));
  expect((await release(data, ids[0], recorder.address)).code).toBe(0);
});

test('confirm trains and removes, and delete only removes', async () => {
  const { data, ids } = await holding(4);
  expect((await bogogate(['--data', data, 'quarantine', 'delete'])).stderr).toMatch(/ids .* or --all/);
  await run(data, 'quarantine', 'delete', ids[0]);
  await run(data, 'quarantine', 'confirm', ids[1]);
  expect(await held(data)).toHaveLength(2);
  await run(data, 'quarantine', 'confirm', '--all');
  expect(await held(data)).toEqual([]);
  expect(await examples(data)).toEqual({ spam: 203, ham: 200 });
});

test('old held mail stays, unless the owner sets an age', async () => {
  const data = scratch();
  const quarantine = new Quarantine(await loadConfig({ data }));
  const record = {
    from: '',
    subject: '',
    spamicity: 1,
    band: 'Spam',
    fingerprint: '',
    envelope: { from: '', to: [] },
  };
  for (const days of [1, 400])
    await quarantine.hold([Buffer.from(clear('spam', days))], { ...record, time: Date.now() - days * DAY });
  quarantine.sweep(Date.now() + DAY);

  await (await proxied({ data })).daemon.stop();
  expect(quarantine.list()).toHaveLength(2);
  await proxied({ data, config: { quarantine: { max_age_days: 30 } } });
  await vi.waitUntil(() => quarantine.list().length === 1, { timeout: 30_000 });
});

test('held mail is found by its id without a listing, and shown though the store is damaged', async () => {
  const data = scratch();
  const quarantine = new Quarantine(await loadConfig({ data }));
  const id = await quarantine.hold([Buffer.from(clear('spam', 900))], {
    time: Date.now(),
    from: 'deals@offers.example',
    subject: 'Offers',
    spamicity: 1,
    band: 'Spam',
    fingerprint: '0'.repeat(32),
    envelope: { from: 'deals@offers.example', to: ['bob@example.test'] },
  });
  const listing = vi.spyOn(quarantine, 'messageFiles');
  expect(quarantine.find([id, '0'.repeat(12), `../envelopes/${id}`])).toMatchObject([{ id }]);
  expect(() => quarantine.get('0'.repeat(12))).toThrow(/no message 0+ is held/);
  expect(listing).not.toHaveBeenCalled();

  writeFileSync(join(data, 'store.mdb'), 'not a store');
  expect((await run(data, 'quarantine', 'show', id)).stdout).toMatch(/Number 900/);
});
