import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readFileSync, utimesSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { dirname, join } from 'node:path';
import { parse } from 'smol-toml';
import { expect, onTestFinished, test } from 'vitest';
import { connectable } from '../../../src/check/endpoints.ts';
import { parseAddress } from '../../../src/net/address.ts';
import { bogogate, configFile, serve } from '../../support/bogogate.ts';
import { recordingMilter } from '../../support/milter-harness.ts';
import { describeWith } from '../../support/needs.ts';
import { configurePostfix, startPostfix } from '../../support/postfix.ts';
import { scratch } from '../../support/scratch.ts';
import { hasIpv6 } from '../../support/smtp-harness.ts';
import { movedSnippet, PLACEMENTS, shipped, snippet, withOldRelease } from '../postfix/snippets.ts';

const SUBMISSION = 'submission inet n - n - - smtpd -o smtpd_sasl_auth_enable=yes';
const STOCK = 'smtp inet n - y - - smtpd';
const DKIM = 'smtpd_milters = inet:localhost:8891';
const SCANNER = 'content_filter = scan:[127.0.0.1]:10024';
/** As in Postfix's FILTER_README, where the scanner returns mail to port 10026. */
const NEIGHBOUR = 'content_filter = scan:localhost:10025';
const NAMED_CLIENTS =
  'smtpd_delay_reject = no\nsmtpd_client_restrictions = permit_mynetworks, reject_unknown_client_hostname';
const MILTER = '{ inet:127.0.0.1:8895, default_action=tempfail }';
const HOLDING = { actions: { spam: 'quarantine' } };

/** Applies a change to master.cf, which must be there to be made. */
const swap = (from, to) => (master) => {
  expect(master).toMatch(from);
  return master.replace(from, to);
};
const without = (option) => swap(new RegExp(`^  -o ${option}.*\n`, 'm'), '');
const onReturn = (...options) => swap(/^127.0.0.1:10026.*/m, ['$&', ...options].join(' -o '));
/** A scanner's way back into Postfix. */
const wayBack = (address) => (master) => `${address} inet n - n - - smtpd -o content_filter=\n${master}`;
const ON_LOCALHOST = {
  edit: swap(/127.0.0.25(?<between>:10027.*\n.*)127.0.0.25/, '127.0.0.1$<between>127.0.0.1'),
  settings: { smtp: { upstream: '127.0.0.1:10027' } },
};

function rules(...lines) {
  const path = join(scratch(), 'rules');
  writeFileSync(path, `/^Subject: x/ WARN\n${lines.join('\n')}\n`);
  return `regexp:${path}`;
}

/** Answers in place of the daemon or its next hop. */
async function standIn(text) {
  const address = connectable(parseAddress(text.replace('localhost', '127.0.0.1')));
  if (address.path) mkdirSync(dirname(address.path), { recursive: true });
  const server = createServer((socket) =>
    socket
      .on('error', () => {})
      .resume()
      .end(),
  );
  onTestFinished(() => void server.close());
  await once(server.listen(address), 'listening').catch((error) => expect(error.code).toBe('EADDRINUSE'));
}

/** A Postfix with a submission port and a snippet. It is only read, so its ports stay as they ship. */
async function site(placement, { main = '', edit = (master) => master, settings = () => ({}) } = {}) {
  const own = snippet(placement);
  const master = `${SUBMISSION}\n${edit(own.master)}`;
  const postfix = await configurePostfix({ master, main: `inet_interfaces = all\n${main}`, options: null });
  const changes = typeof settings === 'function' ? settings(postfix) : settings;
  const smtp = own.settings.smtp && { ...own.settings.smtp, ...changes.smtp };
  const config = configFile({ ...own.settings, ...changes, ...(smtp && { smtp }) });
  for (const address of [(changes.milter ?? own.settings.milter)?.listen, smtp?.listen, smtp?.upstream]) {
    if (address && !address.includes('.test:')) await standIn(address);
  }
  const check = (file = config) =>
    bogogate(['check', '--postfix', postfix.config, '--config', file, '--data', scratch()]);
  return { postfix, check };
}

const titlesOf = ({ stdout }) => [...stdout.matchAll(/^(?:danger|warning): .*/gm)].map(([line]) => line);

/** Runs the lines that a report offers, as a user who pastes them would. */
function paste({ stdout }, postfix) {
  const lines = stdout.split('\n').filter((line) => /^ +(postconf|cat|sed) /.test(line));
  expect(lines).not.toEqual([]);
  for (const line of lines) {
    expect(line).toContain(postfix.config);
    execFileSync('sh', ['-ec', line]);
    // Postfix's tools wait for a file that has just been written to settle.
    for (const name of ['main.cf', 'master.cf']) utimesSync(join(postfix.config, name), 1, 1);
  }
}

const RELAY = 'danger: An open relay through the proxy';
const LOOP = 'danger: A filter loop';
const OPEN = 'danger: A return listener is open to the world';
const OUTGOING = 'danger: Outgoing mail passes through the filter';
const STRIPPED = 'danger: A header rule strips our verdict';
const FORGED = 'danger: Forged verdicts get in while the milter is down';
const NO_RELEASE = 'danger: No way to release held mail';
const BYPASS = 'danger: Released mail skips what other mail meets';
const SHARED = "danger: bogogate's listener needs a port of its own";
const SKIPPED = 'danger: Incoming mail skips another filter';

/** Faults that the offered lines mend: what is wrong, the placement, how to bring it about, and the finding. */
const MENDABLE = [
  ['XCLIENT is not allowed', 'front', { edit: without('smtpd_authorized_xclient_hosts') }, RELAY],
  ['anyone may use XCLIENT', 'front', { edit: swap(/xclient_hosts=.*/, 'xclient_hosts=static:all') }, RELAY],
  [
    'the restrictions trust the socket',
    'front',
    { ...ON_LOCALHOST, main: 'smtpd_relay_restrictions = permit_inet_interfaces, reject_unauth_destination' },
    RELAY,
  ],
  ['mynetworks is everyone', 'front', { main: 'mynetworks = 0.0.0.0/0' }, RELAY],
  [
    'the relay restrictions permit all',
    'proxy_filter',
    { main: 'smtpd_relay_restrictions = permit, reject' },
    RELAY,
  ],
  [
    'anyone may send a PROXY line',
    'front',
    {
      edit: swap(/^127.0.0.25:(10027 .*)/m, '$1 -o smtpd_upstream_proxy_protocol=haproxy'),
      settings: { smtp: { proxy_protocol: true } },
    },
    RELAY,
  ],
  [
    'Postfix expects no PROXY line',
    'front',
    { settings: { smtp: { proxy_protocol: true } } },
    'danger: Only one side speaks the PROXY protocol',
  ],
  [
    'the return listener filters',
    'content_filter',
    { edit: onReturn('content_filter=bogogate:localhost:10025') },
    LOOP,
  ],
  [
    'the return listener calls the proxy',
    'proxy_filter',
    { edit: swap(/proxy_filter=\n/, 'proxy_filter=127.0.0.1:10025\n') },
    LOOP,
  ],
  ['the return listener has no address', 'proxy_filter', { edit: swap(/^127.0.0.1:10026/m, '10026') }, OPEN],
  [
    'the release listener has every address',
    'milter',
    { edit: swap(/^127.0.0.1:10026/m, '0.0.0.0:10026') },
    OPEN,
  ],
  ['the milter is optional', 'milter', { edit: swap(/=tempfail/, '=accept') }, FORGED],
  [
    'all milters are optional',
    'milter',
    { main: 'milter_default_action = accept', edit: swap(MILTER, 'inet:127.0.0.1:8895') },
    FORGED,
  ],
  [
    'a missing milter refuses',
    'milter',
    { edit: swap(/=tempfail/, '=reject') },
    'danger: Good mail is refused while the milter is down',
  ],
  [
    'the submission port calls the proxy',
    'proxy_filter',
    { main: 'smtpd_proxy_filter = 127.0.0.1:10025' },
    OUTGOING,
  ],
  [
    'main.cf has the content filter',
    'content_filter',
    { main: 'content_filter = bogogate:[127.0.0.1]:10025' },
    [LOOP, OUTGOING],
  ],
  [
    'sendmail calls the milter',
    'milter',
    { main: 'non_smtpd_milters = inet:localhost:8891, inet:localhost:8895' },
    OUTGOING,
  ],
  [
    'main.cf has the milter',
    'milter',
    { main: `smtpd_milters = ${MILTER}` },
    OUTGOING.replace('danger', 'warning'),
  ],
  [
    'users log in on port 25',
    'proxy_filter',
    { main: 'smtpd_sasl_auth_enable = yes' },
    OUTGOING.replace('danger', 'warning'),
  ],
  [
    'the office relays through port 25',
    'milter',
    { main: 'mynetworks = 127.0.0.0/8 10.1.0.0/16' },
    OUTGOING.replace('danger', 'warning'),
  ],
  [
    'there is no release listener',
    'milter',
    { edit: swap(/^127.0.0.1:10026.*/ms, ''), settings: HOLDING },
    NO_RELEASE,
  ],
  [
    'the release listener has the milter',
    'milter',
    { edit: swap(/milter_macro_defaults=.*/, 'smtpd_milters=inet:127.0.0.1:8895'), settings: HOLDING },
    NO_RELEASE,
  ],
  [
    'the release listener demands TLS',
    'milter',
    { edit: swap(/level=none/, 'level=encrypt'), settings: HOLDING },
    NO_RELEASE,
  ],
  [
    'port 25 has no filter',
    'milter',
    { edit: without('\\{ smtpd_milters') },
    'danger: No mail reaches the filter',
  ],
  [
    'Postfix still has port 25',
    'front',
    { edit: (master) => `${STOCK}\n${master}` },
    'danger: Postfix holds our port',
  ],
  [
    'the next hop is missing',
    'front',
    { edit: swap(/^127.0.0.25:10027/m, '127.0.0.25:10037') },
    'danger: No next hop',
  ],
  [
    'the transport is missing',
    'content_filter',
    { edit: swap(/^bogogate /m, 'scan ') },
    'danger: No transport to the filter',
  ],
  [
    'the next hop takes all mail for local',
    'front',
    { ...ON_LOCALHOST, edit: (master) => without('local_header_rewrite_clients')(ON_LOCALHOST.edit(master)) },
    "warning: Postfix rewrites strangers' headers",
  ],
  ["port 25 has lost the site's milter", 'milter', { main: DKIM }, SKIPPED],
  [
    "the return listener of 1.0 skips the site's content filter",
    'content_filter',
    { main: SCANNER, edit: onReturn('content_filter=', 'receive_override_options=no_header_body_checks') },
    SKIPPED,
  ],
  [
    "the next hop skips the site's content filter",
    'front',
    { main: SCANNER, edit: swap(/^127.* smtpd$/gm, '$& -o content_filter=') },
    SKIPPED,
  ],
  [
    'a rule on names refuses the proxy before XCLIENT',
    'front',
    { main: NAMED_CLIENTS },
    'danger: The next hop refuses the proxy',
  ],
  ...['milter', 'front'].map((placement) => [
    'the release listener is that of 1.0',
    placement,
    { edit: (master) => withOldRelease(master, placement), settings: HOLDING },
    BYPASS,
  ]),
  [
    'port 25 has restrictions of its own',
    'milter',
    {
      edit: swap(/^smtp .*/m, '$& -o { smtpd_sender_restrictions = check_sender_access static:HOLD }'),
      settings: HOLDING,
    },
    BYPASS,
  ],
  [
    'port 25 has a cleanup service of its own',
    'milter',
    {
      edit: swap(
        /^smtp .*/m,
        'strict unix n - n - 0 cleanup -o body_checks=static:HOLD\n$& -o cleanup_service_name=strict',
      ),
      settings: HOLDING,
    },
    BYPASS,
  ],
  [
    "the site's milter has its socket in the chroot of port 25",
    'milter',
    {
      main: 'smtpd_milters = unix:/clamav/milter.sock',
      edit: swap(/n( +- +- +smtpd\n.*= )/, 'y$1unix:/clamav/milter.sock, '),
      settings: HOLDING,
    },
    BYPASS,
  ],
  [
    'the socket is named by its path outside the chroot',
    'milter',
    {
      edit: swap(/n( +- +- +smtpd\n.*)inet:127.0.0.1:8895/, 'y$1unix:$queue_directory/bogogate/milter.sock'),
      settings: ({ queue }) => ({ milter: { listen: `${queue}/bogogate/milter.sock` } }),
    },
    'danger: Postfix looks for the socket elsewhere',
  ],
];

const STRIP = () => `header_checks = ${rules('/^X-Bogosity:/ IGNORE')}`;
const ELSEWHERE = join(scratch(), 'bogogate', 'milter.sock');
const inChroot = (path) => swap(/n( +- +- +smtpd\n.*)inet:127.0.0.1:8895/, `y$1unix:${path}`);

/** Faults whose mend is in another file. */
const BY_HAND = [
  [
    'anyone is a peer',
    'proxy_filter',
    { settings: { smtp: { listen: '0.0.0.0:10025', peers: ['0.0.0.0/0'] } } },
    RELAY,
  ],
  [
    'the proxy is its own next hop',
    'proxy_filter',
    { settings: { smtp: { upstream: 'localhost:10025' } } },
    LOOP,
  ],
  [
    'anyone is a peer, on a name that only looks like loopback',
    'proxy_filter',
    {
      settings: { smtp: { listen: '127.example.test:10025', peers: ['0.0.0.0/0'] } },
      edit: swap(/127.0.0.1:10025$/gm, '127.example.test:10025'),
    },
    [RELAY, 'danger: bogogate is not running'],
  ],
  ["the snippet's listener overrides a scanner's", 'milter', { edit: wayBack('127.0.0.1:10026') }, SHARED],
  ["the snippet's listener stands beside a scanner's", 'front', { edit: wayBack('localhost:10026') }, SHARED],
  ["the snippet's listener has replaced a scanner's", 'milter', { main: NEIGHBOUR }, SHARED],
  [
    'the release listener of 1.0 serves a scanner too',
    'milter',
    { main: NEIGHBOUR, edit: (master) => withOldRelease(master, 'milter') },
    SHARED,
  ],
  ...(hasIpv6
    ? [
        [
          'Postfix has no IPv6',
          'front',
          { settings: { smtp: { listen: '[::1]:10025' } } },
          'danger: The next hop refuses IPv6 clients',
        ],
      ]
    : []),
  ['the site has a milter', 'proxy_filter', { main: DKIM }, 'danger: Milters no longer see the message'],
  [
    'the socket is outside the queue folder',
    'milter',
    { edit: inChroot(ELSEWHERE), settings: { milter: { listen: ELSEWHERE } } },
    "danger: The socket is outside Postfix's chroot",
  ],
  ['header_checks drops the verdict', 'front', { main: STRIP() }, STRIPPED],
  ['header_checks drops it on return', 'proxy_filter', { main: STRIP() }, STRIPPED],
  [
    'header_checks discards released mail for its verdict',
    'milter',
    { main: `header_checks = ${rules('/^X-Bogosity:/ DISCARD')}`, settings: HOLDING },
    NO_RELEASE,
  ],
  [
    'milter_header_checks drops it',
    'milter',
    { main: `milter_header_checks = ${rules('/^X-.*Spam,/ STRIP')}` },
    STRIPPED,
  ],
  [
    'header_checks rejects Spam after the queue',
    'content_filter',
    {
      main: `header_checks = ${rules('/^X-Bogosity: Spam/ REJECT')}`,
      edit: without('header_checks='),
    },
    'danger: A header rule makes bounces',
  ],
  [
    'a table is missing',
    'front',
    { main: 'header_checks = hash:/nonexistent/rules' },
    'warning: A header table is not checked',
  ],
  [
    'the placement is another',
    'content_filter',
    { settings: { smtp: { placement: 'proxy_filter' } } },
    'danger: The placement does not match Postfix',
  ],
  [
    'release goes to the proxy',
    'proxy_filter',
    { settings: { ...HOLDING, quarantine: { release: '127.0.0.1:10025' } } },
    NO_RELEASE,
  ],
];

/** Sound set-ups that look like faults. */
const SOUND = [
  [
    'an optional milter behind a rule that strips forgeries',
    'milter',
    { main: STRIP(), edit: swap(/=tempfail/, '=accept') },
  ],
  ['a stripping rule that the return listener skips', 'content_filter', { main: STRIP() }],
  ["the site's content filter behind the proxy", 'proxy_filter', { main: SCANNER }],
  ["the site's content filter behind ours", 'content_filter', { main: SCANNER }],
  ['a scanner with a way back of its own', 'milter', { main: NEIGHBOUR, edit: wayBack('127.0.0.1:10030') }],
  ['a rule on names that spares the proxy', 'front', { main: `${NAMED_CLIENTS}\nmynetworks = 127.0.0.0/8` }],
  ['a milter before a content filter', 'content_filter', { main: DKIM }],
  ['a milter behind the proxy', 'front', { main: DKIM }],
  [
    'postscreen',
    'milter',
    { edit: swap(/^smtp +inet.*/m, 'smtp inet n - n - 1 postscreen\nsmtpd pass - - n - - smtpd') },
  ],
  [
    'a socket in the chroot',
    'milter',
    {
      edit: inChroot('/bogogate/milter.sock'),
      settings: ({ queue }) => ({ milter: { listen: `${queue}/bogogate/milter.sock` } }),
    },
  ],
  ["Debian's mynetworks", 'milter', { main: 'mynetworks = 127.0.0.0/8 [::ffff:127.0.0.0]/104 [::1]/128' }],
];

describeWith(['postfix', 'root'], 'check', () => {
  const CLEAN = { code: 0, stdout: expect.stringContaining('No faults found'), stderr: '' };

  test.each(PLACEMENTS)('finds nothing in the snippet for %s', async (placement) => {
    expect(await (await site(placement, { settings: HOLDING })).check()).toMatchObject(CLEAN);
  });

  test("finds nothing in the example configuration, which is the milter snippet's", async () => {
    const { check } = await site('milter');
    expect(await check(configFile(parse(shipped('bogogate.toml'))))).toMatchObject(CLEAN);
  });

  test.each(SOUND)('finds nothing in %s', async (_, placement, changes) => {
    expect(await (await site(placement, changes)).check()).toMatchObject(CLEAN);
  });

  async function expectFound(check, title) {
    const report = await check();
    expect(new Set(titlesOf(report)), report.stdout + report.stderr).toEqual(new Set([title].flat()));
    expect(report.code).toBe(String(title).startsWith('danger') ? 1 : 0);
    return report;
  }

  test.each(MENDABLE)('finds that %s (%s), and its lines mend it', async (_, placement, changes, title) => {
    const { check, postfix } = await site(placement, changes);
    paste(await expectFound(check, title), postfix);
    expect(await check()).toMatchObject(CLEAN);
  });

  test.each(BY_HAND)('finds that %s (%s)', async (_, placement, changes, title) => {
    await expectFound((await site(placement, changes)).check, title);
  });

  test.each(PLACEMENTS)('gives the lines that take a stock Postfix to %s', async (placement) => {
    const { check, postfix } = await site(placement, { edit: () => STOCK });
    paste(await check(), postfix);
    expect(await check()).toMatchObject(CLEAN);
    expect(readFileSync(join(postfix.config, 'master.cf'), 'utf8').match(/^127.0.0.1:10026/gm)).toHaveLength(
      1,
    );
  });

  test("puts back the site's milter in a line that a running Postfix obeys", async () => {
    const { master, settings } = await movedSnippet('milter');
    const other = await recordingMilter({ decide: () => ({ action: 'tag', header: undefined }) });
    const main = `smtpd_milters = { inet:${other.address} connect_timeout = 10s }`;
    const postfix = await startPostfix({ master, main, options: null });
    const options = ['--postfix', postfix.config, '--config', configFile(settings), '--data', scratch()];
    await serve([], { config: settings });
    paste(await bogogate(['check', ...options]), postfix);
    await postfix.stop();
    await postfix.start();

    expect(await bogogate(['check', ...options, '--probe', 'bob@example.test'])).toMatchObject(CLEAN);
    expect(String(await postfix.delivered('bob'))).toContain('X-Bogosity: Unsure');
    expect(other.messages).toHaveLength(1);
  });

  test("does not offer to remove a scanner's listener that has the proxy's port", async () => {
    const { check } = await site('content_filter', { main: SCANNER, edit: wayBack('127.0.0.1:10025') });
    const { stdout } = await expectFound(check, 'danger: Postfix holds our port');
    expect(stdout).not.toContain('postconf');
  });

  test('asks for a listener first, and refers to no snippet that it has not offered', async () => {
    const { check } = await site('milter', { edit: () => STOCK });
    const report = await check(configFile({}));
    expect(titlesOf(report)).toEqual(['danger: bogogate has no listener']);
    expect(report.code).toBe(1);
  });

  test('says so when the folder holds no Postfix settings', async () => {
    const { code, stderr } = await bogogate(['check', '--postfix', scratch(), '--data', scratch()]);
    expect(code).not.toBe(0);
    expect(stderr).toMatch(/main\.cf.*--postfix/s);
  });

  test("reports a probe that finds the daemon down, or meets Postfix's refusal", async () => {
    const { master, settings } = await movedSnippet('milter');
    const postfix = await startPostfix({ master, options: null });
    const options = ['--postfix', postfix.config, '--config', configFile(settings), '--data', scratch()];
    const probe = () => bogogate(['check', ...options, '--probe', 'nobody@example.test']);
    await expectFound(probe, 'danger: bogogate is not running');
    await serve([], { config: settings });
    expect((await expectFound(probe, 'danger: The probe failed')).stdout).toContain('User unknown');
  });
});
