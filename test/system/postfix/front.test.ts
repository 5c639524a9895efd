// In front of a real Postfix, a client must fare as it would on Postfix's own port.
import { describe, expect, onTestFinished, test } from 'vitest';
import { serve } from '../../support/bogogate.ts';
import { describeWith } from '../../support/needs.ts';
import { STRANGER, startPostfix } from '../../support/postfix.ts';
import { freePort } from '../../support/scratch.ts';
import { dial, sendMail } from '../../support/smtp-client.ts';
import { hasIpv6, NOTE } from '../../support/smtp-harness.ts';

const stranger = { localAddress: STRANGER };
const relayed = { ...stranger, to: 'victim@elsewhere.test' };
const TRUSTING = 'smtpd_relay_restrictions = permit_inet_interfaces, defer_unauth_destination';
const WAYS = {
  XCLIENT: { host: '127.0.0.25', option: 'smtpd_authorized_xclient_hosts=127.0.0.25' },
  PROXY: {
    host: '127.0.0.1',
    option: 'smtpd_upstream_proxy_protocol=haproxy',
    smtp: { proxy_protocol: true },
  },
};

/** The daemon before a listener on `host`. `postfix.address` is a listener that clients reach directly. */
async function gateway(main, { host, option, smtp }) {
  const [upstream, listen] = [`${host}:${await freePort()}`, `127.0.0.1:${await freePort()}`];
  const postfix = await startPostfix({ main, master: `${upstream} inet n - n - - smtpd -o ${option}` });
  const daemon = await serve([], { config: { smtp: { listen, upstream, ...smtp } } });
  onTestFinished(() => Promise.all([daemon.stop(), postfix.stop()]));
  return { postfix, daemon, address: listen };
}

/** Every reply to a client that says all of `text` at once. */
async function repliesTo(address, text) {
  const client = await dial(address, stranger);
  client.write(text);
  const replies = [];
  while (replies.at(-1) !== '(closed)') replies.push(await client.read());
  return replies.join('\n');
}

const ENVELOPE = 'MAIL FROM:<a@far.test>\r\nRCPT TO:<bob@example.test>\r\nDATA\r\n';
const WHOLE_SESSION = `EHLO a.test\r\n${ENVELOPE}${NOTE}.\r\nQUIT\r\n`;
const IMPROPER = /^503 5\.5\.0 .*Improper use of SMTP command pipelining/m;

describeWith(['postfix', 'root'], 'in front of Postfix', () => {
  describe.each(Object.keys(WAYS))('by %s', (way) => {
    test('reject_unauth_pipelining stops a client that does not wait, and no other', async () => {
      const { address, postfix } = await gateway(
        'smtpd_data_restrictions = reject_unauth_pipelining',
        WAYS[way],
      );
      expect(await repliesTo(address, WHOLE_SESSION)).toMatch(IMPROPER);

      for (const [hello, rest] of [
        ['HELO', ENVELOPE],
        ['EHLO', `${ENVELOPE}${NOTE}`],
      ]) {
        const client = await dial(address, stranger);
        await client.play(`S: 220\nC: ${hello} a.test\nS: 250`);
        client.write(rest);
        await client.play('S: 250\nS: 250\nS: 354');
        expect(await client.send('.')).toMatch(IMPROPER);
        client.close();
      }
      expect(postfix.mailbox('bob')).toEqual([]);

      const lawful = await dial(address, stranger);
      await lawful.play('S: 220\nC: EHLO a.test\nS: 250');
      lawful.write(ENVELOPE);
      await lawful.play('S: 250\nS: 250\nS: 354');
      lawful.write(`${NOTE}.\r\n${ENVELOPE}`);
      await lawful.play('S: 250 2.0.0 Ok: queued\nS: 250\nS: 250\nS: 354');
      lawful.write(`${NOTE}.\r\nQUIT\r\n`);
      await lawful.play('S: 250 2.0.0 Ok: queued\nS: 221');
    });

    test('an early talker gets through where Postfix has no rule against it', async () => {
      const { address } = await gateway('', WAYS[way]);
      expect(await repliesTo(address, WHOLE_SESSION)).toContain('250 2.0.0 Ok: queued');
    });

    test('smtpd_forbid_unauth_pipelining ends the session of an early talker', async () => {
      const { address } = await gateway('smtpd_forbid_unauth_pipelining = yes', WAYS[way]);
      expect(await repliesTo(address, WHOLE_SESSION)).toMatch(
        /^220 .*\n554 5\.5\.0 .*synchronization\n\(closed\)$/,
      );
      expect(await sendMail(address, NOTE, stranger)).toMatch(/^250/);
    });

    test("a machine's short name does not fail a HELO rule that is judged at once", async () => {
      const main = 'smtpd_delay_reject = no\nsmtpd_helo_restrictions = reject_non_fqdn_helo_hostname';
      const { address } = await gateway(main, { ...WAYS[way], smtp: { ...WAYS[way].smtp, hostname: 'mx' } });
      expect(await sendMail(address, NOTE, stranger)).toMatch(/^250/);
      expect(await sendMail(address, NOTE, { ...stranger, helo: 'pc' })).toMatch(/^504/);
    });

    test("Postfix's refusal at connect is the client's greeting, and the log blames no setting", async () => {
      const access = `inline:{ ${STRANGER}=REJECT, { 127.0.0.3 = 450 4.7.1 Later } }`;
      const main = `smtpd_delay_reject = no\nsmtpd_client_restrictions = check_client_access ${access}`;
      const { address, postfix, daemon } = await gateway(main, WAYS[way]);
      for (const [localAddress, code] of [
        [STRANGER, /^554 5\.7\.1/],
        ['127.0.0.3', /^450/],
      ]) {
        const greetingOn = async (door) => (await dial(door, { localAddress })).read();
        const own = await greetingOn(postfix.address);
        expect(own).toMatch(code);
        expect(await greetingOn(address)).toBe(own);
      }
      expect(await daemon.logged(({ client }) => client === STRANGER)).toMatchObject({
        msg: 'client refused by the next hop',
        reason: expect.not.stringMatching(/xclient|proxy_protocol/i),
      });
    });
  });

  test('a restriction that refuses the proxy itself defers mail, and the log names the mend', async () => {
    const main = 'smtpd_delay_reject = no\nsmtpd_client_restrictions = reject_unknown_client_hostname';
    const { address, daemon } = await gateway(main, WAYS.XCLIENT);
    expect(await sendMail(address, NOTE, stranger)).toMatch(/^421/);
    expect((await daemon.logged(({ client }) => client === STRANGER)).reason).toMatch(
      /cannot find your hostname.*smtpd_delay_reject=yes/,
    );
  });

  describe("with the next hop on one of the machine's interfaces", () => {
    const onHost = (host, authorised) => ({ host, option: `smtpd_authorized_xclient_hosts=${authorised}` });
    const BOTH_FAMILIES = 'inet_protocols = all\ninet_interfaces = 127.0.0.1, [::1]\n';
    const ONLY_FROM_THERE = [
      ['127.0.0.1', '127.0.0.1', ''],
      ['localhost', '127.0.0.1,[::1]', hasIpv6 ? BOTH_FAMILIES : ''],
      ...(hasIpv6 ? [['[::1]', '[::1]', BOTH_FAMILIES]] : []),
    ];

    test('permit_inet_interfaces trusts no stranger where XCLIENT is taken from all of loopback', async () => {
      const { address } = await gateway(TRUSTING, onHost('127.0.0.1', '127.0.0.0/8'));
      expect(await sendMail(address, NOTE, relayed)).toMatch(/^454 .*Relay access denied/);
      expect(await sendMail(address, NOTE, stranger)).toMatch(/^250/);
      expect(await sendMail(address, NOTE, { to: relayed.to })).toMatch(/^250/);
    });

    test.each(ONLY_FROM_THERE)(
      'on %s, strangers are deferred if Postfix would relay for them',
      async (host, from, main) => {
        const { address, postfix, daemon } = await gateway(main + TRUSTING, onHost(host, from));
        expect(await sendMail(address, NOTE, relayed)).toMatch(/^421/);
        await daemon.logged(({ reason }) =>
          /permit_inet_interfaces.*xclient_hosts=127\.0\.0\.25/.test(reason),
        );
        await postfix.drained();
        expect(postfix.outside()).toEqual([]);
      },
    );

    test("the relay tests of many clients do not add up to one client's rate limit", async () => {
      const main = 'smtpd_client_message_rate_limit = 1\nanvil_rate_time_unit = 1h';
      const { address } = await gateway(main, onHost('127.0.0.1', '127.0.0.1'));
      for (const localAddress of ['127.0.0.2', '127.0.0.3', '127.0.0.4'])
        expect(await sendMail(address, NOTE, { localAddress })).toMatch(/^250/);
    });

    test('another refusal of the relay test does not pass for relay control', async () => {
      const main = `${TRUSTING}\nsmtpd_sender_restrictions = check_sender_access inline:{ <>=REJECT }`;
      const { address } = await gateway(main, onHost('127.0.0.1', '127.0.0.1'));
      expect(await sendMail(address, NOTE, relayed)).toMatch(/^421/);
    });

    test.each(ONLY_FROM_THERE)('on %s, mail flows under the usual restrictions', async (host, from, main) => {
      const usual = `compatibility_level = 2
smtpd_helo_restrictions = reject_invalid_helo_hostname, reject_non_fqdn_helo_hostname
smtpd_recipient_restrictions = reject_non_fqdn_recipient, reject_unauth_destination`;
      const { address } = await gateway(main + usual, onHost(host, from));
      expect(await sendMail(address, NOTE, stranger)).toMatch(/^250/);
      expect(await sendMail(address, NOTE, relayed)).toMatch(/Relay access denied/);
    });
  });
});
