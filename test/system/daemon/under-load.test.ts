import { availableParallelism } from 'node:os';
import { expect, test, vi } from 'vitest';
import { checkSettings } from '../../../src/config/parse.ts';
import { SpooledTask } from '../../../src/filter/live-task.ts';
import { readMessage } from '../../../src/message/reader.ts';
import { configFile, serve } from '../../support/bogogate.ts';
import { clear, clearFolder, fileOf, mail, run, trainedData } from '../../support/mail.ts';
import { connectMilter, messageFrames } from '../../support/milter-client.ts';
import { freePort } from '../../support/scratch.ts';

/** Far more work to score than to send. */
const HEAVY = Buffer.from(
  mail({ body: 'аb\u200bc '.repeat(2000), headers: 'Keywords: аb аb аb\r\n'.repeat(250) }),
);

async function send(address, message) {
  const client = await connectMilter(address);
  await client.steps(messageFrames(message, client.options));
  const { action } = await client.end();
  await client.quit();
  expect(action).toBe('accept');
}

test.skipIf(availableParallelism() < 2)(
  'a busy daemon scores on another thread too, with the same verdicts, training, settings and queue',
  async () => {
    const [data, address, config] = [await trainedData(), `127.0.0.1:${await freePort()}`, configFile({})];
    const daemon = await serve(['--milter', address, '--config', config], { data });
    let isLoaded = true;
    const clients = Array.from({ length: 8 }, async () => {
      while (isLoaded) await send(address, HEAVY);
    });
    await daemon.logged(({ msg }) => msg === 'another thread helps with scoring');

    async function expectAsClassify(id, text) {
      const message = `Message-ID: <${id}>\r\n${text}`;
      const [{ verdict, spamicity }] = (
        await run(data, 'classify', '--config', config, '--json', fileOf(message))
      ).json();
      await send(address, Buffer.from(`X-Bogosity: Ham\r\n${message}`));
      expect(await daemon.logged(({ messageId }) => messageId === `<${id}>`)).toMatchObject({
        verdict,
        spamicity,
      });
      return verdict;
    }
    expect(await expectAsClassify('spam', clear('spam', 900))).toBe('Spam');
    await run(data, 'train', '--spam', clearFolder('spam', 50, 300));
    expect(await expectAsClassify('trained', clear('spam', 901))).toBe('Spam');

    configFile({ scoring: { ham_cutoff: 0, spam_cutoff: 1 } }, config);
    daemon.child.kill('SIGHUP');
    await daemon.logged(({ msg }) => msg === 'reloaded');
    expect(await expectAsClassify('reloaded', mail({ subject: 'Grüße', body: 'meeting agenda' }))).toBe(
      'Unsure',
    );
    const isQueued = async () =>
      (await run(data, 'queue', 'list', '--json')).json().some(({ subject }) => subject === 'Grüße');
    await vi.waitUntil(isQueued, { timeout: 30_000 });

    isLoaded = false;
    await Promise.all(clients);
    expect(await daemon.stop()).toBe(0);
    expect(daemon.log.filter(({ level }) => level === 'error')).toEqual([]);
  },
);

test.each([
  ['has no room', 1, () => undefined],
  ['dies', 1, async () => undefined],
  ['is not asked, since the message is big', 20_000, () => expect.unreachable()],
])('where the scan worker %s, the message is scanned where it came in', async (_, lines, offload) => {
  const message = Buffer.from(mail({ body: 'some words\r\n'.repeat(lines) }));
  const classified = [];
  const classify = (task) => classified.push(task.message) && { band: 'Ham', spamicity: 0.25 };
  const around = {
    config: checkSettings({}, 'the defaults'),
    space: { budget: 2 ** 26, used: 0 },
    offload,
    classifier: async () => ({ classify }),
  };
  const task = new SpooledTask(around, { from: '', to: ['bob@example.test'] }, 'milter');
  for (let at = 0; at < message.length; at += 10_000) task.write(message.subarray(at, at + 10_000));
  expect((await task.decide()).header).toMatch(/^Ham, .*0\.250000/);
  expect(classified).toEqual([readMessage(message)]);
});
