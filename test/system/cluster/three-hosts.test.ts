// One site through its troubles, in order: three daemons on a JetStream cluster of three servers.
import { beforeAll, expect, test } from 'vitest';
import { checkSettings } from '../../../src/config/parse.ts';
import { isFitDue } from '../../../src/training/model.ts';
import { clear, clearFolder, fileOf, mail } from '../../support/mail.ts';
import { describeWith } from '../../support/needs.ts';
import { administer, eventually, hostFor, inStep, natsFor, readingOf, streamText } from './site.ts';

describeWith(['nats-server'], 'three hosts on three NATS servers', () => {
  let nats = null;
  let hosts = [];
  /** Every label that was given, and that no other contradicts. */
  const given = new Map();

  function labelSome(host, count = 5) {
    for (const label of ['spam', 'ham']) {
      const messages = Array.from({ length: count }, (_, n) => clear(label, 1000 + given.size + n));
      host.label(messages, label);
      for (const message of messages) given.set(message, label);
    }
  }

  async function expectNoLabelLost() {
    await inStep(...hosts);
    for (const host of hosts) expect([...given.keys()].map(host.labelOf)).toEqual([...given.values()]);
  }

  async function fitted() {
    const { scoring } = checkSettings({}, 'the defaults');
    await eventually(() => expect(hosts.filter((host) => isFitDue(host.store, scoring))).toEqual([]));
  }

  beforeAll(async () => {
    nats = await natsFor({ size: 3 });
    // Each host turns to a server of its own first.
    const urls = nats.nodes.map(({ url }) => url);
    const urlOf = (n) => [...urls.slice(n), ...urls.slice(0, n)].join(',');
    hosts = await Promise.all([0, 1, 2].map((n) => hostFor(`mx${n + 1}`, urlOf(n))));
  });

  test('daemons start with NATS down, and the training that one of them had reaches the others', async () => {
    await hosts[0].run('train', '--spam', clearFolder('spam', 200), '--ham', clearFolder('ham', 200));
    await Promise.all(hosts.map((host) => host.start()));
    expect(await hosts[0].verdict(clear('spam', 900))).toMatch(/^Spam/);
    await nats.start();
    await inStep(...hosts);
    expect(hosts[2].store.state.examples).toEqual({ spam: 200, ham: 200 });
    const { config } = await administer(nats.url, (api) => api.streams.info('bogogate'));
    expect(config.num_replicas).toBe(3);
  });

  test('a label that a command gives on one host decides the verdict on all', async () => {
    const message = clear('ham', 901);
    await hosts[1].run('train', '--spam', fileOf(message));
    given.set(message, 'spam');
    await inStep(...hosts);
    for (const host of hosts)
      await eventually(async () => expect(await host.verdict(message)).toMatch(/^Spam.*=1\.000000/));
  });

  test('of conflicting labels the last wins, and all hosts count the same copy of each message', async () => {
    const copyAt = (host, n) =>
      mail({ body: `Disputed ${n}.`, headers: `X-Mailer: seen by ${host.name}\r\n` });
    for (let n = 0; n < 30; n++) {
      for (const [at, host] of hosts.entries()) host.label([copyAt(host, n)], (n + at) % 2 ? 'spam' : 'ham');
    }
    await inStep(...hosts);
    for (let n = 0; n < 30; n++) {
      const { decisions } = hosts[0].store.tables.ledger.get(readingOf(copyAt(hosts[0], n)).fingerprint);
      expect(decisions).toHaveLength(3);
      expect(hosts[1].labelOf(copyAt(hosts[0], n))).toBe(
        decisions.toSorted((a, b) => a.time - b.time)[2].label,
      );
    }
  });

  test('a run on one host is taken back on another, and the labels that it overruled return on all', async () => {
    const folder = clearFolder('ham', 3, 5000);
    await hosts[0].run('train', '--ham', folder);
    const [, id] = /--run (\w+)/.exec((await hosts[0].run('train', '--spam', folder)).stdout);
    await inStep(...hosts);
    await hosts[1].run('forget', '--run', id);
    for (const n of [5000, 5001, 5002]) given.set(clear('ham', n), 'ham');
    await expectNoLabelLost();
  });

  test("labels go on when the stream's leader is killed", async () => {
    const { cluster } = await administer(nats.url, (api) => api.streams.info('bogogate'));
    const leader = nats.nodes[Number(cluster.leader.slice(1))];
    for (const host of hosts) labelSome(host);
    await leader.stop();
    for (const host of hosts) labelSome(host);
    await expectNoLabelLost();
    await leader.start();
  });

  test('in a full outage mail flows, status says what waits, and it is sent afterwards', async () => {
    await fitted();
    await nats.stop();
    for (const host of hosts) {
      labelSome(host);
      expect(await host.verdict([...given.keys()].at(-1))).toMatch(/^Ham.*=0\.000000/);
      // By score and not by band: the cutoffs depend on which of the conflicting labels won.
      const [, spamicity] = /spamicity=([\d.]+)/.exec(await host.verdict(clear('spam', 902)));
      expect(Number(spamicity)).toBeGreaterThan(0.5);
    }
    await eventually(() => expect(hosts[0].lags()[0].fault).toMatch(/connection refused/));
    const [own, ...others] = (await hosts[0].run('status', '--json')).json()[0].cluster;
    expect(own).toMatchObject({ host: 'mx1', isInTouch: false, unsent: 10 });
    expect(own.lagSeconds).toBeGreaterThan(0);
    expect(others).toMatchObject([
      { host: 'mx2', isInTouch: false },
      { host: 'mx3', isInTouch: false },
    ]);
    await nats.start();
    await expectNoLabelLost();
  });

  test('a killed daemon sends what it had not, and erases what was forgotten while it was away', async () => {
    const secret = mail({ subject: 'Diagnosis', body: 'The word is xylophagous.' });
    hosts[2].label([secret], 'ham');
    await inStep(...hosts);
    expect(JSON.stringify(await streamText(nats.url))).toContain('xylophagous');

    labelSome(hosts[2], 100);
    await hosts[2].stop('SIGKILL');
    labelSome(hosts[2]);
    hosts[2].label([secret], 'ham', 'ann');
    await hosts[0].run('forget', fileOf(secret));
    labelSome(hosts[1]);
    await inStep(hosts[0], hosts[1]);
    await hosts[2].start();
    await expectNoLabelLost();
    for (const host of hosts)
      expect(host.store.tables.examples.get(readingOf(secret).fingerprint)).toBeUndefined();
    expect(JSON.stringify(await streamText(nats.url))).not.toContain('xylophagous');
  });

  test('after all that, the hosts export the same counts, give the same verdicts, and list each other as in step', async () => {
    const exports = await Promise.all(hosts.map(async (host) => (await host.run('export')).stdout));
    expect(exports[0]).toContain('lottery');
    expect(new Set(exports).size).toBe(1);

    await fitted();
    const unseen = [
      clear('spam', 903),
      clear('ham', 903),
      mail({ body: 'Disputed lunch prize, urgent notes' }),
    ];
    // A daemon takes up a stored model a moment later.
    await eventually(async () => {
      for (const message of unseen) {
        const verdicts = await Promise.all(hosts.map((host) => host.verdict(message)));
        expect(new Set(verdicts).size).toBe(1);
      }
    });
    await eventually(() => expect(hosts[1].lags().map(({ lagSeconds }) => lagSeconds)).toEqual([0, 0, 0]));
    expect((await hosts[1].run('status')).stdout).toMatch(/mx2 \(this one\).*\n.*mx1.*\n.*mx3/);
  });
});
