import { beforeAll, expect, test, vi } from 'vitest';
import { bogogate, configFile, serve } from '../../support/bogogate.ts';
import { smallDisk } from '../../support/disk.ts';
import { describeWith } from '../../support/needs.ts';
import { twoDoors } from './doors.ts';
import { trainedSite } from './trained.ts';

const WAYS = ['smtp', 'milter'];
const SETTINGS = { actions: { spam: 'quarantine' }, spool: { memory_mb: 1 } };

describeWith(['unshare', 'root'], 'on a full disk', () => {
  let site = null;
  beforeAll(async () => {
    site = await trainedSite();
  });
  const padded = (band, kilobytes) => site.mail(band, `${'-'.repeat(99)}\n`.repeat(kilobytes * 10));

  async function start() {
    const disk = await smallDisk();
    const doors = await twoDoors();
    const config = configFile(SETTINGS);
    const run = () => serve([...doors.flags, '--config', config], { data: disk.data });
    site.copy(disk.data);
    const command = (...words) => bogogate([...words, '--data', disk.data, '--config', config]);
    return { ...disk, ...doors, config, run, command, daemon: await run() };
  }

  test('tagged mail flows with its verdict, and mail that must be held or spooled gets 4xx', async () => {
    const { fill, send, passedOn, command, daemon, run } = await start();
    fill();
    async function expectFlow() {
      for (const way of WAYS) {
        for (const band of ['Unsure', 'Ham']) {
          expect(await send[way](site.mail(band, `${band}-${way}`))).toBe(250);
          expect(passedOn().findLast((text) => text.includes(`${band}-${way}`))).toMatch(
            `X-Bogosity: ${band},`,
          );
        }
        expect(await send[way](padded('Spam', 500))).toBe(452);
      }
      expect(await send.smtp(padded('Ham', 5000))).toBe(452);
      // Postfix has its own copy of a milter's message.
      expect(await send.milter(padded('Ham', 5000))).toBe(250);
    }
    await expectFlow();
    expect((await command('quarantine', 'list', '--json')).json()).toEqual([]);

    expect(await daemon.stop()).toBe(0);
    fill();
    await run();
    await expectFlow();
  });

  test('held mail can be deleted, which makes room to hold more', async () => {
    const { fill, send, command } = await start();
    expect(await send.smtp(padded('Spam', 900))).toBe(250);
    fill();
    expect(await send.smtp(padded('Spam', 500))).toBe(452);
    const [{ id }] = (await command('quarantine', 'list', '--json')).json();
    expect(await command('quarantine', 'delete', id)).toMatchObject({ code: 0 });
    expect(await send.smtp(padded('Spam', 500))).toBe(250);
  });

  test('the review queue is pruned', async () => {
    const { fill, send, command, daemon, config } = await start();
    const waiting = async () => (await command('queue', 'list', '--json')).json().length;
    for (let count = 0; count < 200; count++) await send.milter(site.mail('Unsure', `copy-${count}`));
    await vi.waitUntil(async () => (await waiting()) > 100, { timeout: 60_000 });

    fill();
    // More of them use up the store's free pages too.
    const failed = () => daemon.log.some(({ msg }) => msg.startsWith('queueing for review failed'));
    for (let count = 0; count < 5000 && !failed(); count++) {
      expect(await send.milter(site.mail('Unsure', `more-${count}`))).toBe(250);
    }
    expect(failed()).toBe(true);

    configFile({ ...SETTINGS, queue: { max_count: 10 } }, config);
    daemon.child.kill('SIGHUP');
    await vi.waitUntil(async () => (await waiting()) === 10, { timeout: 60_000 });
  });
});
