import { simpleParser } from 'mailparser';
import { expect, test } from 'vitest';
import { serve } from '../../support/bogogate.ts';
import { fileOf, mail, run } from '../../support/mail.ts';
import { describeWith } from '../../support/needs.ts';
import { startPostfix } from '../../support/postfix.ts';
import { startRecorder } from '../../support/recorder.ts';
import { parcel, startSite } from '../../support/review-site.ts';
import { movedSnippet } from '../postfix/snippets.ts';

const saying = (text) => (line) => line.msg.includes(text);

async function dataWithQueue() {
  const site = await startSite();
  await site.queue([
    parcel(0),
    parcel(1),
    mail({ subject: '=?utf-8?q?Go_to_https://thief.example/_=1B[2J?=' }),
  ]);
  await site.daemon.stop();
  return site;
}

const configFor = ({ address }) => ({
  digest: { to: ['postmaster@example.test'], at: '00:00', via: address },
});

test('the digest tells what waits, once a day, and can never be learnt', async () => {
  const [{ data, origin, secret }, postfix] = [await dataWithQueue(), await startRecorder()];
  const daemon = await serve([], { data, config: configFor(postfix) });
  await daemon.logged(saying('digest sent'));
  const [digest] = postfix.messages;
  const { subject, text, html } = await simpleParser(digest.data);
  expect([digest.to, html]).toEqual([['postmaster@example.test'], false]);
  expect(subject).toMatch(/3 to review, 0 held$/);
  expect(text).toContain('2 x  Your parcel is waiting');
  expect(text).toContain('https[:]//thief[.]example/ \ufffd[2J');
  expect(text.match(/\w+:\/\/\S+/g)).toEqual([`${origin}/`]);
  expect(text).not.toContain(secret);

  await daemon.stop();
  await (await serve([], { data, config: configFor(postfix) })).stop();
  expect(postfix.messages).toHaveLength(1);

  const before = (await run(data, 'export')).stdout;
  const delivered = fileOf(`Received: by mx\n${digest.data.toString().replaceAll('\r\n', '\n')}`);
  await run(data, 'train', '--spam', delivered);
  expect((await run(data, 'export')).stdout).toBe(before);
  expect((await run(data, 'classify', '--json', delivered)).json()[0].verdict).toBe('Ham');
});

test('a digest that is refused is logged, and still due', async () => {
  const { data } = await dataWithQueue();
  const refusing = await startRecorder({
    answer: (line) => (line.startsWith('MAIL') ? '451 Not now' : undefined),
  });
  const daemon = await serve([], { data, config: configFor(refusing) });
  expect((await daemon.logged(saying('digest.via'))).msg).toContain('451 Not now');
  await daemon.stop();
  const postfix = await startRecorder();
  await serve([], { data, config: configFor(postfix) });
  expect(await postfix.received()).toHaveLength(1);
});

test('no digest is sent while nothing waits', async () => {
  const postfix = await startRecorder();
  await (await serve([], { config: configFor(postfix) })).logged(saying('nothing is waiting'));
  expect(postfix.commands).toEqual([]);
});

describeWith(['postfix', 'root'], "the digest, on the milter snippet's listener", () => {
  test("passes main.cf's rules on names, whatever this machine is called", async () => {
    const [{ data }, { master, settings }] = [await dataWithQueue(), await movedSnippet('milter')];
    const main = `smtpd_sender_restrictions = reject_non_fqdn_sender, reject_unknown_sender_domain
smtpd_helo_restrictions = reject_non_fqdn_helo_hostname, reject_unknown_helo_hostname`;
    const postfix = await startPostfix({ master, main, options: null });
    const daemon = await serve([], { data, config: configFor({ address: settings.quarantine.release }) });
    expect((await daemon.logged(({ msg }) => /digest sent|digest.via/.test(msg))).msg).toContain(
      'digest sent',
    );
    expect(String(await postfix.delivered('postmaster'))).toContain('3 to review');
  });
});
