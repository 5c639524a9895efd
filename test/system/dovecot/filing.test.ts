// The shipped rule that files Spam, from Postfix's delivery to what an IMAP client lists.
import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { describeEachDovecot, startDovecot } from '../../support/dovecot.ts';
import { DOMAIN, startPostfix } from '../../support/postfix.ts';
import { sendMail } from '../../support/smtp-client.ts';
import { delivery } from '../folders/site.ts';

/** Delivers a message of each band to alice, and gives the verdicts in each folder that her client shows. */
async function shownAfterDelivery(dovecot) {
  const postfix = await startPostfix({
    main: `virtual_transport = lmtp:inet:127.0.0.1:${dovecot.ports.lmtp}`,
    master: 'lmtp unix - - n - - lmtp',
  });
  for (const band of ['Spam', 'Unsure', 'Ham'])
    await sendMail(postfix.address, delivery('Spam, or not', band), { to: [`alice@${DOMAIN}`] });
  await postfix.drained();
  const subscribed =
    (await dovecot.doveadm('mailbox', 'list', '-s', '-u', 'alice')).stdout.match(/.+/g) ?? [];
  const shown = {};
  for (const folder of ['INBOX', ...subscribed]) {
    const { stdout } = await dovecot.doveadm('fetch', '-u', 'alice', 'hdr.x-bogosity', 'mailbox', folder);
    if (stdout) shown[folder] = stdout.match(/Spam|Ham|Unsure/g).sort();
  }
  return shown;
}

describeEachDovecot('the Sieve rule', (version) => {
  test('files Spam alone, in a Junk that is subscribed', async () => {
    const dovecot = await startDovecot({ version, mailboxes: 'mailbox Junk {\n special_use = \\Junk\n}' });
    expect(await dovecot.run('sievec', join(dovecot.homes, 'bogogate.sieve'))).toMatchObject({ stderr: '' });
    expect(await shownAfterDelivery(dovecot)).toEqual({ INBOX: ['Ham', 'Unsure'], Junk: ['Spam'] });
    // Deliveries use what sievec compiled. In /etc/dovecot they could save none of their own.
    expect(statSync(join(dovecot.homes, 'bogogate.svbin')).uid).toBe(0);
  });

  test('subscribes a Junk that is there already', async () => {
    const dovecot = await startDovecot({ version, mailboxes: '' });
    await dovecot.doveadm(
      '-o',
      'namespace/inbox/mailbox/Junk/auto=no',
      'mailbox',
      'create',
      '-u',
      'alice',
      'Junk',
    );
    expect(await shownAfterDelivery(dovecot)).toEqual({ INBOX: ['Ham', 'Unsure'], Junk: ['Spam'] });
  });

  test('files Unsure too, once that line is switched on', async () => {
    const dovecot = await startDovecot({ version, mailboxes: '' });
    const script = join(dovecot.homes, 'bogogate.sieve');
    writeFileSync(script, readFileSync(script, 'utf8').replace('# if ', 'if '));
    expect(await shownAfterDelivery(dovecot)).toEqual({
      INBOX: ['Ham'],
      Unsure: ['Unsure'],
      Junk: ['Spam'],
    });
  });
});
