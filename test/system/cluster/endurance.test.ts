// What must hold for a site that is left alone: nothing builds up while it is idle, or while a fault lasts.
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { amend } from '../../../src/store/amend.ts';
import { ClusterTable } from '../../../src/store/cluster.ts';
import { asOwnMail } from '../../../src/store/entry.ts';
import { replaceImport } from '../../../src/store/imports.ts';
import { mail } from '../../support/mail.ts';
import { describeWith } from '../../support/needs.ts';
import { administer, eventually, inStep, readingOf, siteOn, startNats } from './site.ts';

describeWith(['nats-server'], 'a site that is left alone', () => {
  let nats = null;
  beforeAll(async () => {
    nats = await startNats();
  });

  test('idle hosts hear from each other without adding to the stream', async () => {
    const site = siteOn(nats);
    const [a, b] = await Promise.all([site.start('a'), site.start('b')]);
    a.label([mail()], 'ham');
    await inStep(a, b);
    const end = async () =>
      (await administer(nats.url, (api) => api.streams.info(site.stream))).state.last_seq;
    const heardByB = () => new ClusterTable(b.store).hosts.entries().map(([, { heardAt }]) => heardAt);
    await eventually(async () => {
      const [before, since] = [await end(), Date.now()];
      await eventually(() => expect(heardByB().filter((time) => time > since)).toHaveLength(2));
      expect(await end()).toBe(before);
    });
  });

  test('a digest that one host wrote is barred from training on the others', async () => {
    const site = siteOn(nats);
    const [a, b] = await Promise.all([site.start('a'), site.start('b')]);
    const digest = mail({ subject: 'Digest' });
    const { fingerprint } = readingOf(digest);
    amend(a.store, [{ fingerprint, change: asOwnMail }]);
    await inStep(a, b);
    b.label([digest], 'spam');
    expect(b.labelOf(digest)).toBeUndefined();
  });

  test('a record that NATS keeps refusing is logged once, and sent when there is room', async () => {
    const site = siteOn(nats);
    const limits = { max_msgs_per_subject: 1, max_bytes: 100_000, discard: 'new' };
    const subjects = [`${site.stream}.v1.>`];
    await administer(nats.url, (api) => api.streams.add({ name: site.stream, subjects, ...limits }));
    const a = await site.host('a');
    const rows = Array.from({ length: 5000 }, () => [randomBytes(32).toString('hex'), 1, 1]);
    replaceImport(a.store, 'large', rows, { spam: 1, ham: 1 }, Date.now());
    await a.start();
    // Each try leaves a consumer, which lasts a minute.
    await eventually(async () => {
      const { state } = await administer(nats.url, (api) => api.streams.info(site.stream));
      expect(state.consumer_count).toBeGreaterThan(3);
    });
    expect(a.daemon.log.filter(({ msg }) => msg.includes('maximum bytes'))).toHaveLength(1);
    await administer(nats.url, (api) => api.streams.update(site.stream, { max_bytes: -1 }));
    await inStep(a);
  });
});

test('a server that accepts and never greets is hung up on', async () => {
  const server = createServer().listen(0, '127.0.0.1');
  onTestFinished(() => void server.close());
  await once(server, 'listening');
  const closed = once(server, 'connection').then(([socket]) => once(socket.resume(), 'close'));
  const a = await siteOn({ url: `nats://127.0.0.1:${server.address().port}` }).start('a');
  await closed;
  await eventually(() => expect(a.lags()[0].fault).toMatch(/timeout/));
});
