import { execFileSync } from 'node:child_process';
import { copyFileSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { UserError } from '../../../src/errors.ts';
import { describeWith } from '../../support/needs.ts';
import { scratch } from '../../support/scratch.ts';
import { NOTE, proxied } from '../../support/smtp-harness.ts';

function certificate() {
  const cwd = scratch();
  const request = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=mx.example.test';
  execFileSync('openssl', `${request} -keyout key.pem -out cert.pem`.split(' '), { cwd, stdio: 'ignore' });
  const smtp = { tls_certificate: join(cwd, 'cert.pem'), tls_key: join(cwd, 'key.pem') };
  return { smtp, trust: { ca: readFileSync(smtp.tls_certificate), servername: 'mx.example.test' } };
}

async function encrypted(proxy, trust) {
  const client = await proxy.greeted();
  await client.play('C: STARTTLS\nS: 220');
  await client.startTls(trust);
  return client;
}

describeWith(['openssl'], 'STARTTLS', () => {
  test('is offered once, and mail flows under it', async () => {
    const { smtp, trust } = certificate();
    const proxy = await proxied({ smtp });
    expect(await (await proxy.greeted()).send('EHLO plain')).toContain('STARTTLS');
    const client = await encrypted(proxy, trust);
    expect(await client.send('EHLO secure')).not.toContain('STARTTLS');
    expect(await client.mail(NOTE + '.dot\r\n'.repeat(50_000))).toMatch(/^250/);
    await client.play('C: STARTTLS\nS: 503\nC: QUIT\nS: 221\nS: (closed)');
    expect(proxy.tasks[0].envelope.helo).toBe('secure');
  });

  test('forgets the transaction before it, and the commands pipelined behind it', async () => {
    const { smtp, trust } = certificate();
    const { greeted, hop } = await proxied({ smtp });
    const client = await greeted();
    await client.play('C: MAIL FROM:<plain>\nS: 250\nC: RCPT TO:<plain>\nS: 250');
    expect(await client.send('STARTTLS\r\nEHLO injected\r\nMAIL FROM:<injected>')).toMatch(/^220/);
    await client.startTls(trust);
    await client.play('C: DATA\nS: 503\nC: RSET\nS: 250\nC: MAIL FROM:<>\nS: 503\nC: EHLO secure\nS: 250');
    await client.mail(NOTE);
    expect(hop.commands.join()).not.toContain('injected');
    expect(hop.messages).toMatchObject([{ from: 'alice@example.org', to: ['bob@example.test'] }]);
  });

  test('a failed handshake, or a drop under TLS, frees the next hop', async () => {
    const { smtp, trust } = certificate();
    const proxy = await proxied({ smtp });
    await (await proxy.greeted()).play('C: STARTTLS\nS: 220\nC: This is no handshake.\nS: (closed)');
    const silent = await proxy.greeted();
    await silent.play('C: STARTTLS\nS: 220');
    silent.close();
    (await encrypted(proxy, trust)).close();
    await expect.poll(() => proxy.hop.sockets.size, { timeout: 30_000 }).toBe(0);
  });

  test('a reload reads the certificate again, and a wrong one changes nothing', async () => {
    const [old, renewed] = [certificate(), certificate()];
    const proxy = await proxied({ smtp: old.smtp });
    copyFileSync(renewed.smtp.tls_certificate, old.smtp.tls_certificate);
    expect(() => proxy.reload({})).toThrow(/smtp.tls_key.* does not belong/);
    await encrypted(proxy, old.trust);
    copyFileSync(renewed.smtp.tls_key, old.smtp.tls_key);
    proxy.reload({});
    await encrypted(proxy, renewed.trust);
  });

  test('takes key and certificate from one file', async () => {
    const { smtp, trust } = certificate();
    const both = join(scratch(), 'both.pem');
    writeFileSync(both, readFileSync(smtp.tls_key, 'utf8') + readFileSync(smtp.tls_certificate, 'utf8'));
    const client = await encrypted(await proxied({ smtp: { tls_certificate: both } }), trust);
    expect(client.socket.authorized).toBe(true);
  });

  test('names the file and the setting that is wrong', async () => {
    const { tls_certificate, tls_key } = certificate().smtp;
    const empty = join(scratch(), 'empty.pem');
    writeFileSync(empty, '');
    const { reload } = await proxied();
    for (const [smtp, message] of [
      [{ tls_key }, 'set both'],
      [{ tls_certificate }, 'smtp.tls_key is not set'],
      [
        { tls_certificate: `${empty}.missing`, tls_key },
        `cannot read ${empty}.missing (smtp.tls_certificate)`,
      ],
      [{ tls_certificate: empty, tls_key }, 'must hold a certificate'],
      [{ tls_certificate: tls_key, tls_key: tls_certificate }, 'must hold a certificate'],
    ]) {
      expect(() => reload(smtp)).toThrow(message);
      expect(() => reload(smtp)).toThrow(UserError);
    }
  });
});
