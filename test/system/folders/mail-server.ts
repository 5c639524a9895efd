// Postfix, with the daemon as its milter, delivering to Dovecot over LMTP.
import { serve } from '../../support/bogogate.ts';
import { startDovecot } from '../../support/dovecot.ts';
import { DOMAIN, STRANGER, startPostfix } from '../../support/postfix.ts';
import { freePort } from '../../support/scratch.ts';
import { sendMail } from '../../support/smtp-client.ts';

/** `configFor` gives the daemon's settings, from the Dovecot. */
export async function startMailServer(configFor, data) {
  const dovecot = await startDovecot();
  const milter = `127.0.0.1:${await freePort()}`;
  const daemon = await serve(['--milter', milter], { data, config: configFor(dovecot) });
  const postfix = await startPostfix({
    main: `virtual_transport = lmtp:inet:127.0.0.1:${dovecot.ports.lmtp}\nsmtpd_milters = inet:${milter}`,
    master: 'lmtp unix - - n - - lmtp',
  });
  return {
    dovecot,
    daemon,
    postfix,
    send: (message, user) =>
      sendMail(postfix.address, message, { to: [`${user}@${DOMAIN}`], localAddress: STRANGER }),
    async verdictsIn(user, folder) {
      const { stdout } = await dovecot.doveadm('fetch', '-u', user, 'hdr.x-bogosity', 'mailbox', folder);
      return stdout.match(/Spam|Ham|Unsure/g);
    },
  };
}
