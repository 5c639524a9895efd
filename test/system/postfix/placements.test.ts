import { afterAll, afterEach, beforeAll, describe, expect, test } from 'vitest';
import { bogogate, configFile, serve } from '../../support/bogogate.ts';
import { describeWith } from '../../support/needs.ts';
import { STRANGER, startPostfix } from '../../support/postfix.ts';
import { sendMail } from '../../support/smtp-client.ts';
import { startNameServer } from '../../support/smtp-name-server.ts';
import { movedSnippet, PLACEMENTS } from './snippets.ts';
import { trainedSite } from './trained.ts';

const SIZE_LIMIT = 200_000;
const FORGERIES = Buffer.from('X-Bogosity: Ham, forged\nx-bogosity : Ham,\n\tforged\nX-BOGOSITY:forged\n');
const MAIN = `
notify_classes =
smtpd_relay_restrictions = permit_inet_interfaces, defer_unauth_destination
message_size_limit = ${SIZE_LIMIT}
virtual_alias_maps = inline:{ { carol@example.test = carol@example.test, postmaster@example.test } }
`;

const headOf = (message) => message.toString('latin1').split('\n\n')[0];
const bandsOf = (message) =>
  [...headOf(message).matchAll(/^x-bogosity\s*:\s*(\w+)/gim)].map(([, band]) => band);

describeWith(['postfix', 'root'], 'a real Postfix with the shipped snippet', () => {
  let site = null;
  beforeAll(async () => {
    site = await trainedSite();
  });

  describe.each(PLACEMENTS)('%s', (placement) => {
    const afterQueue = placement === 'content_filter';
    let wired = null;
    let postfix = null;
    let daemon = null;
    let settings = null;

    beforeAll(async () => {
      wired = await movedSnippet(placement);
      postfix = await startPostfix({ master: wired.master, main: MAIN, options: null });
    });
    afterAll(() => postfix.stop());

    // Every message here comes from a foreign sender, to whom a bounce would go.
    afterEach(async () => {
      await postfix.drained();
      await daemon?.stop();
      expect(postfix.outside().map(String)).toEqual([]);
    });

    async function start(actions = {}) {
      const smtp = wired.settings.smtp && {
        ...wired.settings.smtp,
        dns_servers: [await startNameServer({})],
      };
      settings = { ...wired.settings, ...(smtp && { smtp }), actions };
      daemon = await serve([], { data: site.copy(), config: settings });
    }
    const command = (...words) =>
      bogogate([...words, '--data', daemon.data, '--config', configFile(settings)]);
    const send = (message, to = ['alice@example.test']) =>
      sendMail(wired.address, message, { from: 'forged@far.test', to, localAddress: STRANGER });
    const copies = (user, mark) => postfix.mailbox(user).filter((message) => message.includes(mark));

    test('tags each band, and takes forged verdicts away', async () => {
      await start();
      for (const band of ['Ham', 'Spam', 'Unsure']) {
        expect(await send(Buffer.concat([FORGERIES, site.mail(band, `tagged-${band}`)]))).toMatch(/^250/);
        const delivered = await postfix.delivered('alice', `tagged-${band}`);
        expect(bandsOf(delivered)).toEqual([band]);
        expect(headOf(delivered)).not.toContain('forged\n');
      }
      expect(await daemon.logged((line) => line.verdict === 'Spam')).toMatchObject({ client: STRANGER });
    });

    test('leaves the rest of the message alone, and expands an alias once', async () => {
      await start();
      const body = `.dot\ntrailing  \n\x0c caf\xe9\n${'long'.repeat(400)}\nuntouched\n`;
      const text = `From: a@far.test\nTo: carol\nSubject:  two\n\tlines \xe9\n\n${body}`;
      expect(await send(Buffer.from(text, 'latin1'), ['carol@example.test'])).toMatch(/^250/);
      const delivered = await postfix.delivered('carol', 'untouched');
      expect(delivered.toString('latin1').slice(-text.length)).toBe(text);
      await postfix.drained();
      expect(copies('postmaster', 'untouched')).toHaveLength(1);
    });

    test('refuses an unknown user and a foreign domain in the session', async () => {
      await start();
      expect(await send(site.mail('Spam', 'unknown'), ['nobody@example.test'])).toMatch(/^550 /);
      expect(await send(site.mail('Spam', 'relayed'), ['victim@far.test'])).toMatch(/Relay access denied/);
    });

    test.each(['Spam', 'Unsure'])('holds %s, and releases it once to its recipients', async (band) => {
      await start({ [band.toLowerCase()]: 'quarantine' });
      const mark = `held-${band}`;
      const message = Buffer.concat([FORGERIES, site.mail(band, mark)]);
      expect(await send(message, ['alice@example.test', 'bob@example.test'])).toMatch(/^250/);
      await postfix.drained();
      expect(copies('alice', mark)).toEqual([]);

      const [held, ...others] = (await command('quarantine', 'list', '--json')).json();
      expect(others).toEqual([]);
      expect(await command('quarantine', 'release', held.id)).toMatchObject({ code: 0 });
      await postfix.drained();
      for (const user of ['alice', 'bob']) {
        const delivered = copies(user, mark);
        // A rule that files Spam must not catch it again.
        expect(delivered.map(bandsOf)).toEqual([['Ham']]);
        expect(delivered[0].toString('latin1')).toContain(
          message.toString('latin1').split('\n\n').slice(1).join('\n\n'),
        );
      }
      expect((await command('quarantine', 'list', '--json')).json()).toEqual([]);
    });

    if (!afterQueue)
      test('rejects Spam in the session, and nothing else', async () => {
        await start({ spam: 'reject' });
        expect(await send(site.mail('Spam', 'rejected'))).toMatch(/^550 5\.7\.1/);
        expect(await send(site.mail('Unsure', 'spared'))).toMatch(/^250/);
        await postfix.delivered('alice', 'spared');
        expect(copies('alice', 'rejected')).toEqual([]);
      });

    if (afterQueue)
      test('will not start with reject, which would bounce', async () => {
        await expect(start({ spam: 'reject' })).rejects.toThrow(/bounce/);
      });

    test('bounces nothing that is close to the limits on size and hops', async () => {
      await start();
      const sized = (size) => `Subject: big\n\n${`${'x'.repeat(98)}\n`.repeat(size / 100)}near-limit\n`;
      const travelled = (hops) => `${'Received: by far.test\n'.repeat(hops)}Subject: far\n\nnear-limit\n`;
      const sizes = [1500, 1200, 900, 700, 500, 300, 0].map((room) => sized(SIZE_LIMIT - room));
      let accepted = 0;
      for (const message of [...sizes, ...[46, 47, 48, 49, 50].map(travelled)]) {
        if ((await send(message)).startsWith('250')) accepted++;
      }
      await postfix.drained();
      expect(accepted).toBeGreaterThan(3);
      expect(copies('alice', 'near-limit')).toHaveLength(accepted);
    });

    if (placement !== 'front')
      test('lets nothing by, and refuses nothing for good, while bogogate is down', async () => {
        const reply = await send(Buffer.concat([FORGERIES, site.mail('Spam', 'while-down')]));
        expect(reply).toMatch(afterQueue ? /^250/ : /^4/);
        if (!afterQueue) return;
        await postfix.logged(/status=deferred/);
        await start();
        await postfix.flush();
        expect(bandsOf(await postfix.delivered('alice', 'while-down'))).toEqual(['Spam']);
      });

    test('passes the check, and delivers its probe', async () => {
      await start();
      const result = await command('check', '--postfix', postfix.config, '--probe', 'bob@example.test');
      expect(result).toMatchObject({ code: 0, stdout: expect.stringContaining('250 ') });
      expect(bandsOf(await postfix.delivered('bob', 'bogogate probe'))).toHaveLength(1);
    });
  });
});
