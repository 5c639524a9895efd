// How hosts find their way back to one training, on a single NATS server. Each test has a stream of its own.
import { randomBytes } from 'node:crypto';
import { cpSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { digestOf } from '../../../src/cluster/documents.ts';
import { encode } from '../../../src/cluster/records.ts';
import { appliedSettings, setApplied } from '../../../src/store/applied.ts';
import { ClusterTable } from '../../../src/store/cluster.ts';
import { replaceImport, storedImports } from '../../../src/store/imports.ts';
import { DAY } from '../../../src/time.ts';
import { expire } from '../../../src/training/expiry.ts';
import { clear, fileOf, mail } from '../../support/mail.ts';
import { describeWith } from '../../support/needs.ts';
import { freePort, scratch } from '../../support/scratch.ts';
import { administer, eventually, inStep, readingOf, siteOn, startNats } from './site.ts';

const series = (label, count, first = 0) => Array.from({ length: count }, (_, n) => clear(label, first + n));
const TOTALS = { spam: 3, ham: 4 };

describeWith(['nats-server'], 'hosts on one NATS server', () => {
  let nats = null;
  beforeAll(async () => {
    nats = await startNats();
  });

  test('two hosts that each have training end with both, and then send nothing more', async () => {
    const site = siteOn(nats);
    const [a, b] = [await site.host('a'), await site.host('b')];
    a.label(series('spam', 700), 'spam');
    b.label(series('spam', 100, 650), 'spam');
    b.label(series('ham', 50), 'ham');
    await Promise.all([a.start(), b.start()]);
    await inStep(a, b);
    expect(a.store.state.examples).toEqual({ spam: 750, ham: 50 });

    // Only heartbeats are added, also by a host that starts again and by one that starts from nothing.
    const end = async () =>
      (await administer(nats.url, (api) => api.streams.info(site.stream))).state.last_seq;
    const before = await end();
    await b.stop();
    await inStep(a, await b.start(), await site.start('c'));
    expect((await b.daemon.logged(({ msg }) => msg === 'joined the cluster')).comparesAll).toBe(false);
    expect(await end()).toBeLessThan(before + 300);
  });

  test('an import longer than a NATS message, its removal and applied settings reach a host', async () => {
    const site = siteOn(nats);
    const [a, b] = await Promise.all([site.start('a'), site.start('b')]);
    const rows = Array.from({ length: 40_000 }, (_, n) => [randomBytes(32).toString('hex'), n % 7, 1]);
    replaceImport(a.store, '/var/old list.txt', rows, TOTALS, Date.now());
    const rule = {
      words: ['a'],
      programs: [['<', 1, { feature: 0 }]],
      heldOut: { spam: [0, 9], ham: [9, 0] },
    };
    const layers = [{ ham_cutoff: 0.25 }, { scorer: 'evolved', rule, ham_cutoff: undefined }];
    setApplied(a.store, { layers, time: Date.now() });
    await eventually(() => expect(b.store.size('wordlist')).toBe(rows.length));
    await eventually(() => expect(appliedSettings(b.store).layers).toStrictEqual(layers));
    await inStep(a, b);
    const parts = async () => Object.keys(await site.text()).filter((subject) => subject.includes('.part.'));
    expect((await parts()).length).toBeGreaterThan(3);

    // By a host whose clock is a day behind.
    replaceImport(b.store, '/var/old list.txt', [], { spam: 0, ham: 0 }, Date.now() - DAY);
    setApplied(b.store, { layers: [], time: Date.now() - DAY });
    await eventually(() => expect(a.store.size('wordlist')).toBe(0));
    await eventually(() => expect(appliedSettings(a.store).layers).toEqual([]));
    await eventually(async () => expect(await parts()).toHaveLength(2));
  });

  test('imports that share only a name are both kept, and the same import on two hosts counts once', async () => {
    const site = siteOn(nats);
    const [a, b] = [await site.host('a'), await site.host('b')];
    for (const [at, host] of [a, b].entries()) {
      replaceImport(host.store, 'own', [[`word${host.name}`, 1, 2]], TOTALS, 1000 + at);
      replaceImport(host.store, 'same', [['common', 5, 6]], TOTALS, 1000 + at);
    }
    await Promise.all([a.start(), b.start()]);
    await eventually(() => expect(b.store.state.totals).toEqual({ spam: 9, ham: 12 }));
    await inStep(a, b);
    expect(storedImports(b.store).map(({ name }) => name)).toEqual([
      'own',
      expect.stringMatching(/^own~/),
      'same',
    ]);
    expect(b.store.size('wordlist')).toBe(3);
  });

  test('an expired example leaves every host and the stream', async () => {
    const site = siteOn(nats);
    const [a, b] = await Promise.all([site.start('a'), site.start('b')]);
    a.label([mail({ body: 'xylophagous' })], 'ham');
    await inStep(a, b);
    // Half a day, since more than one would be a jump of the clock.
    expire(b.store, { max_age_days: 0.25, min_per_class: 0, max_per_class: 10 }, Date.now() + DAY / 2);
    await inStep(a, b);
    expect(a.store.size('examples')).toBe(0);
    expect(JSON.stringify(await site.text())).not.toContain('xylophagous');
  });

  test.for(['delete', 'purge'])('after a %s of the stream, the hosts fill it again', async (loss) => {
    const site = siteOn(nats);
    const [a, b] = await Promise.all([site.start('a'), site.start('b')]);
    a.label(series('spam', 20), 'spam');
    replaceImport(a.store, 'old', [['word', 1, 2]], TOTALS, Date.now());
    await eventually(() => expect(b.store.state.totals).toEqual({ spam: 23, ham: 4 }));
    await a.stop();
    await administer(nats.url, (api) => api.streams[loss](site.stream));
    b.label(series('ham', 5), 'ham');
    const c = await site.start('c');
    await inStep(b, c);
    await inStep(b, await a.start());
    expect(c.store.state.totals).toEqual({ spam: 23, ham: 9 });
  });

  test('what a server loses of the end of its stream is sent again', async () => {
    const own = await startNats();
    const site = siteOn(own);
    const [a, b] = await Promise.all([site.start('a'), site.start('b')]);
    await inStep(a, b);
    const [{ store }, earlier] = [own.nodes[0], scratch()];
    await b.stop();
    await own.stop('SIGTERM');
    cpSync(store, earlier, { recursive: true });
    await own.start();
    a.label(series('spam', 5), 'spam');
    await inStep(a);
    await own.stop();
    rmSync(store, { recursive: true });
    cpSync(earlier, store, { recursive: true });
    await own.start();
    await inStep(a, await b.start());
    expect(b.store.state.examples.spam).toBe(5);
  });

  test("a host catches up after a restore, also of another's backup, and a copied folder is a new host", async () => {
    const site = siteOn(nats);
    const [a, b] = await Promise.all([site.start('a'), site.start('b')]);
    const [forgotten, backup] = [mail({ body: 'Soon forgotten.' }), join(scratch(), 'backup')];
    a.label([forgotten], 'ham');
    await inStep(a, b);
    await a.run('backup', backup);
    await b.run('forget', fileOf(forgotten));
    a.label(series('spam', 5), 'spam');
    await inStep(a, b);
    for (const host of [a, b]) {
      await host.run('restore', backup);
      await inStep(a, b);
      expect(host.store.state.examples).toEqual({ spam: 5, ham: 0 });
    }

    await a.stop();
    const data = scratch();
    cpSync(join(a.data, 'store.mdb'), join(data, 'store.mdb'));
    const c = await site.start('c', { data });
    c.label(series('ham', 2), 'ham');
    await inStep(await a.start(), b, c);
    await eventually(() => expect(a.lags().map(({ host }) => host)).toEqual(['a', 'b', 'c']));
  });

  test('two daemons that take themselves for one host say so', async () => {
    const site = siteOn(nats);
    const first = await site.start('a');
    await inStep(first);
    const duplicate = await site.start('a', { data: first.data });
    const complaints = () => [...first.daemon.log, ...duplicate.daemon.log].map(({ msg }) => msg).join();
    await eventually(() => expect(complaints()).toMatch(/another daemon/));
  });

  test('records that are not valid are logged and left out, and those after them are applied', async () => {
    const site = siteOn(nats);
    const a = await site.start('a');
    await inStep(a);
    const { example } = readingOf(mail());
    const decision = { source: 'review', user: '', time: 5, label: 'spam' };
    const entry = { decisions: [decision], clearedAt: 0, storedAt: 5 };
    const message = (digit) => `message.${digit.repeat(32)}`;
    const host = 'f'.repeat(12);
    const document = (id, content) => [
      [`part.${host}.${id}.0`, encode(content)],
      [
        `head.${id}`,
        encode({
          time: 9,
          digest: digestOf(JSON.stringify(content)),
          lineage: '0'.repeat(32),
          host,
          parts: 1,
        }),
      ],
    ];
    const bad = [
      [message('1'), Buffer.from('not deflated')],
      [message('2'), encode({ entry })],
      [message('3'), encode({ entry: { ...entry, decisions: [{ ...decision, label: 'eggs' }] }, example })],
      [message('4'), encode({ entry: { ...entry, decisions: [decision, decision] }, example })],
      [
        message('5'),
        encode({ entry: { ...entry, repeats: { count: 2 ** 40, label: 'spam', time: 6 } }, example }),
      ],
      [message('6'), encode({ entry, example: { fields: [], parts: [{ text: 7 }] } })],
      [message('7'), encode('x'.repeat(2 ** 24))],
      ['message.short', encode({ entry, example })],
      [`held.${host}.${host}`, encode({ subject: 'no envelope' })],
      [`host.${host}`, encode({ name: 3 })],
      ...document('applied', [{ scorer: 'unheard-of' }]),
      ...document(digestOf('x'), { name: 'x', totals: TOTALS, rows: [['two words', 1, 1]] }),
      ...document(digestOf('y'), {
        name: 'y',
        totals: TOTALS,
        rows: Array(2).fill(['many', 2 ** 32 - 1, 0]),
      }),
    ];
    await administer(nats.url, async (api) => {
      for (const [subject, bytes] of [...bad, [message('8'), encode({ entry, example })]])
        await api.jetstream().publish(`${site.stream}.v1.${subject}`, bytes);
    });

    const refused = bad.map(([subject]) => subject).filter((subject) => !subject.startsWith('part.'));
    await eventually(() =>
      expect(a.daemon.log.flatMap(({ subject }) => subject ?? []).sort()).toEqual(refused.sort()),
    );
    await inStep(a);
    expect(a.store.state.totals).toEqual({ spam: 1, ham: 0 });
    expect(appliedSettings(a.store).layers).toEqual([]);
  });

  test("the metrics show each host's lag, until a host has been silent for a week or this one leaves", async () => {
    const site = siteOn(nats);
    const listen = `127.0.0.1:${await freePort()}`;
    const [a, b] = await Promise.all([site.start('a', { config: { metrics: { listen } } }), site.start('b')]);
    const metrics = async () => (await fetch(`http://${listen}/metrics`)).text();
    await eventually(async () =>
      expect(await metrics()).toContain('bogogate_cluster_lag_seconds{host="b"} 0'),
    );

    await b.stop();
    expect(b.lags()[0]).toMatchObject({ isInTouch: false, fault: 'the daemon is not running' });
    const table = new ClusterTable(a.store);
    const { host } = new ClusterTable(b.store).progress;
    // Until it takes, since a last heartbeat may still be on its way.
    await eventually(() => {
      const heard = table.hosts.get(host);
      if (heard) a.store.write(() => table.hosts.put(host, { ...heard, heardAt: Date.now() - 8 * DAY }));
      expect(heard).toBeUndefined();
    });
    expect(await metrics()).not.toContain('host="b"');
    await b.start();
    expect((await b.daemon.logged(({ msg }) => msg === 'joined the cluster')).comparesAll).toBe(true);

    await a.stop();
    await a.start([]);
    await eventually(() => expect(a.lags()).toEqual([]));
  });
});
