import { once } from 'node:events';
import { createServer, request } from 'node:http';
import type { Browser } from 'playwright-core';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { clear, clearFolder, folderOf, mail, run, trainedData } from '../../support/mail.ts';
import { describeWith } from '../../support/needs.ts';
import { LETTER, parcel, phish, startSite, until } from '../../support/review-site.ts';
import { freePort } from '../../support/scratch.ts';
import { siteOn, startNats } from '../cluster/site.ts';
import { launchChromium } from './chromium.ts';

const BANDS = { ham_cutoff: 0.02, spam_cutoff: 0.98 };

async function listening(handle) {
  const server = createServer(handle).listen(0, '127.0.0.1');
  onTestFinished(() => server.close().closeAllConnections());
  await once(server, 'listening');
  return `http://127.0.0.1:${server.address().port}`;
}

describeWith(['chromium'], 'the review page', () => {
  let browser: Browser;
  beforeAll(async () => {
    browser = await launchChromium();
  });
  afterAll(() => browser.close());

  async function open(link, options) {
    const page = await browser.newPage(options);
    const [requests, faults] = [[], []];
    page.on('request', (request) => requests.push(request));
    page.on('pageerror', (error) => faults.push(error.message));
    page.on('console', (line) => /Content Security|Trusted/.test(line.text()) && faults.push(line.text()));
    onTestFinished(async () => {
      await page.close();
      expect(faults).toEqual([]);
    });
    await page.goto(link);
    const shows = (text) => page.getByText(text).first().waitFor();
    /** Once its button is ready, as a person would. */
    const press = async (key) => {
      await page.locator(`[aria-keyshortcuts="${key}"][aria-disabled=false]`).waitFor();
      await page.keyboard.press(key);
    };
    const lists = (subjects) =>
      expect
        .poll(() => page.locator('.rows .row-subject').allTextContents(), { timeout: 30_000 })
        .toEqual(subjects);
    return { page, requests, shows, press, lists };
  }

  const examplesIn = async (site) => (await site.api('overview')).status.examples;

  test('moves on where the first message leaves the queue just before it is shown', async () => {
    const site = await startSite();
    await site.queue([LETTER, mail({ subject: 'Another', body: 'Bring the ladder back.' })]);
    const { page } = await open(site.origin);
    const dropIt = async (route) => {
      await run(site.data, 'forget', route.request().url().split('/').at(-1));
      await route.continue();
    };
    await page.route('**/api/messages/*', dropIt, { times: 1 });
    await page.goto(site.link);
    await page.locator('.text').waitFor();
    expect(await page.locator('.rows .row-subject').count()).toBe(1);
  });

  test('shows nothing until somebody signs in, and keeps the secret out of addresses', async () => {
    const site = await startSite();
    await site.queue([LETTER]);
    const { page, requests, shows } = await open(site.origin);
    await page.getByLabel('Link or secret').fill('a wrong guess');
    await page.keyboard.press('Enter');
    await shows('That secret is wrong');
    expect(await page.content()).not.toContain('garden');

    await page.getByLabel('Link or secret').fill(` ${site.link} `);
    await page.keyboard.press('Enter');
    await shows('apple trees');
    await page.getByRole('button', { name: 'Sign out' }).click();
    await page.reload();
    await shows('To sign in');

    await page.goto(site.link);
    await shows('apple trees');
    expect(page.url()).toBe(`${site.origin}/`);
    for (const request of requests)
      expect(`${request.url()} ${request.headers().referer}`).not.toContain(site.secret);
  });

  test('labels a group with one key, and undoes it', async () => {
    const site = await startSite();
    await site.queue([parcel(0), parcel(1), parcel(2, { from: 'help@parcel-desk.example' }), LETTER]);
    const before = (await run(site.data, 'export')).stdout;
    const { page, shows, press, lists } = await open(site.link);
    await shows('3 near copies');
    expect(await page.locator('.members').textContent()).toContain('help@parcel-desk.example');

    await press('s');
    await lists(['Sketches for the garden']);
    expect(await examplesIn(site)).toEqual({ spam: 3, ham: 0 });

    await press('u');
    await lists(['Your parcel is waiting', 'Sketches for the garden']);
    expect((await run(site.data, 'export')).stdout).toBe(before);
    expect((await run(site.data, 'queue', 'list', '--json')).json()).toHaveLength(4);
  });

  test('labels neither a copy that was left out, nor one that came after the group was shown', async () => {
    const site = await startSite();
    await site.queue([parcel(0), parcel(1), parcel(2, { from: 'help@parcel-desk.example' })]);
    const { page, shows, press } = await open(site.link);
    await page.getByLabel('Include the copy from help@').uncheck();
    await site.queue([parcel(3)]);
    await shows('To review 4');
    await press('s');
    await shows('Trained 2 messages as spam');
    await shows('To review 2');
  });

  test('keeps a copy left out when its group joins a selection', async () => {
    const site = await startSite();
    await site.queue([parcel(0), parcel(1), parcel(2, { from: 'help@parcel-desk.example' }), LETTER]);
    const { page, shows, press } = await open(site.link);
    await page.getByLabel('Include the copy from help@').uncheck();
    await page.keyboard.press('J');
    await shows('3 messages selected');
    await press('s');
    await shows('Trained 3 messages as spam');
    await shows('help@parcel-desk.example');
    await press('h');
    await shows('Nothing to review');
  });

  test('keeps the message in view while the rest of the queue is being read', async () => {
    const site = await startSite();
    await site.queue([LETTER]);
    const { page, shows } = await open('about:blank');
    await page.route('**/api/queue?*', async (route) => {
      const answer = await site.api('queue');
      await route.fulfill({ json: { ...answer, work: { ...answer.work, reading: 1 } } });
    });
    await page.goto(site.link);
    await shows('apple trees');
    await site.queue([parcel(0), parcel(1)]);
    await shows('2 copies');
    expect(await page.locator('.row[aria-current=true]').textContent()).toContain('garden');
    await page.unrouteAll({ behavior: 'ignoreErrors' });
  });

  test('moves, skips, searches and labels several at once, by keys alone', async () => {
    const site = await startSite();
    const subjects = ['Alpha', 'Bravo', 'Charlie', 'Delta'];
    await site.queue(
      subjects
        .toReversed()
        .map((subject) => mail({ subject, from: `${subject}@${subject}.example`, body: `${subject}s` })),
    );
    const { page, shows, press, lists } = await open(site.link);
    await press('n');
    await lists(['Bravo', 'Charlie', 'Delta', 'Alpha']);
    for (const key of 'jjkJ') await page.keyboard.press(key);
    await shows('2 messages selected');
    await press('h');
    await lists(['Bravo', 'Alpha']);
    await page.keyboard.type('/subject:alpha\n');
    await lists(['Alpha']);
    await press('s');
    await shows('Nothing matches');
    expect(await examplesIn(site)).toEqual({ spam: 1, ham: 2 });
  });

  test('releases, confirms and deletes held mail, and keeps what the next hop refuses', async () => {
    let isDown = true;
    const site = await startSite({
      data: await trainedData(),
      config: { actions: { spam: 'quarantine' }, scoring: BANDS },
      answer: (line) => (isDown && line.startsWith('RCPT') ? '450 4.2.0 Try later' : undefined),
    });
    for (const n of [502, 501, 500]) await site.send(clear('spam', n));
    const { page, shows, press } = await open(site.link);
    await page.getByRole('link', { name: 'Quarantine' }).click();
    const confirmed = async (key, outcome) => {
      await press(key);
      await page.getByRole('dialog').waitFor();
      await page.keyboard.press('Enter');
      await shows(outcome);
    };
    await shows('Number 500');
    await confirmed('r', 'Still held for bob@example.test: 450');
    isDown = false;
    await confirmed('r', 'Released 1 message to bob@example.test');
    expect(site.released.messages.map(({ data }) => data.toString())).toEqual([
      expect.stringMatching(/^X-Bogosity: Ham.*Number 500/s),
    ]);
    await confirmed('s', 'Trained 1 message as spam');
    await confirmed('d', 'Nothing is held');
    expect(await examplesIn(site)).toEqual({ spam: 201, ham: 201 });
  });

  test('offers to release a held Unsure that is labelled ham', async () => {
    const site = await startSite({
      data: await trainedData(),
      config: { actions: { unsure: 'quarantine' }, scoring: BANDS },
    });
    await site.queue([LETTER]);
    const { page, shows, press } = await open(site.link);
    await press('h');
    await page.getByRole('dialog').getByRole('button', { name: 'Release' }).click();
    await shows('Nothing to review');
    expect(site.released.messages[0].data.toString()).toContain('apple trees');
    expect((await site.api('held')).total).toBe(0);
  });

  test('undoes training by message and by source, and draws the overview', async () => {
    const site = await startSite({ data: await trainedData(), config: { scoring: BANDS } });
    await site.queue([LETTER]);
    const { page, shows, press } = await open(site.link);
    await press('h');
    await shows('Nothing to review');
    await page.keyboard.press('3');
    await shows('by web, from review');
    await press('u');
    await shows('Undid 1 label');
    expect((await site.api('queue')).groups).toMatchObject([{ subject: 'Sketches for the garden' }]);

    await page.getByLabel('Source').selectOption({ index: 1 });
    await page.getByRole('button', { name: 'Undo this whole source' }).click();
    await page.getByRole('button', { name: 'Undo them all' }).click();
    await shows('Undid 200 labels');
    expect(Object.values(await examplesIn(site)).sort()).toEqual([0, 200]);

    await until(async () => {
      const { status, bands } = await site.api('overview');
      return status.missing && bands.Unsure;
    });
    await page.getByRole('link', { name: 'Overview' }).click();
    await shows('Not trained enough');
    await page.getByRole('img', { name: 'The scores of 0 Ham, 1 Unsure' }).locator('canvas[width]').waitFor();
    // Neither a tooltip nor removing a chart may break the page's policy.
    await page.getByRole('img', { name: 'Mail over time' }).hover();
    await page.getByRole('button', { name: '24 hours' }).click();
    await page.getByRole('img', { name: 'Mail over time' }).locator('canvas[width]').waitFor();
  });

  test('warns of a user whose labels look wrong, and lists them to be corrected', async () => {
    const data = await trainedData();
    const hostile = mail({
      from: 'carol@work.example',
      subject: '<img src=x> agenda',
      body: clear('ham', 7),
    });
    await run(data, 'train', '--user', 'ann', '--spam', clearFolder('spam', 15, 400));
    await run(data, 'train', '--user', '<b>ivy', '--spam', clearFolder('ham', 29, 300), folderOf([hostile]));
    const site = await startSite({ data });
    const { page, shows, press } = await open(site.link);
    await page.getByRole('link', { name: 'Overview' }).click();
    await shows('Warning: the spam labels of user <b>ivy look wrong');
    await shows("bogogate forget --labeller 'user <b>ivy' --label spam");
    await shows(/\(\d+ of 2\d\d spam\)/);
    await shows('probably under 1.5% (0 of 200 ham)');

    await page.getByRole('link', { name: 'Training' }).click();
    await page.getByRole('button', { name: 'Look wrong' }).click();
    const { total } = await site.api('training/suspects');
    expect(total).toBeGreaterThan(20);
    await shows(`contradicts ${total} labels`);
    await shows('<img src=x> agenda');
    await shows(/would score 0\.\d\d, from user <b>ivy/);
    await press('h');
    await shows(`contradicts ${total - 1} labels`);
    expect(await examplesIn(site)).toEqual({ spam: 244, ham: 201 });
    expect((await site.api('training/label', { ids: ['0'.repeat(32)], label: 'ham' })).code).toBe(404);
  });

  test('undoes a run with the flags swapped, and the earlier labels return', async () => {
    const site = await startSite({ data: await trainedData() });
    const folder = clearFolder('ham', 250, 300);
    await run(site.data, 'train', '--ham', folder);
    await run(site.data, 'train', '--spam', folder);
    const { page, shows } = await open(site.link);
    await page.keyboard.press('3');
    await page.getByRole('button', { name: 'Undo its run' }).click();
    await shows('0 messages are forgotten for good, and 250 keep another label');
    await page.getByRole('button', { name: 'Undo them all' }).click();
    await shows('Undid 250 labels from run');
    expect((await site.send(clear('ham', 900))).band).toBe('Ham');
    expect(await examplesIn(site)).toEqual({ spam: 200, ham: 450 });

    await run(site.data, 'train', '--spam', folder);
    const [recent] = (await site.api('training')).lessons;
    await site.api('training/undo', { ids: [recent.id], source: recent.source, run: recent.run });
    expect(await examplesIn(site)).toEqual({ spam: 449, ham: 201 });
  });

  test('leads with the reasons as text, in the queue and the quarantine, and folds the terms away', async () => {
    const site = await startSite({
      data: await trainedData(),
      config: { actions: { unsure: 'quarantine' }, scoring: { ham_cutoff: 0, spam_cutoff: 1 } },
    });
    await site.queue([phish('<i>Harbour\u202e</i> Bank')]);
    const { page, shows, press } = await open(site.link);
    const reasons = page.locator('.message header + .reasons > ul > li');
    await shows('Sign of spam: the name says "<i>Harbour</i> Bank", but it comes from an unrelated domain');
    expect(await reasons.count()).toBeLessThanOrEqual(5);
    expect(await page.locator('.terms').isVisible()).toBe(false);
    await page.getByText('The terms that weighed most').press('Enter');
    expect(await page.locator('.terms li').first().isVisible()).toBe(true);

    await press('s');
    await shows('Nothing to review');
    await page.keyboard.press('2');
    await expect
      .poll(() => reasons.first().textContent())
      .toMatch(/^It is Spam because it was labelled spam/);
  });

  test('keeps markup in a subject, sender, file name or body as text, and makes no request', async () => {
    const hits = [];
    const trap = await listening((request, response) => response.end(`${hits.push(request.url)}`));
    const markup = (place) => `<img src=${trap}/${place} onerror=document.title=1><b id=${place}>`;
    const html = `<link rel=stylesheet href=${trap}/css><script src=${trap}/js></script><img src=${trap}/img>
      <iframe src=${trap}/frame></iframe><a href=${trap}/link>Go</a> ${markup('html').replaceAll('<', '&lt;')}`;
    const name = markup('name').replaceAll('/', '');
    const site = await startSite({
      data: await trainedData(),
      config: { actions: { unsure: 'quarantine' }, scoring: { ham_cutoff: 0, spam_cutoff: 1 } },
    });
    await site.queue([
      mail({
        from: `"${markup('from')}" <x@far.example>`,
        subject: markup('subject'),
        headers: 'Content-Type: multipart/mixed; boundary=b\r\n',
        body: `--b\r\nContent-Type: text/html\r\n\r\n${html}\r\n--b\r\nContent-Type: image/png; name="${name}"\r\n\r\nx\r\n--b--`,
      }),
    ]);
    const { page, requests, shows, press } = await open(site.link);
    const staysText = async () => {
      await page.locator('.text').waitFor();
      const shown = (await page.locator('.message').textContent()).replace(/\s+/g, ' ');
      for (const text of [markup('subject'), markup('from'), markup('html'), name])
        expect(shown).toContain(text);
      expect(await page.locator('main :is(img, a, script, link, iframe, style, b[id])').count()).toBe(0);
    };
    await staysText();
    await press('s');
    await shows('Nothing to review');
    for (const [key, note] of [
      ['2', 'labelled spam'],
      ['3', 'by web'],
    ]) {
      await page.keyboard.press(key);
      await shows(note);
      await staysText();
    }
    expect(hits).toEqual([]);
    expect(requests.map((request) => request.url()).filter((url) => !url.startsWith(site.origin))).toEqual(
      [],
    );
  });

  describeWith(['nats-server'], 'in a cluster', () => {
    test("shows another host's unsure and held mail, which that host releases", async () => {
      const nats = await startNats();
      const cluster = siteOn(nats);
      const config = { actions: { unsure: 'quarantine' }, scoring: BANDS };
      const holder = await cluster.start('mx1', { data: await trainedData(), config });
      const viewer = await cluster.host('mx2', { config });
      await viewer.start(['--cluster', nats.url, '--web', `127.0.0.1:${await freePort()}`]);
      await holder.send(LETTER);

      const { page, shows, press } = await open((await viewer.run('link')).stdout.trim());
      await shows('apple trees');
      await page.keyboard.press('2');
      await shows('on mx1');
      await shows('apple trees');
      await press('r');
      await page.getByRole('dialog').getByRole('button', { name: 'Release' }).click();
      await shows('Nothing is held');
      expect([holder.hop.messages.length, viewer.hop.messages.length]).toEqual([1, 0]);
      await page.keyboard.press('4');
      await shows('mx2 (this one)');
    });
  });

  test('works on a phone, under a path of a reverse proxy', async () => {
    const site = await startSite();
    await site.queue([LETTER]);
    const proxy = await listening((incoming, outgoing) => {
      const path = incoming.url.replace(/^\/filter\//, '/');
      const headers = { ...incoming.headers, host: `127.0.0.1:${site.webPort}` };
      if (path === incoming.url) return outgoing.writeHead(404).end();
      const relay = (answer) => answer.pipe(outgoing.writeHead(answer.statusCode, answer.headers));
      incoming.pipe(request(`${site.origin}${path}`, { method: incoming.method, headers }, relay));
    });
    const phone = { viewport: { width: 360, height: 700 }, hasTouch: true, isMobile: true };
    const { page, shows } = await open(`${proxy}/filter/#secret=${site.secret}`, phone);
    await page.getByRole('button', { name: 'Sketches for the garden' }).tap();
    await shows('apple trees');
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(360);
    await page.getByRole('button', { name: 'Ham' }).tap();
    await shows('Nothing to review');
  });
});
