import { execFileSync } from 'node:child_process';
import { generateKeyPairSync } from 'node:crypto';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { serve } from '../../support/bogogate.ts';
import { describeWith } from '../../support/needs.ts';
import { STRANGER, startPostfix } from '../../support/postfix.ts';
import { freePort, scratch } from '../../support/scratch.ts';
import { dial, onTheWire, sendMail } from '../../support/smtp-client.ts';
import { hasIpv6, NOTE } from '../../support/smtp-harness.ts';
import { SERVFAIL, startNameServer } from '../../support/smtp-name-server.ts';

const XCLIENT = 'smtpd_authorized_xclient_hosts=127.0.0.1';
const HAPROXY = 'smtpd_upstream_proxy_protocol=haproxy';
const stranger = { localAddress: STRANGER };
const relayed = { ...stranger, to: 'victim@elsewhere.test' };

/** The daemon in front of a Postfix whose listener has `options`. */
async function gateway(options, smtp = {}) {
  const [postfix, port] = await Promise.all([startPostfix({ options }), freePort()]);
  const settings = { listen: `127.0.0.1:${port}`, upstream: postfix.address, ...smtp };
  const daemon = await serve([], { config: { smtp: settings } });
  return { postfix, daemon, address: settings.listen };
}

async function expectNothingRelayed(postfix) {
  await postfix.drained();
  expect(postfix.outside()).toEqual([]);
}

describeWith(['postfix', 'root'], 'in front of Postfix', () => {
  test.each([
    ['XCLIENT', XCLIENT, {}],
    ['PROXY', HAPROXY, { proxy_protocol: true }],
  ])('by %s, Postfix judges the real client', async (_, option, smtp) => {
    const { postfix, address } = await gateway([option], smtp);
    expect(await sendMail(address, NOTE, stranger)).toMatch(/^250 2.0.0 Ok: queued as/);
    const delivered = (await postfix.delivered('bob')).toString();
    expect(delivered).toContain(`Received: from client.example.org (unknown [${STRANGER}])`);
    expect(delivered.match(/^X-Bogosity: Unsure, tests=bogofilter/gm)).toHaveLength(1);

    const client = await dial(address, stranger);
    await client.play(`
      S: 220
      C: EHLO client.example.org
      S: 250
      C: XCLIENT ADDR=127.0.0.1 NAME=localhost
      S: 500
      C: XFORWARD ADDR=127.0.0.1
      S: 550
      C: MAIL FROM:<alice@example.org>
      S: 250
      C: RCPT TO:<nobody@example.test>
      S: 550 5.1.1 <nobody@example.test>: Recipient address rejected
      C: RCPT TO:<victim@elsewhere.test>
      S: 454 4.7.1 <victim@elsewhere.test>: Relay access denied
      C: QUIT
      S: 221`);
    await expectNothingRelayed(postfix);
    // Loopback may relay, so it was the address that made the difference.
    expect(await sendMail(address, NOTE, { to: relayed.to })).toMatch(/^250/);

    await postfix.stop();
    expect(await sendMail(address, NOTE, stranger)).toMatch(/^421/);
  });

  test.each([
    ['Postfix does not allow XCLIENT', {}, 'smtpd_authorized_xclient_hosts=127.0.0.1'],
    ['Postfix does not expect PROXY', { proxy_protocol: true }, HAPROXY],
  ])('where %s, a stranger is deferred and the log has the mend', async (_, smtp, mend) => {
    const { postfix, daemon, address } = await gateway([], smtp);
    expect(await sendMail(address, NOTE, relayed)).toMatch(/^421/);
    await daemon.logged(({ reason }) => reason?.includes(mend));
    await expectNothingRelayed(postfix);
  });

  test.runIf(hasIpv6)('where Postfix refuses our XCLIENT, the stranger is deferred', async () => {
    // This Postfix has IPv4 alone, so it refuses an IPv6 address.
    const { postfix, daemon, address } = await gateway([XCLIENT], { listen: `[::1]:${await freePort()}` });
    expect(await sendMail(address, NOTE, { to: relayed.to })).toMatch(/^421/);
    await daemon.logged(({ reason }) => /refused XCLIENT.*"501 .*inet_protocols/.test(reason));
    await expectNothingRelayed(postfix);
  });

  test('a client on a Unix socket is named by PROXY as loopback', async () => {
    const listen = join(scratch(), 'smtp.sock');
    const { postfix, address } = await gateway([HAPROXY], { listen, proxy_protocol: true });
    expect(await sendMail(address, NOTE)).toMatch(/^250/);
    await postfix.delivered('bob', '[127.0.0.1])');
  });

  test('no mix of line ends and dots gets a forged verdict or a second message into the mailbox', async () => {
    const { postfix, address } = await gateway([XCLIENT]);
    const unit = fc.constantFrom(
      '\r\n',
      '\n',
      '\r',
      '.',
      ' ',
      '\0',
      'A: b',
      'From x',
      'X-Bogosity',
      ': forged',
      'X-Bogosity: forged',
    );
    const headers = fc.sample(fc.string({ unit, minLength: 2, maxLength: 9 }), 300);
    const wires = headers
      .map((header) => `${header}\r\n\r\nbody\r\n`)
      .filter((wire) => !/(^|\r\n)\.\r\n/.test(wire));
    const client = await dial(address, stranger);
    await client.play('S: 220\nC: EHLO a\nS: 250');
    for (const wire of wires) {
      await client.play('C: MAIL FROM:<>\nS: 250\nC: RCPT TO:<bob@example.test>\nS: 250\nC: DATA\nS: 354');
      expect(await client.send(`${wire}.`)).toMatch(/^250/);
    }
    await postfix.drained();
    const delivered = postfix.mailbox('bob').map(String);
    const verdictsOf = (message) =>
      message
        .split('\n\n')[0]
        .match(/^X-Bogosity\s*: \w+/gim)
        ?.join();
    expect(delivered.filter((message) => verdictsOf(message) !== 'X-Bogosity: Unsure')).toEqual([]);
    expect(delivered.filter((message) => message.endsWith('\nbody\n'))).toHaveLength(wires.length);
  });

  test("Postfix's checks of the client's name work", async () => {
    const server = await startNameServer({
      'PTR 2.0.0.127.in-addr.arpa': ['out.example.org'],
      'A out.example.org': ['127.0.0.2'],
      'PTR 3.0.0.127.in-addr.arpa': ['unconfirmed.example.org'],
      'PTR 5.0.0.127.in-addr.arpa': SERVFAIL,
    });
    const { postfix, address } = await gateway(
      [
        XCLIENT,
        'smtpd_client_restrictions=reject_unknown_reverse_client_hostname',
        'unknown_client_reject_code=550',
      ],
      { dns_servers: [server] },
    );
    const codes = [];
    for (const host of [2, 3, 4, 5]) {
      codes.push((await sendMail(address, NOTE, { localAddress: `127.0.0.${host}` })).slice(0, 3));
    }
    expect(codes).toEqual(['250', '250', '550', '450']);
    await postfix.delivered('bob', '(out.example.org [127.0.0.2])');
    await postfix.delivered('bob', '(unknown [127.0.0.3])');
  });

  test('a client that is slower than Postfix allows still gets its message through', async () => {
    const { postfix, address } = await gateway([XCLIENT, 'smtpd_timeout=2s']);
    const client = await dial(address, stranger);
    client.write('EHLO slow\r\nMAIL FROM:<>\r\nRCPT TO:<bob@example.test>\r\nDATA\r\n');
    await client.play('S: 220\nS: 250\nS: 250\nS: 250\nS: 354');
    await postfix.logged(/timeout after RCPT.*\n.*disconnect/);
    client.write(onTheWire(NOTE));
    await client.play('S: 250\nC: QUIT\nS: 221');
    await postfix.delivered('bob', `from slow (unknown [${STRANGER}])`);
  });
});

// Debian installs the module for its own Python, whatever other one is on the PATH.
function dkimpy(program, argument, input) {
  const script = `import dkim, sys\nmessage, key = sys.stdin.buffer.read(), sys.argv[1].encode()\n${program}`;
  return execFileSync('/usr/bin/python3', ['-c', script, argument], { input });
}

describeWith(['postfix', 'root', 'dkimverify'], 'DKIM', () => {
  test('a signature over awkward bytes verifies after delivery', async () => {
    const { privateKey, publicKey } = generateKeyPairSync('rsa', { modulusLength: 2048 });
    const record = `v=DKIM1; k=rsa; p=${publicKey.export({ type: 'spki', format: 'der' }).toString('base64')}`;
    const verify = (message) =>
      dkimpy('print(dkim.verify(message, dnsfunc=lambda name, timeout=0: key))', record, message)
        .toString()
        .trim();
    const message = Buffer.from(
      'From: alice@example.org\r\nTo:  bob@example.test\r\nSubject: caf\xc3\xa9 \r\n\tfolded\r\n\r\n' +
        '.png\r\n.\r\nform\ffeed\r\ntrailing   \r\n\xe9\xff\x80\r\n\r\n',
      'latin1',
    );
    const signature = dkimpy(
      "sys.stdout.buffer.write(dkim.sign(message, b's', b'example.org', key, canonicalize=(b'simple', b'simple')))",
      privateKey.export({ type: 'pkcs1', format: 'pem' }),
      message,
    );
    const { postfix, address } = await gateway([XCLIENT]);
    const forged = Buffer.from('X-Bogosity: Ham\r\n');
    expect(await sendMail(address, Buffer.concat([signature, forged, message]), stranger)).toMatch(/^250/);
    const delivered = await postfix.delivered('bob', 'X-Bogosity: Unsure');
    expect(verify(delivered)).toBe('True');
    expect(verify(Buffer.concat([delivered, Buffer.from('changed\n')]))).toBe('False');
  });
});
