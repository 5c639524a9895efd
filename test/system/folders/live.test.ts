import { expect, test, vi } from 'vitest';
import { openStore } from '../../../src/store/store.ts';
import { DOVECOT } from '../../support/dovecot.ts';
import { describeWith } from '../../support/needs.ts';
import { startMailServer } from './mail-server.ts';
import { labelsIn, mail } from './site.ts';

const ROUTES = {
  Maildir: ({ homes }) => ({ folders: { spam: [`${homes}/*/Maildir/.Junk`], ham: [`${homes}/*/Maildir`] } }),
  IMAP: (dovecot) => ({ imap: [dovecot.account('alice')] }),
};

describeWith(['postfix', ...DOVECOT], 'a move by an IMAP client', () => {
  test.each(Object.keys(ROUTES))(
    "changes the verdict on that user's next copy alone, by way of %s",
    async (route) => {
      const { dovecot, daemon, send, verdictsIn } = await startMailServer(ROUTES[route]);
      const store = openStore(daemon.data);
      const learnt = (label) => vi.waitUntil(() => labelsIn(store).offer === label, { timeout: 30_000 });
      const holds = (user, folder, verdicts) =>
        vi.waitFor(async () => expect((await verdictsIn(user, folder))?.sort()).toEqual(verdicts), {
          timeout: 30_000,
        });

      await send(mail('offer'), 'alice');
      await holds('alice', 'INBOX', ['Unsure']);
      await dovecot.move('alice', 'offer', 'INBOX', 'Junk');
      await learnt('spam');
      await send(mail('offer'), 'bob');
      await holds('bob', 'INBOX', ['Unsure']);
      await send(mail('offer'), 'alice');
      await holds('alice', 'Junk', ['Spam', 'Unsure']);

      await dovecot.move('alice', 'offer', 'Junk', 'INBOX');
      await learnt('ham');
      await send(mail('offer'), 'alice');
      await holds('alice', 'INBOX', ['Ham', 'Spam', 'Unsure']);
    },
  );
});
