// The shipped IMAPSieve files, from what an IMAP client does to the label in the store.
import { spawnSync } from 'node:child_process';
import { chmodSync, chownSync, cpSync, mkdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { afterEach, beforeAll, expect, test } from 'vitest';
import { openStore } from '../../../src/store/store.ts';
import { BIN } from '../../support/bogogate.ts';
import { describeEachDovecot, isOnHost, shippedSettings, startDovecot } from '../../support/dovecot.ts';
import { scratch } from '../../support/scratch.ts';
import { withCrlf } from '../../support/smtp-client.ts';
import { decisionsIn, delivery, labelsIn } from '../folders/site.ts';

const FLAGGED = {
  Junk: 'Junk',
  Werbung: 'Junk',
  Trash: 'Trash',
  Basura: 'Trash',
  Archive: 'Archive',
  Ablage: 'Archive',
};
const MAILBOXES = Object.entries(FLAGGED)
  .map(([name, use]) => `mailbox ${name} {\n special_use = \\${use}\n auto = create\n}`)
  .join('\n');

/** Installs the files as the manual says, with `etc` for /etc/dovecot, and gives the settings. */
function install(version, etc, data) {
  const folder = join(etc, 'bogogate');
  mkdirSync(folder);
  cpSync(new URL('../../../config/dovecot', import.meta.url), folder, { recursive: true });
  chmodSync(etc, 0o755);
  const host = isOnHost(version) ? '' : '/usr/sbin/chroot /host';
  const command = `echo >> '${etc}/calls'\nexec ${host} '${process.execPath}' '${BIN}' --data '${data}' "$@"`;
  writeFileSync(join(etc, 'calls'), '');
  chmodSync(join(etc, 'calls'), 0o666);
  writeFileSync(join(folder, 'bogogate'), `#!/bin/sh\n${command}\n`, { mode: 0o755 });
  const learn = join(folder, 'learn');
  writeFileSync(learn, readFileSync(learn, 'utf8').replace('PATH=', `PATH=${folder}:`));
  // Only root can leave the chroot for the host's Node, or enter a checkout in root's home.
  const isOpen = !host && spawnSync(process.execPath, [BIN, '--version'], { uid: 1, gid: 1 }).status === 0;
  if (isOpen) chownSync(data, 1, 1);
  return shippedSettings(version, '99-bogogate.conf', etc).replace(
    'user = bogogate',
    `user = ${isOpen ? 'daemon' : 'root'}`,
  );
}

describeEachDovecot('IMAPSieve', (version) => {
  let dovecot = null;
  let store = null;
  let etc = '';
  beforeAll(async () => {
    const data = scratch();
    etc = scratch();
    dovecot = await startDovecot({ version, mailboxes: MAILBOXES, extra: install(version, etc, data) });
    expect(await dovecot.run('sievec', join(etc, 'bogogate'))).toMatchObject({ stderr: '' });
    store = openStore(data);
  });
  afterEach(() => expect(dovecot.log()).not.toMatch(/Error: sieve|Panic/));

  let serial = 0;
  /** A new message of ann's, put in a folder as a delivery would. Each act gives its label afterwards. */
  async function message(folder, verdict = 'Ham') {
    const subject = `offer ${++serial}.`;
    const text = delivery(subject, verdict);
    const make = (name) => dovecot.as('ann', 'INBOX', (client) => client.mailboxCreate(name));
    await make(folder);
    const saving = dovecot.doveadm('save', '-u', 'ann', '-m', folder);
    saving.child.stdin.end(text);
    await saving;
    const act = async (work, user = 'ann') => {
      await dovecot.as(user, folder, work);
      return labelsIn(store)[subject];
    };
    return {
      subject,
      async move(to) {
        await make(to);
        const label = await act((client) => client.messageMove({ subject }, to));
        folder = to;
        return label;
      },
      append: (to, flags = [], user = 'ann') =>
        act((client) => client.append(to, withCrlf(text), flags), user),
      add: (...flags) => act((client) => client.messageFlagsAdd({ subject }, flags)),
      remove: (...flags) => act((client) => client.messageFlagsRemove({ subject }, flags)),
    };
  }

  test('a move into Junk is spam, and one out of it is ham, but not to Trash', async () => {
    const mail = await message('INBOX');
    for (const to of ['Junk', 'Trash', 'Junk', 'Papierkorb', 'Junk'])
      expect(await mail.move(to), dovecot.log()).toBe('spam');
    expect(await mail.move('Archive')).toBe('ham');
    expect(decisionsIn(store)[mail.subject]).toMatchObject({ source: 'imapsieve', user: 'ann' });
  });

  test.each([
    ['Werbung', 'Ablage'],
    ['Spam', 'INBOX'],
    ['Junk E-mail', 'Archives.2024'],
    ['Courrier indésirable', 'Arkiv'],
    ['Спам', 'Архив'],
    ['INBOX.spambox', 'Not Spam'],
  ])('knows %s as Junk, and %s as a rescue', async (junk, rescue) => {
    const mail = await message('INBOX');
    expect([await mail.move(junk), await mail.move(rescue)]).toEqual(['spam', 'ham']);
  });

  test('a Trash flag wins over a name of Junk', async () => {
    const mail = await message('INBOX');
    expect([await mail.move('Basura'), await mail.move('INBOX')]).toEqual([undefined, undefined]);
  });

  test('$Junk and $NotJunk count, and mail with $Junk is never ham', async () => {
    const mail = await message('INBOX');
    expect(await mail.add('$Junk')).toBe('spam');
    expect(await mail.move('Junk')).toBe('spam');
    expect(await mail.move('INBOX')).toBe('spam');
    expect(await mail.append('Archive', ['$Junk'])).toBe('spam');
    expect(await mail.add('$NotJunk')).toBe('spam');
    expect(await mail.remove('$Junk')).toBe('ham');
    expect(await (await message('INBOX', 'Spam')).add('$NotJunk')).toBe('ham');
  });

  test('keywords count in any case, and stay as the client set them', async () => {
    const mail = await message('INBOX');
    expect(await mail.add('$junk', '\\Seen')).toBe('spam');
    expect(await mail.add('\\Flagged', 'work')).toBe('spam');
    const { stdout } = await dovecot.doveadm('fetch', '-u', 'ann', 'flags', 'subject', mail.subject);
    expect(stdout.toLowerCase().trim().split(' ').sort()).toEqual([
      '$junk',
      '\\flagged',
      '\\seen',
      'flags:',
      'work',
    ]);
  });

  test('taking the keyword off takes the label back', async () => {
    const mail = await message('INBOX');
    expect([await mail.add('Junk'), await mail.remove('Junk')]).toEqual(['spam', undefined]);
  });

  test('an APPEND is a rescue where the verdict or that user had put the mail in Junk', async () => {
    expect(await (await message('Junk', 'Spam')).append('INBOX')).toBe('ham');
    const mail = await message('INBOX');
    expect(await mail.append('Archive')).toBeUndefined();
    expect(await mail.append('Junk')).toBe('spam');
    expect(await mail.append('Trash')).toBe('spam');
    expect(await mail.append('INBOX', [], 'bob')).toBe('spam');
    expect(await mail.append('INBOX')).toBe('ham');
  });

  test("reading, filing, deleting and a client's own filter start no process", async () => {
    const calls = () => statSync(join(etc, 'calls')).size;
    const before = calls();
    const mail = await message('INBOX', 'Spam');
    await mail.add('\\Seen', '\\Flagged');
    await mail.add('$NotJunk', 'NotJunk');
    await mail.add('NonJunk');
    for (const to of ['Spam research', 'Archive', 'Trash.Spam', 'Trash']) await mail.move(to);
    expect(await mail.append('Trash')).toBeUndefined();
    expect(calls()).toBe(before);
  });

  test('other users cannot reach the socket', () => {
    expect(statSync(join(dirname(dovecot.config), 'run/bogogate-learn')).mode & 0o007).toBe(0);
  });
});
