import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test, vi } from 'vitest';
import { loadConfig } from '../../../src/config/load.ts';
import { openStore } from '../../../src/store/store.ts';
import { folderProblems } from '../../../src/training/folders/health.ts';
import { accountsOf } from '../../../src/training/folders/imap/account.ts';
import { clientFor } from '../../../src/training/folders/imap/connection.ts';
import { bogogate, configFile, serve } from '../../support/bogogate.ts';
import { DOVECOT, PASSWORD, startDovecot } from '../../support/dovecot.ts';
import { describeWith } from '../../support/needs.ts';
import { scratch } from '../../support/scratch.ts';
import { withCrlf } from '../../support/smtp-client.ts';
import { decisionsIn, delivery, labelsIn } from './site.ts';

function passwordFile(text) {
  const file = join(scratch(), 'password');
  writeFileSync(file, text);
  return file;
}

// The client is never connected.
test.each(['mail.example.test', '127.example.test', '192.0.2.1'])(
  'no password goes in the clear to %s',
  (host) => {
    const [account] = accountsOf({
      imap: [{ host, tls: 'none', user: 'ann', password_file: passwordFile('secret') }],
    });
    expect(() => clientFor(account)).toThrow('in the clear');
  },
);

/** Folders that only their flags tell. */
const LOCAL_NAMES = `namespace inbox {
${Object.entries({ Kiste: 'Trash', Kram: 'Junk', Lager: 'Archive' })
  .map(([name, use]) => `  mailbox ${name} {\n    special_use = \\${use}\n  }`)
  .join('\n')}
}
`;

describeWith(DOVECOT, 'learning over IMAP', () => {
  let dovecot = null;
  beforeAll(async () => {
    dovecot = await startDovecot({ extra: LOCAL_NAMES });
  });

  const append = (user, folder, subject, verdict, flags = []) =>
    dovecot.as(user, 'Trash', async (client) => {
      await client.mailboxCreate(folder);
      await client.append(folder, withCrlf(delivery(subject, verdict)), flags);
    });

  function accountOf(user, settings = {}, server = dovecot) {
    const data = scratch();
    const config = configFile({ data, imap: [{ ...server.account(user), ...settings }] });
    const store = openStore(data);
    const run = (...args) => bogogate([...args, '--config', config]);
    const sync = async () => ({ ...(await run('train', '--sync')), labels: labelsIn(store) });
    return { config, store, run, sync };
  }

  test('takes what people did from the inbox, Junk and Archive, and changes nothing', async () => {
    const { sync, store } = accountOf('ann');
    await append('ann', 'INBOX', 'read', 'Ham', ['\\Seen']);
    await append('ann', 'INBOX', 'junked', 'Ham');
    await append('ann', 'INBOX', 'answered', 'Unsure');
    for (const subject of ['filed', 'rescued', 'archived', 'deleted'])
      await append('ann', 'Junk', subject, 'Spam');
    await append('ann', 'Sent', 'sent');
    expect(await sync()).toMatchObject({ code: 0, labels: {} });

    await dovecot.move('ann', 'junked', 'INBOX', 'Junk');
    await dovecot.move('ann', 'rescued', 'Junk', 'INBOX');
    await dovecot.move('ann', 'archived', 'Junk', 'Archive');
    await dovecot.move('ann', 'deleted', 'Junk', 'Trash');
    await dovecot.as('ann', 'INBOX', (client) =>
      client.messageFlagsAdd({ subject: 'answered' }, ['\\Answered']),
    );
    const flags = async () =>
      (await dovecot.doveadm('fetch', '-u', 'ann', 'mailbox uid flags', 'all')).stdout;
    const before = await flags();
    expect((await sync()).labels).toEqual({
      junked: 'spam',
      rescued: 'ham',
      archived: 'ham',
      answered: 'ham',
    });
    expect(await flags()).toBe(before);
    expect(before).toContain('\\Recent');
    expect(decisionsIn(store).junked).toMatchObject({ source: 'imap:ann@127.0.0.1/Junk', user: 'ann' });

    await dovecot.move('ann', 'junked', 'Junk', 'INBOX');
    expect((await sync()).labels.junked).toBe('ham');
    expect((await sync()).stdout).toContain('Read 0 messages in 3 folders');
  });

  test('takes a new UIDVALIDITY for no move, and learns nothing forgotten again', async () => {
    const { sync, run } = accountOf('bob');
    await append('bob', 'Junk', 'forgotten', 'Ham');
    await append('bob', 'Junk', 'filed', 'Spam');
    expect((await sync()).labels).toEqual({ forgotten: 'spam' });
    await run('forget', '--source', 'imap:bob@127.0.0.1');
    await dovecot.doveadm('mailbox', 'update', '-u', 'bob', '--uid-validity', '77', 'Junk');
    await append('bob', 'Junk', 'new', 'Ham');
    const { labels, stdout } = await sync();
    expect(stdout).toContain('Read 3 messages');
    expect(labels).toEqual({ new: 'spam' });
  });

  test('takes globs, which make no ham of Trash, Junk or Sent', async () => {
    const { sync } = accountOf('carol', { ham: ['**'], spam: ['Müll/*', 'Missing'] });
    for (const name of ['Trash', 'Junk', 'Sent', 'Work.2020', 'Müll.Alt'])
      await append('carol', name, name.replace('ü', 'ue'), 'Ham', ['\\Answered']);
    const { labels, stderr } = await sync();
    expect(labels).toEqual({ 'Work.2020': 'ham', 'Muell.Alt': 'spam' });
    expect(stderr).toContain('imap:carol@127.0.0.1/Missing: no folder matches');
  });

  test('knows Trash, Junk and Archive by their flags, under any name', async () => {
    const { sync } = accountOf('gus', { ham: ['**'] });
    for (const name of ['Kiste', 'Kiste.Old', 'Kram', 'Lager'])
      await append('gus', name, name, 'Ham', ['\\Seen', '\\Answered']);
    expect((await sync()).labels).toEqual({ Kram: 'spam', Lager: 'ham' });
  });

  describe.each(['IMAP', 'Maildir'])('by way of %s', (route) => {
    function follow(name) {
      const user = `${name}-${route}`.toLowerCase();
      const { sync, run, store } = accountOf(user);
      const inbox = join(dovecot.homes, user, 'Maildir');
      const folders = ['--spam', `${inbox}/.Junk`, '--ham', inbox, `${inbox}/.Archive`];
      const pass = () => (route === 'IMAP' ? sync() : run('train', '--sync', ...folders));
      return { user, labels: () => pass().then(() => labelsIn(store)) };
    }

    test('$Junk and $NotJunk count, and mail with $Junk is never ham', async () => {
      const { user, labels } = follow('hal');
      const press = (folder, subject, keywords) =>
        dovecot.as(user, folder, (client) => client.messageFlagsSet({ subject }, keywords));
      for (const subject of ['junked', 'passed']) await append(user, 'INBOX', subject, 'Unsure');
      await append(user, 'Junk', 'cleared', 'Spam');
      await append(user, 'Archive', 'archived', 'Spam', ['$Junk']);
      expect(await labels()).toEqual({});
      await press('INBOX', 'junked', ['$Junk']);
      await press('INBOX', 'passed', ['$NotJunk', 'NotJunk']);
      await press('Junk', 'cleared', ['$NotJunk']);
      expect(await labels()).toEqual({ junked: 'spam', cleared: 'ham' });
      await dovecot.move(user, 'junked', 'INBOX', 'Archive');
      expect((await labels()).junked).toBe('spam');
      await press('Archive', 'junked', ['$NotJunk']);
      expect((await labels()).junked).toBe('ham');
    });

    test('a rescue by APPEND trains ham, however the client rewrites the message', async () => {
      const { user, labels } = follow('ida');
      const clients = {
        plain: (text) => text,
        mbsync: (text) => text.replace('\n\n', '\nX-TUID: 4Jq0aX1bZk2c\n\n'),
        outlook: (text) => `${text.replace('From: someone@example.org', 'From: <someone@example.org>')}=20\n`,
      };
      const texts = Object.keys(clients).map((name) => delivery(name, 'Spam', `Message-ID: <${name}@a>\n`));
      const put = (folder, text) =>
        dovecot.as(user, 'Trash', (client) => client.append(folder, withCrlf(text)));
      await append(user, 'INBOX', 'unfiled', 'Spam');
      for (const text of texts) await put('Junk', text);
      expect(await labels()).toEqual({});
      for (const [at, rewrite] of Object.values(clients).entries()) await put('INBOX', rewrite(texts[at]));
      await dovecot.as(user, 'Junk', (client) => client.messageDelete('1:*'));
      expect(await labels()).toEqual({ plain: 'ham', mbsync: 'ham', outlook: 'ham' });
    });
  });

  test('logs in after STARTTLS, in the clear on loopback, and with a password saved on Windows', async () => {
    await append('dave', 'Junk', 'm', 'Ham');
    for (const tls of ['starttls', 'none']) {
      const password_file = passwordFile(`\ufeff${PASSWORD}\r\n`);
      const { sync } = accountOf('dave', { tls, port: dovecot.ports.imap, password_file });
      expect((await sync()).labels).toEqual({ m: 'spam' });
    }
    expect(dovecot.log()).toMatch(/(Login|Logged in): user=<dave>.* TLS/);
  });

  test.each([
    ['an unknown certificate', () => ({ ca_file: undefined }), /certificate.*imap\.ca_file/],
    ["another name's certificate", () => ({ host: 'localhost' }), /certificate.*imap\.ca_file/],
    [
      'no password file',
      () => ({ password_file: '/nonexistent' }),
      /no such file; check imap\.password_file/,
    ],
    ['a wrong password', () => ({ password_file: passwordFile('wrong-horse') }), /login was refused/],
  ])('with %s, says what to mend and gives no secret away', async (_, settings, mend) => {
    const { sync, config, store } = accountOf('eve', settings());
    const { code, stdout, stderr } = await sync();
    expect([code, stderr]).toEqual([1, expect.stringMatching(mend)]);
    const problems = folderProblems(await loadConfig({ config }), store);
    expect(problems).toHaveLength(1);
    expect(stdout + stderr + JSON.stringify(problems)).not.toContain('horse');
    expect(dovecot.log()).not.toMatch(/(Login|Logged in): user=<eve>/);
  });

  test('sends no password to a server that does not offer STARTTLS', async () => {
    const plain = await startDovecot({ extra: 'ssl = no\n' });
    const { sync } = accountOf('eve', { tls: 'starttls', port: plain.ports.imap }, plain);
    expect(await sync()).toMatchObject({ code: 1, stderr: expect.stringContaining('STARTTLS') });
    await vi.waitUntil(() => plain.log().includes('no auth attempts'), { timeout: 30_000 });
  });

  test('the daemon starts with the server down, and goes on after each outage', async () => {
    await dovecot.stop();
    const daemon = await serve([], {
      config: { log: { level: 'debug' }, imap: [{ ...dovecot.account('fay'), poll_seconds: 1 }] },
    });
    await daemon.logged(({ msg }) => msg.includes('check that the server runs'));
    const store = openStore(daemon.data);
    for (const subject of ['first', 'second']) {
      await dovecot.start();
      await append('fay', 'Junk', subject, 'Ham');
      await vi.waitUntil(() => labelsIn(store)[subject] === 'spam', { timeout: 60_000 });
      await dovecot.doveadm('kick', 'fay');
      await dovecot.stop();
    }
    expect(await daemon.stop()).toBe(0);
    expect(JSON.stringify(daemon.log)).not.toContain(PASSWORD);
  });
});
