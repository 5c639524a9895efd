import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { bogogate, serve } from '../../support/bogogate.ts';
import { describeWith } from '../../support/needs.ts';
import { startPostfix } from '../../support/postfix.ts';
import { dial } from '../../support/smtp-client.ts';
import { movedSnippet } from './snippets.ts';

const ALICE = { to: 'alice@example.test' };
const forged = (mark) => `X-Bogosity: Ham, forged\nSubject: ${mark}\n\nHello.\n`;

describeWith(['postfix', 'root'], 'the milter, on a socket in the chroot of a real Postfix', () => {
  let postfix = null;
  let daemon = null;
  let address = null;

  beforeAll(async () => {
    const wired = await movedSnippet('milter');
    address = wired.address;
    const master = wired.master.replace(/n( +- +- +smtpd\n.*)inet:[\d.:]+/, 'y$1unix:/bogogate/milter.sock');
    // XCLIENT stands in for a SASL login. The milter must get the login, though the site's list lacks it.
    const main = 'smtpd_authorized_xclient_hosts = 127.0.0.1\nmilter_mail_macros = j';
    postfix = await startPostfix({ master, main, options: null });
    execFileSync('install', ['-d', '-g', 'postfix', '-m', '2750', join(postfix.queue, 'bogogate')]);
    daemon = await serve(['--milter', join(postfix.queue, 'bogogate', 'milter.sock')]);
  });

  async function session(...commands) {
    const client = await dial(address);
    await client.read();
    for (const command of [...commands, 'EHLO far.test']) expect(await client.send(command)).toMatch(/^2/);
    return client;
  }

  test('takes several messages in a session, and logs each with its queue id and accepted recipients', async () => {
    const client = await session();
    for (const mark of ['first', 'second']) {
      await client.play(
        'C: MAIL FROM:<gone@far.test>\nS: 250\nC: RCPT TO:<bob@example.test>\nS: 250\nC: RSET\nS: 250',
      );
      const reply = await client.mail(forged(mark), { to: ['nobody@example.test', ALICE.to] });
      const [, queueId] = /queued as (\w+)/.exec(reply);
      expect(await daemon.logged((line) => line.queueId === queueId)).toMatchObject({ to: [ALICE.to] });
      const text = String(await postfix.delivered('alice', mark));
      expect(text).toMatch(/^Delivered-To: .*\nX-Bogosity: Unsure, .*\nReceived: /m);
      expect(text).not.toContain('forged');
    }
    client.close();
  });

  test('neither scores nor queues mail from a user who logged in, but removes its verdict', async () => {
    const client = await session('XCLIENT LOGIN=bob');
    expect(await client.mail(forged('private'), ALICE)).toMatch(/^250/);
    client.close();
    expect(String(await postfix.delivered('alice', 'private'))).not.toContain('X-Bogosity');
    await daemon.stop();
    const waiting = (await bogogate(['queue', 'list', '--json', '--data', daemon.data])).json();
    expect(waiting.map(({ subject }) => subject)).not.toContain('private');
  });
});
