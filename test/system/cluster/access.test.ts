// Credentials, TLS, and settings that are wrong.
import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { nkeys } from '@nats-io/transport-node';
import { expect, test } from 'vitest';
import { BIN, bogogate, configFile } from '../../support/bogogate.ts';
import { clear } from '../../support/mail.ts';
import { describeWith } from '../../support/needs.ts';
import { freePort, scratch } from '../../support/scratch.ts';
import { administer, eventually, inStep, siteOn, startNats } from './site.ts';

const SECRET = 'hunter2-sesame';

function fileWith(content) {
  const file = join(scratch(), 'file');
  writeFileSync(file, content);
  return file;
}

/** Self-signed, so each is its own authority. */
function certificate(name) {
  const cwd = scratch();
  const request =
    'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test -keyout key -out cert';
  execFileSync('openssl', [...request.split(' '), '-addext', `subjectAltName=${name}`], {
    cwd,
    stdio: 'ignore',
  });
  return { cert: join(cwd, 'cert'), key: join(cwd, 'key') };
}

/** An operator, an account with JetStream and a user, as NATS's `nsc` would make them. */
function operator() {
  const [boss, system, account] = [nkeys.createOperator(), nkeys.createAccount(), nkeys.createAccount()];
  const user = nkeys.createUser();
  const part = (value) => Buffer.from(JSON.stringify(value)).toString('base64url');
  function jwt(issuer, subject, nats) {
    const claims = { iss: issuer.getPublicKey(), sub: subject.getPublicKey(), nats: { ...nats, version: 2 } };
    const signed = `${part({ typ: 'JWT', alg: 'ed25519-nkey' })}.${part(claims)}`;
    return `${signed}.${Buffer.from(issuer.sign(Buffer.from(signed))).toString('base64url')}`;
  }
  const free = { subs: -1, data: -1, payload: -1 };
  const limits = { ...free, conn: -1, mem_storage: -1, disk_storage: -1, streams: -1, consumer: -1 };
  const block = (name, text) => `-----BEGIN ${name}-----\n${text}\n------END ${name}------\n`;
  return {
    settings: `operator: ${jwt(boss, boss, { type: 'operator' })}
      system_account: ${system.getPublicKey()}
      resolver: MEMORY
      resolver_preload {
        ${system.getPublicKey()}: ${jwt(boss, system, { type: 'account' })}
        ${account.getPublicKey()}: ${jwt(boss, account, { type: 'account', limits })}
      }`,
    creds:
      block('NATS USER JWT', jwt(account, user, { type: 'user', ...free })) +
      block('USER NKEY SEED', Buffer.from(user.getSeed()).toString()),
  };
}

async function expectSharing(a, b) {
  a.label([clear('spam', 1)], 'spam');
  await inStep(a, b);
  expect(b.store.state.examples.spam).toBe(1);
}

const expectFault = (host, fault) => eventually(() => expect(host.lags()[0]?.fault).toMatch(fault));

describeWith(['nats-server', 'openssl'], 'the way into NATS', () => {
  test('a password is taken from a file or the URL, and is never shown, right or wrong', async () => {
    const nats = await startNats({ settings: `authorization { user: mx, password: "${SECRET}@" }` });
    const site = siteOn(nats);
    const withPassword = (password) => ['--cluster', nats.url.replace('//', `//mx:${password}@`)];
    const listens = [];
    async function host(name, cluster) {
      listens.push(`127.0.0.1:${await freePort()}`);
      return site.host(name, {
        config: { cluster, log: { level: 'debug' }, metrics: { listen: listens.at(-1) } },
      });
    }
    const a = await (
      await host('a', { user: 'mx', password_file: fileWith(`\ufeff${SECRET}@\r\n`) })
    ).start();
    const b = await (await host('b')).start(withPassword(`${SECRET}%40`));
    const wrong = await (await host('wrong')).start(withPassword(`${SECRET}-not`));
    await expectSharing(a, b);
    await expectFault(wrong, /Authorization Violation.*cluster\.password_file/);
    expect(await wrong.verdict(clear('ham', 1))).toMatch(/^Unsure/);

    for (const [at, each] of [a, b, wrong].entries()) {
      const metrics = await (await fetch(`http://${listens[at]}/metrics`)).text();
      const { stdout } = await each.run('status', '--json');
      const stored = readFileSync(each.store.file, 'latin1');
      expect([JSON.stringify(each.daemon.log), metrics, stdout, stored].join().includes(SECRET)).toBe(false);
    }
    expect(wrong.daemon.log.filter(({ msg }) => msg.includes('Authorization'))).toHaveLength(1);
  });

  test('a token is taken from a file, and a changed one at a reload', async () => {
    const nats = await startNats({ settings: `authorization { token: "${SECRET}" }` });
    const password_file = fileWith('not yet');
    const a = await siteOn(nats).start('a', { config: { cluster: { password_file } } });
    await expectFault(a, /Authorization/);
    writeFileSync(password_file, SECRET);
    a.daemon.child.kill('SIGHUP');
    await inStep(a);
  });

  test('a .creds file signs in', async () => {
    const { settings, creds } = operator();
    const site = siteOn(await startNats({ settings }));
    const hostWith = (name, text) =>
      site.start(name, { config: { cluster: { credentials_file: fileWith(text) } } });
    await expectSharing(await hostWith('a', creds), await hostWith('b', creds.replaceAll('\n', '\r\n')));
  });

  test('under TLS each side checks the certificate of the other', async () => {
    const [server, client] = [certificate('IP:127.0.0.1'), certificate('DNS:mx.example.test')];
    const settings = `tls { cert_file: "${server.cert}", key_file: "${server.key}", ca_file: "${client.cert}", verify: true }`;
    const nats = await startNats({ settings });
    const site = siteOn({ url: nats.url.replace('nats:', 'tls:') });
    const cluster = { tls_ca: server.cert, tls_cert: client.cert, tls_key: client.key };
    const start = (name, changes) => site.start(name, { config: { cluster: { ...cluster, ...changes } } });
    await expectSharing(await start('a'), await start('b'));
    await expectFault(await start('c', { tls_ca: client.cert }), /certificate.*cluster\.tls_ca/);
    await expectFault(await start('d', { tls_cert: undefined, tls_key: undefined }), /cluster\.tls_cert/);
    const misnamed = await site.host('e', { config: { cluster } });
    await misnamed.start(['--cluster', `tls://localhost:${nats.nodes[0].port}`]);
    await expectFault(misnamed, /does not match certificate/);
  });

  test('tls:// never falls back to plain text, and a stream with other limits is not used', async () => {
    const nats = await startNats();
    const insisting = await siteOn({ url: nats.url.replace('nats:', 'tls:') }).start('a');
    await expectFault(insisting, /turn TLS on/);

    const site = siteOn(nats);
    await administer(nats.url, (api) =>
      api.streams.add({ name: site.stream, subjects: [`${site.stream}.v1.>`] }),
    );
    await expectFault(await site.start('b'), /other subjects or limits/);
  });
});

test.for([
  [{ url: `http://mx:${SECRET}@127.0.0.1` }, /cluster\.url/],
  [{ url: `nats://mx:12/${SECRET}@127.0.0.1` }, /cluster\.url/],
  [{ url: `nats://mx:12,${SECRET}@127.0.0.1` }, /cluster\.url/],
  [{ password_file: 'absent' }, /cannot read cluster\.password_file.*absent/],
  [{ credentials_file: fileWith(SECRET) }, /cluster\.credentials_file is not/],
  [{ tls_cert: fileWith(SECRET) }, /go together/],
  [{ tls_cert: fileWith(SECRET), tls_key: fileWith(SECRET) }, /not a PEM pair/],
])('wrong settings stop the start, with a message that quotes no secret: %#', async ([settings, message]) => {
  const config = configFile({ cluster: { url: `nats://127.0.0.1:${await freePort()}`, ...settings } });
  const { code, stdout, stderr } = await bogogate(['serve', '--data', scratch(), '--config', config]);
  expect(code).not.toBe(0);
  expect(stderr).toMatch(message);
  expect(stdout + stderr).not.toContain(SECRET);
});

test("only the cluster's thread loads the NATS client", () => {
  const dist = dirname(BIN);
  const scripts = readdirSync(dist).filter((name) => name.endsWith('.js'));
  const loading = scripts.filter((name) => /require\("@nats-io/.test(readFileSync(join(dist, name), 'utf8')));
  expect(loading).toEqual(['service.worker.js']);
});
