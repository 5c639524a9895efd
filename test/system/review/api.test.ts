import { once } from 'node:events';
import { readdirSync, statSync, writeFileSync } from 'node:fs';
import { request } from 'node:http';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { createApi } from '../../../src/web/api.ts';
import { bogogate, serve } from '../../support/bogogate.ts';
import { clear, folderOf, mail, run, trainedData } from '../../support/mail.ts';
import { LETTER, parcel, readingOf, startSite } from '../../support/review-site.ts';
import { scratch } from '../../support/scratch.ts';

/** With headers that `fetch` would not send. */
async function ask(target, path, { body, ...options } = {}) {
  const [response] = await once(
    request({ host: '127.0.0.1', ...target, path, ...options }).end(body),
    'response',
  );
  return {
    code: response.statusCode,
    headers: response.headers,
    text: Buffer.concat(await response.toArray()).toString(),
  };
}

describe('with mail queued and held', () => {
  const id = readingOf(LETTER).fingerprint;
  let site: Awaited<ReturnType<typeof startSite>>;
  let web: object;
  let bearer: object;
  let heldId: string;

  beforeAll(async () => {
    const config = {
      actions: { spam: 'quarantine' },
      scoring: { ham_cutoff: 0.02, spam_cutoff: 0.98 },
      web: { url: 'https://mail.example.org/filter' },
      log: { level: 'debug' },
    };
    site = await startSite({ data: await trainedData(), config });
    web = { port: site.webPort };
    bearer = { Authorization: `Bearer ${site.secret}` };
    await site.queue([LETTER]);
    await site.send(clear('spam', 500));
    heldId = (await site.api('held')).messages[0].id;
  });

  test('without the secret, no route gives any part of a message or changes anything', async () => {
    const routes = createApi({}, {}).routes.map(({ method, path }) => ({
      method,
      path: `/api${path.replace(':id', path.startsWith('/held') ? heldId : id)}`,
    }));
    expect(routes.length).toBeGreaterThan(10);
    const body = JSON.stringify({ ids: [id], label: 'spam' });
    const wrong = [
      {},
      { Authorization: 'Bearer ' },
      { Authorization: `Bearer ${site.secret}x` },
      { Cookie: `secret=${site.secret}` },
    ];
    for (const { method, path } of routes) {
      for (const headers of wrong) {
        const { code, text } = await ask(web, `${path}?secret=${site.secret}`, {
          method,
          headers,
          body: method === 'POST' ? body : undefined,
        });
        expect([path, code, Object.keys(JSON.parse(text))]).toEqual([path, 401, ['error']]);
      }
    }
    const files = readdirSync(new URL('../../../dist/page', import.meta.url)).map((name) => `/${name}`);
    for (const path of [
      '/',
      ...files,
      '//api/queue',
      '/%61pi/queue',
      '/API/queue',
      '/x/../api/queue',
      '/../store.mdb',
    ]) {
      expect((await ask(web, path)).text, path).not.toMatch(/marta|apple trees|offers\.example/i);
    }
    expect((await site.api('queue')).tally).toEqual({ open: 1, sure: 0, held: 1 });
  });

  test.each([
    [{ Host: 'thief.example' }, 403],
    [{ Host: '127.0.0.1.thief.example' }, 403],
    [{ Origin: 'https://thief.example' }, 403],
    [{ Origin: 'null' }, 403],
    [{ 'Sec-Fetch-Site': 'same-site' }, 403],
    [{ Host: 'localhost:9000', Origin: 'http://localhost:9000' }, 200],
    [{ Host: '[::1]:9000' }, 200],
    [{ Host: 'mail.example.org', Origin: 'https://mail.example.org' }, 200],
    [{ Origin: 'https://mail.example.org' }, 200],
  ])('a request with the secret and %j gets %i', async (headers, code) => {
    expect((await ask(web, '/api/queue', { headers: { ...bearer, ...headers } })).code).toBe(code);
  });

  test('the page has a strict policy, and mail is not cached', async () => {
    const { headers } = await ask(web, '/');
    expect(headers['content-security-policy']).toMatch(/^default-src 'none';/);
    expect(headers['content-security-policy']).not.toMatch(/unsafe|\*|https?:|data:/);
    expect(headers['referrer-policy']).toBe('no-referrer');
    expect((await ask(web, '/api/queue', { headers: bearer })).headers['cache-control']).toBe('no-store');
  });

  test('a message is shown with its envelope, by the id that the commands print', async () => {
    const message = await site.api(`messages/${id.slice(0, 12)}`);
    expect(message.envelope).toMatchObject({ from: 'alice@example.org', to: ['bob@example.test'] });
    expect(message.text.map(({ text }) => text).join('')).toContain('apple trees');
    expect((await site.api(`held/${heldId}`)).text.some(({ weight }) => weight > 0)).toBe(true);
  });

  test.each([
    ['queue/label', { ids: [id], label: 'Spam' }, 400, /^label: /],
    ['queue/label', { ids: [], label: 'spam' }, 400, /^ids: /],
    ['queue/label', { ids: ['0'.repeat(32)], label: 'spam' }, 404, /no such message/],
    ['training/forget', {}, 400, /^source: /],
    ['training/forget', { source: 'train', dry_run: true }, 400, /^dry_run: /],
    ['held/delete', {}, 400, /^ids: it is missing/],
    ['held/delete', 'all', 400, /^the body: it must be a JSON object/],
    ['held?page=2', undefined, 400, /^page: this route does not take it/],
    ['held/delete', { ids: ['0'.repeat(12)] }, 409, /no message 0+ is held/],
    ['queue?limit=many', undefined, 400, /^limit: /],
    [`messages/${'z'.repeat(32)}`, undefined, 404, /no such message/],
  ])('%s with %j is refused with the cause', async (path, body, code, error) => {
    expect(await site.api(path, body)).toEqual({ code, error: expect.stringMatching(error) });
  });

  test('a body that is not JSON, or too large, is refused', async () => {
    const post = (headers, body) =>
      ask(web, '/api/queue/label', { method: 'POST', headers: { ...bearer, ...headers }, body });
    expect((await post({}, 'label=spam')).code).toBe(400);
    expect((await post({ 'Content-Length': 2 ** 30, Connection: 'close' })).code).toBe(413);
  });

  test('the overview counts the verdicts', async () => {
    await expect
      .poll(async () => (await site.api('overview')).bands, { timeout: 90_000 })
      .toEqual({ Spam: 1, Unsure: 1, Ham: 0 });
  });

  test('the link names web.url; the secret is private, in no log, and can be renewed at once', async () => {
    expect(site.link).toBe(`https://mail.example.org/filter/#secret=${site.secret}`);
    expect(statSync(join(site.data, 'web-secret')).mode & 0o777).toBe(0o600);
    expect(JSON.stringify(site.daemon.log)).not.toContain(site.secret);
    const renewed = (await run(site.data, 'link', '--renew', '--token')).stdout.trim();
    expect((await site.api('queue')).code).toBe(401);
    expect((await ask(web, '/api/queue', { headers: { Authorization: `Bearer ${renewed}` } })).code).toBe(
      200,
    );
  });
});

test('control characters from mail reach neither an answer nor the log', async () => {
  const site = await startSite();
  const message = mail({ subject: '=?utf-8?q?=1B[2J=E2=80=AEgpj.exe?=', body: 'a\x1b]0;title\x07b' });
  await site.queue([message]);
  const answers = [await site.api('queue'), await site.api(`messages/${readingOf(message).fingerprint}`)];
  expect(JSON.stringify(answers)).toContain('\ufffd[2J\ufffdgpj.exe');
  expect(JSON.stringify(answers)).not.toMatch(/\\u001b|\\u0007|\u202e/);
});

test('the link and a label outlast a restart, and the label can still be undone', async () => {
  const first = await startSite();
  await first.queue([parcel(0)]);
  const ids = [readingOf(parcel(0)).fingerprint];
  await first.api('queue/label', { ids, label: 'spam' });
  expect(await first.daemon.stop()).toBe(0);
  const second = await startSite({ data: first.data });
  expect(second.secret).toBe(first.secret);
  expect((await second.api('training/undo', { ids })).undone).toBe(1);
  expect((await second.api('queue')).groups).toMatchObject([{ ids, subject: 'Your parcel is waiting' }]);
});

test('once a run is undone, the next mail scores exactly as before it', async () => {
  const site = await startSite({ data: await trainedData() });
  const header = async () => {
    await site.send(parcel(100));
    return /^X-Bogosity: .*/.exec(site.recorder.messages.at(-1).data)[0];
  };
  const before = await header();
  await run(site.data, 'train', '--spam', folderOf(Array.from({ length: 30 }, (_, n) => parcel(n))));
  expect(await header()).toMatch(/Spam/);
  const [recent] = (await site.api('training')).lessons;
  expect(await site.api('training/forget', { run: recent.run })).toMatchObject({ undone: 30, kept: 0 });
  expect(await header()).toBe(before);
});

test('the page is served on a socket, and a secret that is too weak opens nothing', async () => {
  const socketPath = join(scratch(), 'web.sock');
  const { data } = await serve(['--web', socketPath]);
  const token = (await run(data, 'link', '--token')).stdout.trim();
  const withToken = (token) =>
    ask({ socketPath }, '/api/queue', { headers: { Authorization: `Bearer ${token}` } });
  expect((await withToken(token)).code).toBe(200);
  expect((await bogogate(['link', '--data', data])).stderr).toContain('also needs web.url');
  writeFileSync(join(data, 'web-secret'), 'short\n');
  expect(await withToken('short')).toMatchObject({
    code: 409,
    text: expect.stringContaining('link --renew'),
  });
});
