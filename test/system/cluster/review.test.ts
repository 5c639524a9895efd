// One host reviews what the others queue and hold.
import { randomBytes } from 'node:crypto';
import { beforeAll, expect, test } from 'vitest';
import { remoteHeld } from '../../../src/store/cluster.ts';
import { enqueue } from '../../../src/store/queue.ts';
import { bogogate, configFile } from '../../support/bogogate.ts';
import { clear, mail, trainedData } from '../../support/mail.ts';
import { describeWith } from '../../support/needs.ts';
import { freePort } from '../../support/scratch.ts';
import { eventually, inStep, readingOf, siteOn, startNats } from './site.ts';

const unsure = (subject) => mail({ subject, body: `The text of ${subject}.` });
const heldSubjects = (host) => remoteHeld(host.store).map(({ subject }) => subject);

describeWith(['nats-server'], 'reviewing across hosts', () => {
  let nats = null;
  beforeAll(async () => {
    nats = await startNats();
  });

  test("a host lists another's unsures, and a label or a forget takes them out of every queue", async () => {
    const site = siteOn(nats);
    const [a, b] = await Promise.all([site.start('a'), site.start('b')]);
    for (const subject of ['one', 'two', 'three'])
      await a.send(unsure(subject), { to: ['bob@example.test'] });
    await eventually(() => expect(b.queued()).toEqual(['one', 'three', 'two']));
    const [one, two, three] = (await b.run('queue', 'list', '--json')).json();
    expect(one.envelope.to).toEqual(['bob@example.test']);

    await a.stop();
    await b.run('queue', 'label', one.id, 'ham');
    await b.run('forget', two.id);
    await b.run('queue', 'label', three.id, 'spam');
    await b.run('forget', '--source', 'review', three.id);
    await inStep(b);
    await inStep(await a.start(), b);
    expect([a.queued(), b.queued()]).toEqual([[], []]);
    expect(a.labelOf(unsure('one'))).toBe('ham');
    expect(JSON.stringify(await site.text()).match(/The text of \w+/g)).toEqual(['The text of one']);
  });

  test("a host's bounds and excluded recipients hold for others' unsures, and what is pruned leaves the stream", async () => {
    const site = siteOn(nats);
    const a = await site.start('a', { config: { queue: { max_count: 3 } } });
    const b = await site.start('b', {
      config: { queue: { max_count: 3, exclude_recipients: ['hr@example.test'] } },
    });
    const none = await site.start('none', { config: { queue: { max_count: 0 } } });
    await a.send(unsure('first'));
    await eventually(() => expect(b.queued()).toEqual(['first']));
    await a.send(unsure('private'), { to: ['hr+jobs@example.test'] });
    for (const subject of ['third', 'fourth']) await a.send(unsure(subject));
    await eventually(() => expect(b.queued()).toEqual(expect.arrayContaining(['fourth', 'third'])));
    await eventually(async () => {
      const subjects = Object.keys(await site.text());
      expect(subjects.filter((subject) => subject.includes('.message.'))).toHaveLength(3);
    });
    expect(JSON.stringify(await site.text())).not.toContain('first');
    expect(b.queued()).not.toContain('private');
    expect(none.queued()).toEqual([]);
  });

  test('an unsure with a huge envelope and half a character is shared, and holds nothing up', async () => {
    const site = siteOn(nats);
    const [a, b] = await Promise.all([site.start('a'), site.start('b')]);
    const to = Array.from({ length: 1500 }, () => `bob+${randomBytes(900).toString('hex')}@example.test`);
    const waiting = {
      time: Date.now(),
      from: '',
      subject: 'huge',
      spamicity: 0.5,
      envelope: { from: '', to },
    };
    const example = { fields: [['Subject', 'half \ud83d']], parts: [] };
    const bounds = { max_count: 10, max_age_days: 1 };
    enqueue(a.store, [{ fingerprint: 'a'.repeat(32), example, waiting }], bounds, Date.now());
    await eventually(() => expect(b.queued()).toEqual(['huge']));
    await inStep(a, b);
  });

  async function holding(count, { hop, reviewer } = {}) {
    const site = siteOn(nats);
    const config = { actions: { spam: 'quarantine' }, queue: { exclude_recipients: ['hr@example.test'] } };
    const [a, b] = await Promise.all([
      site.start('a', { config, hop }),
      site.start('b', { config: reviewer }),
    ]);
    const messages = Array.from({ length: count }, (_, n) => clear('spam', n));
    a.label(messages, 'spam');
    await a.send(messages[0], { to: ['hr@example.test'] });
    for (const message of messages) await a.send(message, { to: ['ann@example.test', 'bob@example.test'] });
    await eventually(() => expect(heldSubjects(b)).toHaveLength(count));
    return { site, a, b, messages, ids: remoteHeld(b.store).map(({ id }) => id) };
  }

  test('held mail is listed, shown, released, confirmed and deleted from another host', async () => {
    const { site, a, b, messages, ids } = await holding(3);
    const c = await site.start('c');
    await eventually(() => expect(heldSubjects(c)).toHaveLength(3));
    expect((await b.run('quarantine', 'list', '--json')).json()).toMatchObject(
      ids.map((id) => ({ id, host: 'a' })),
    );
    expect((await b.run('quarantine', 'show', ids[0])).stdout).toContain('Number 0.');

    await c.stop();
    await b.run('quarantine', 'release', ids[0]);
    expect(a.hop.messages).toMatchObject([{ to: ['ann@example.test', 'bob@example.test'] }]);
    expect(b.hop.messages).toEqual([]);
    await b.run('quarantine', 'confirm', ids[1]);
    await b.run('quarantine', 'delete', ids[2]);
    expect(heldSubjects(b)).toEqual([]);
    expect((await a.run('quarantine', 'list', '--json')).json()).toMatchObject([
      { envelope: { to: ['hr@example.test'] } },
    ]);
    await inStep(a, b);
    expect(messages.map(b.labelOf)).toEqual(['ham', 'spam', 'spam']);

    // Word of it waits for the host that was away, and then goes too.
    await c.start();
    await eventually(() => expect(heldSubjects(c)).toEqual([]));
    await eventually(async () => expect(Object.keys(await site.text()).join()).not.toContain('.held.'));
  });

  test('a label of ham names the copy that another host still holds', async () => {
    const site = siteOn(nats);
    const config = { actions: { unsure: 'quarantine' }, scoring: { ham_cutoff: 0, spam_cutoff: 1 } };
    const [a, b] = await Promise.all([
      site.start('a', { data: await trainedData(), config }),
      site.start('b'),
    ]);
    await a.send(unsure('one'));
    await eventually(() => expect([b.queued(), heldSubjects(b)]).toEqual([['one'], ['one']]));
    const { fingerprint } = readingOf(unsure('one'));
    const { stdout } = await b.run('--config', configFile(config), 'queue', 'label', fingerprint, 'ham');
    expect(stdout).toContain(`bogogate quarantine release ${remoteHeld(b.store)[0].id}`);
  });

  test("the page labels another host's unsure, undoes that, and releases its held mail", async () => {
    const listen = `127.0.0.1:${await freePort()}`;
    const { a, b, ids } = await holding(1, { reviewer: { web: { listen } } });
    const token = (await b.run('link', '--token')).stdout.trim();
    async function page(path, body) {
      const headers = { authorization: `Bearer ${token}`, 'content-type': 'application/json' };
      const request = { headers, method: body ? 'POST' : 'GET', body: JSON.stringify(body) };
      return (await fetch(`http://${listen}/api/${path}`, request)).json();
    }

    await a.send(unsure('one'));
    await eventually(async () => expect(await page('queue')).toMatchObject({ total: 1 }));
    const labelled = { ids: [readingOf(unsure('one')).fingerprint] };
    await page('queue/label', { ...labelled, label: 'ham' });
    await eventually(() => expect([a.labelOf(unsure('one')), a.queued()]).toEqual(['ham', []]));
    await page('training/undo', labelled);
    await eventually(() => expect([a.labelOf(unsure('one')), a.queued()]).toEqual([undefined, ['one']]));

    expect(await page('held')).toMatchObject({ messages: [{ id: ids[0], host: 'a' }] });
    expect(JSON.stringify(await page(`held/${ids[0]}`))).toContain('Number');
    expect(await page(`held/${ids[0]}/release`, {})).toMatchObject({ refused: [] });
    expect(a.hop.messages.at(-1).data.toString()).toMatch(/^X-Bogosity: Ham.*Number 0/s);
  });

  test('a release that is refused for a recipient, or whose holder is down, says so and loses nothing', async () => {
    const answer = (line) => (line.includes('bob@') && refuses ? '450 4.2.0 Later' : undefined);
    let refuses = false;
    const { a, b, ids } = await holding(1, { hop: { answer } });
    const release = () => bogogate(['--data', b.data, 'quarantine', 'release', ids[0]]);
    refuses = true;
    expect(await release()).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('still held for bob@'),
    });
    await eventually(() => expect(remoteHeld(b.store)[0].envelope.to).toEqual(['bob@example.test']));

    refuses = false;
    await a.stop();
    expect((await release()).stderr).toMatch(/held on a: that host is down/);
    await inStep(await a.start(), b);
    expect(a.hop.messages).toHaveLength(1);
    await Promise.all([release(), release()]);
    expect(a.hop.messages.map(({ to }) => to)).toEqual([['ann@example.test'], ['bob@example.test']]);

    await b.stop();
    expect(heldSubjects(b)).toEqual([]);
  });
});
