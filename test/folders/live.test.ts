// Postfix, the daemon and Dovecot together.
import { spawnSync } from 'node:child_process';
import { chmodSync, chownSync, cpSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { openStore } from '../../src/store/store.ts';
import { BIN } from '../support/bogogate.ts';
import { DOVECOT, startDovecot } from '../support/dovecot.ts';
import { describeWith } from '../support/needs.ts';
import { scratch } from '../support/scratch.ts';
import { withCrlf } from '../support/smtp-client.ts';
import { startMailServer } from './mail-server.ts';
import { decisionsIn, delivery, labelsIn, mail } from './site.ts';

const ROUTES = {
  Maildir: ({ homes }) => ({ folders: { spam: [`${homes}/*/Maildir/.Junk`], ham: [`${homes}/*/Maildir`] } }),
  IMAP: (dovecot) => ({ imap: [dovecot.account('alice')] }),
};

describeWith(['postfix', ...DOVECOT], 'a move by an IMAP client', () => {
  test.each(Object.keys(ROUTES))(
    "changes the verdict on the message's next copy, by way of %s",
    async (route) => {
      const { dovecot, daemon, send, verdictsIn } = await startMailServer(ROUTES[route]);
      const store = openStore(daemon.data);
      const learnt = (label) => vi.waitUntil(() => labelsIn(store).offer === label, { timeout: 30_000 });
      const holds = (user, folder, verdicts) =>
        vi.waitFor(async () => expect(await verdictsIn(user, folder)).toEqual(verdicts), { timeout: 30_000 });

      await send(mail('offer'), 'alice');
      await holds('alice', 'INBOX', ['Unsure']);
      await dovecot.move('alice', 'offer', 'INBOX', 'Junk');
      await learnt('spam');
      await send(mail('offer'), 'bob');
      await holds('bob', 'Junk', ['Spam']);

      await dovecot.move('alice', 'offer', 'Junk', 'INBOX');
      await learnt('ham');
      await send(mail('offer'), 'carol');
      await holds('carol', 'INBOX', ['Ham']);
    },
  );
});

/** The shipped recipe, with its paths and its user changed to this test's. */
function installRecipe(folder, data) {
  const rewrite = (name, change) =>
    writeFileSync(join(folder, name), change(readFileSync(join(folder, name), 'utf8')));
  cpSync(new URL('../../config/dovecot', import.meta.url), folder, { recursive: true });
  chmodSync(folder, 0o777);
  writeFileSync(
    join(folder, 'bogogate'),
    `#!/bin/sh\nexec '${process.execPath}' '${BIN}' --data '${data}' "$@"\n`,
    { mode: 0o755 },
  );
  rewrite('learn', (text) => text.replace('PATH=', `PATH=${folder}:`));
  // A checkout in root's home is closed to other users.
  const isOpen = spawnSync(process.execPath, [BIN, '--version'], { uid: 1, gid: 1 }).status === 0;
  if (isOpen) chownSync(data, 1, 1);
  return readFileSync(join(folder, '99-bogogate.conf'), 'utf8')
    .replaceAll('/etc/dovecot/bogogate', folder)
    .replace('user = bogogate', `user = ${isOpen ? 'daemon' : 'root'}`);
}

describeWith(DOVECOT, 'the IMAPSieve recipe', () => {
  test('trains on moves into Junk and out of it, but not to Trash', async () => {
    const data = scratch();
    const folder = scratch();
    const dovecot = await startDovecot({ extra: installRecipe(folder, data) });
    expect(spawnSync('sievec', ['-c', dovecot.config, folder], { encoding: 'utf8' })).toMatchObject({
      status: 0,
      stderr: '',
    });
    const store = openStore(data);
    await dovecot.as('ann', 'INBOX', (client) => client.mailboxCreate('Papierkorb'));
    for (const subject of ['deleted', 'archived']) {
      await dovecot.as('ann', 'Trash', (client) =>
        client.append('INBOX', withCrlf(delivery(subject, 'Ham'))),
      );
      await dovecot.move('ann', subject, 'INBOX', 'Junk');
    }
    expect(labelsIn(store), dovecot.log()).toEqual({ deleted: 'spam', archived: 'spam' });
    await dovecot.move('ann', 'deleted', 'Junk', 'Trash');
    await dovecot.move('ann', 'deleted', 'Trash', 'Junk');
    await dovecot.move('ann', 'deleted', 'Junk', 'Papierkorb');
    await dovecot.move('ann', 'archived', 'Junk', 'Archive');
    expect(labelsIn(store)).toEqual({ deleted: 'spam', archived: 'ham' });
    expect(decisionsIn(store).archived).toMatchObject({ source: 'imapsieve', user: 'ann' });
    const socket = statSync(join(dirname(dovecot.config), 'run/bogogate-learn'));
    expect(socket.mode & 0o007, 'the rights of other users').toBe(0);
    expect(dovecot.log()).not.toMatch(/Error: sieve/);
  });
});
