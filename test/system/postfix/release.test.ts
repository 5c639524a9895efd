// Released mail against tagged mail, through a real Postfix with the shipped snippets.
import { execFileSync } from 'node:child_process';
import { cpSync, readdirSync, readFileSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { readMessage } from '../../../src/message/reader.ts';
import { sentFields } from '../../../src/tokens/fields.ts';
import { bogogate, configFile, serve } from '../../support/bogogate.ts';
import { clear, trainedData } from '../../support/mail.ts';
import { describeWith } from '../../support/needs.ts';
import { STRANGER, startPostfix } from '../../support/postfix.ts';
import { EXTENSIONS, startRecorder, XFORWARD } from '../../support/recorder.ts';
import { freePort, scratch } from '../../support/scratch.ts';
import { dial, sendMail } from '../../support/smtp-client.ts';
import { startNameServer } from '../../support/smtp-name-server.ts';
import { startScanningMilter } from './scanning-milter.ts';
import { movedSnippet, PLACEMENTS, withOldRelease } from './snippets.ts';

const [ALICE, BOB] = ['alice@example.test', 'bob@example.test'];
const USERS = ['alice', 'bob', 'carol', 'postmaster', 'outside'];
const SCAN_TRANSPORT = 'scan unix - - n - - smtp -o smtp_send_xforward_command=yes';
/** Here Postfix judges the client, and the whole message, only after we have held it or let it by. */
const JUDGED_AGAIN = ['milter', 'front'];

let trained = null;
let serial = 0;

function table(...lines) {
  const folder = scratch();
  execFileSync('chmod', ['755', folder]);
  writeFileSync(join(folder, 'table'), `${lines.join('\n')}\n`);
  return `regexp:${join(folder, 'table')}`;
}

/** A site that holds Spam. `configure` is given the scanner's transport and the snippet's settings. */
async function startSite(placement, configure = () => ({})) {
  const scanner = await startRecorder({ extensions: [...EXTENSIONS, XFORWARD] });
  const wired = await movedSnippet(placement);
  const scan = `scan:[127.0.0.1]:${scanner.port}`;
  const { main = '', edit = (master) => master, settings = {} } = configure(scan, wired.settings);
  const postfix = await startPostfix({
    master: `${SCAN_TRANSPORT}\n${edit(wired.master)}`,
    main: `notify_classes =\n${main}`,
    options: null,
  });
  const dns_servers = [
    await startNameServer({ 'PTR 2.0.0.127.in-addr.arpa': ['out.far.test'], 'A out.far.test': [STRANGER] }),
  ];
  const config = {
    ...wired.settings,
    ...settings,
    milter: { ...wired.settings.milter, ...settings.milter },
    smtp: { ...wired.settings.smtp, dns_servers },
    actions: { spam: 'quarantine', unsure: 'quarantine' },
  };
  const data = scratch();
  cpSync(trained, data, { recursive: true });
  const daemon = await serve([], { data, config });
  onTestFinished(() => Promise.all([daemon.stop(), postfix.stop()]));

  const command = (...words) => bogogate([...words, '--data', data, '--config', configFile(config)]);
  const filesIn = (folder) =>
    readdirSync(folder, { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile())
      .map((entry) => join(entry.parentPath, entry.name));
  const onHold = () => filesIn(join(postfix.queue, 'hold'));
  const settled = () =>
    vi.waitUntil(() => [1, 2].every(() => postfix.queued() === onHold().length), {
      timeout: 60_000,
      interval: 20,
    });

  const site = {
    postfix,
    scanner,
    command,
    address: wired.address,
    heldFiles: (folder = 'new') => filesIn(join(data, 'quarantine', folder)),
    release: () => command('quarantine', 'release', /R(\w+)/.exec(site.heldFiles()[0].split('/').at(-1))[1]),

    /** Sends a new message of that label, and gives the mark in its body. */
    async send(label, { header = '', body = '', ...envelope } = {}) {
      const mark = `mark-${++serial}-`;
      const message = `${header && `${header}\r\n`}${clear(label, 1000 + serial)}${body} ${mark}\r\n`;
      await sendMail(wired.address, message, {
        from: 'a@far.test',
        to: ALICE,
        localAddress: STRANGER,
        ...envelope,
      });
      await settled();
      return mark;
    },

    /** A word for each place that a copy of the message has reached. */
    async placesOf(mark) {
      await settled();
      const places = {
        ...Object.fromEntries(USERS.map((user) => [user, postfix.mailbox(user)])),
        hold: onHold().map((file) => readFileSync(file)),
        scanner: scanner.messages.map((message) => message.data),
      };
      return Object.entries(places).flatMap(([place, copies]) =>
        copies.filter((copy) => copy.includes(mark)).map(() => place),
      );
    },

    /** Ham is tagged; Spam is held and released, unless Postfix stops it first. */
    async expectBothIn(places, options) {
      expect(await site.placesOf(await site.send('ham', options)), 'tagged').toEqual(places);
      const mark = await site.send('spam', options);
      if (site.heldFiles().length > 0) {
        expect(await site.placesOf(mark), 'held').toEqual([]);
        const { code, stderr } = await site.release();
        if (places.length > 0) expect(code, stderr).toBe(0);
        if (code === 0) expect(site.heldFiles()).toEqual([]);
      } else expect(places, 'not held').not.toContain('alice');
      expect(await site.placesOf(mark), 'released').toEqual(places);
      expect(postfix.outside()).toEqual([]);
    },

    /** Pastes the lines that `check` offers, and gives its report. */
    async mend() {
      const report = await command('check', '--postfix', postfix.config);
      execFileSync('sh', ['-ec', report.stdout.match(/^ +postconf .*/gm)?.join('\n') ?? '']);
      await site.restart();
      expect((await command('check', '--postfix', postfix.config)).stdout).toContain('No faults found');
      return report;
    },

    async restart() {
      for (const name of ['main.cf', 'master.cf']) utimesSync(join(postfix.config, name), 1, 1);
      await postfix.stop();
      await postfix.start();
    },
  };
  return site;
}

const onFirstService = (option) => (master) => master.replace(/^127.* smtpd\n/m, `$&  -o ${option}\n`);

describeWith(['postfix', 'root'], 'released mail', () => {
  beforeAll(async () => {
    trained = await trainedData();
  });

  describe.each(PLACEMENTS)('%s', (placement) => {
    test("meets main.cf's content filter, under its real client", async () => {
      const site = await startSite(placement, (scan) => ({ main: `content_filter = ${scan}` }));
      await site.expectBothIn(['scanner']);
      const forwarded = site.scanner.commands.filter((line) => line.startsWith('XFORWARD')).join(' ');
      for (const attribute of [`ADDR=${STRANGER}`, 'HELO=client.example.org', 'SOURCE=REMOTE']) {
        expect(forwarded.split(attribute), forwarded).toHaveLength(3);
      }
      expect(site.scanner.messages[1].data.toString()).toContain('X-Bogosity: Ham');
    });

    test.each([
      ['after', 'no_address_mappings', 'no_header_body_checks'],
      ['before', '', 'no_header_body_checks,no_address_mappings'],
    ])('passes a scanner once, and is mapped once %s it', async (_, inMain, onReturn) => {
      // A listener of Postfix's own stands for the scanner and its way back.
      const back = `127.0.0.1:${await freePort()}`;
      const site = await startSite(placement, () => ({
        main: [
          `content_filter = scan:${back}`,
          `receive_override_options = ${inMain}`,
          `header_checks = ${table('/^Subject:/ PREPEND X-Checked: yes')}`,
          'virtual_alias_maps = inline:{ { carol@example.test = carol@example.test, alice@example.test } }',
          'always_bcc = postmaster@example.test',
        ].join('\n'),
        // Under another name, lest the scanner's transport take it for a loop.
        edit: (master) =>
          `${master}${back} inet n - n - - smtpd -o content_filter= -o myhostname=scanner.test -o receive_override_options=${onReturn}`,
      }));
      await site.expectBothIn(['alice', 'carol', 'postmaster'], { to: 'carol@example.test' });
      for (const copy of site.postfix.mailbox('alice').map(String)) {
        expect(copy.match(/by scanner\.test/g)).toHaveLength(1);
        // With the milter, header checks see held mail on arrival and on release.
        if (placement !== 'milter') expect(copy.match(/^X-Checked/gm)).toHaveLength(1);
      }
      expect((await site.command('check', '--postfix', site.postfix.config)).stdout).toContain('No faults');
    });

    test('meets the checks of header and body, and each address mapping once', async () => {
      const site = await startSite(placement, (scan) => ({
        main: [
          `header_checks = ${table('/^X-Rule: hold/ HOLD', `/^X-Rule: filter/ FILTER ${scan}`, `/^X-Rule: redirect/ REDIRECT ${BOB}`, '/^X-Rule: discard/ DISCARD', '/^X-Rule: reject/ REJECT')}`,
          `mime_header_checks = ${table('/name=.*\\.exe/ HOLD')}`,
          `body_checks = ${table('/^suspect/ HOLD')}`,
          'virtual_alias_maps = inline:{ { carol@example.test = carol@example.test, alice@example.test } }',
          'sender_bcc_maps = inline:{ watched@far.test=postmaster@example.test }',
        ].join('\n'),
      }));
      await site.expectBothIn(['alice', 'carol', 'postmaster'], {
        from: 'watched@far.test',
        to: 'carol@example.test',
      });
      await site.expectBothIn(['hold'], { header: 'X-Rule: hold' });
      await site.expectBothIn(['hold'], { header: 'Content-Type: text/plain; name=a.exe' });
      await site.expectBothIn(['hold'], { body: 'suspect' });
      await site.expectBothIn(['scanner'], { header: 'X-Rule: filter' });
      await site.expectBothIn(['bob'], { header: 'X-Rule: redirect' });
      await site.expectBothIn([], { header: 'X-Rule: discard' });
      await site.expectBothIn([], { header: 'X-Rule: reject' });
    });

    test('stays held for the one of two recipients that Postfix refuses, and reaches each once', async () => {
      const users = (...names) => names.map((name) => `/^${name}@/ ${name}/`).join('\n');
      const mailboxes = table(users('alice', 'bob'));
      const site = await startSite(placement, () => ({ main: `virtual_mailbox_maps = ${mailboxes}` }));
      const haveUsers = (...names) => {
        writeFileSync(mailboxes.slice('regexp:'.length), users(...names));
        return site.restart();
      };
      const mark = await site.send('spam', { to: [ALICE, BOB] });
      await haveUsers('alice');
      const first = await site.release();
      expect(first.code).not.toBe(0);
      expect(first.stderr).toMatch(/still held for bob@example.test: 550 .*User unknown/);
      expect(await site.placesOf(mark)).toEqual(['alice']);
      await haveUsers('alice', 'bob');
      expect(await site.release()).toMatchObject({ code: 0 });
      expect(await site.placesOf(mark)).toEqual(['alice', 'bob']);
      expect(site.heldFiles()).toEqual([]);
    });
  });

  describe.each(JUDGED_AGAIN)('%s', (placement) => {
    test('meets the actions of access tables, which spare local clients', async () => {
      const site = await startSite(placement, (scan) => ({
        main: [
          `smtpd_helo_restrictions = permit_inet_interfaces, check_helo_access ${table('/^shady/ HOLD')}`,
          `smtpd_recipient_restrictions = permit_mynetworks, check_recipient_access ${table(`/^bob@/ FILTER ${scan}`)}`,
          `smtpd_data_restrictions = check_client_access ${table('/^127\\.0\\.0\\.3$/ HOLD')}`,
        ].join('\n'),
      }));
      await site.expectBothIn(['scanner'], { to: BOB });
      await site.expectBothIn(['hold'], { helo: 'shady.far.test' });
      await site.expectBothIn(['hold'], { localAddress: '127.0.0.3' });
    });

    test("meets main.cf's milters under its real client, and is not held again", async () => {
      const milter = await startScanningMilter();
      const site = await startSite(placement, (_, settings) => ({
        main: `smtpd_milters = ${settings.milter ? `inet:${settings.milter.listen}, ` : ''}${milter.endpoint}`,
        edit: (master) => master.replace(/^.*-o \{ smtpd_milters.*\n/m, ''),
      }));
      await site.expectBothIn(['alice']);
      expect(milter.messages.map(({ client }) => client)).toEqual([STRANGER, STRANGER]);
    });

    test("meets a scanner that is named on port 25's service alone, by the lines of check", async () => {
      const site = await startSite(placement, (scan) => ({ edit: onFirstService(`content_filter=${scan}`) }));
      expect(await site.mend()).toMatchObject({ code: 1, stdout: expect.stringContaining('content_filter') });
      await site.expectBothIn(['scanner']);
    });

    test('goes through the listener of 1.0, which check finds and mends', async () => {
      const site = await startSite(placement, (scan) => ({
        main: `content_filter = ${scan}\nheader_checks = ${table('/^X-Rule: hold/ HOLD')}`,
        edit: (master) => withOldRelease(master, placement),
      }));
      const mark = await site.send('spam');
      expect(await site.release()).toMatchObject({ code: 0 });
      expect(await site.placesOf(mark)).toEqual(['alice']);
      expect(await site.mend()).toMatchObject({
        code: 1,
        stdout: expect.stringContaining('danger: Released mail skips'),
      });
      await site.expectBothIn(['scanner']);
      await site.expectBothIn(['hold'], { header: 'X-Rule: hold' });
    });

    test('that 1.0 held, without the name of its client, gets it by a look-up', async () => {
      const site = await startSite(placement);
      const mark = await site.send('spam');
      const [file] = site.heldFiles('envelopes');
      const record = JSON.parse(readFileSync(file, 'utf8'));
      const { from, to, client, helo, parameters } = record.envelope;
      writeFileSync(file, JSON.stringify({ ...record, envelope: { from, to, client, helo, parameters } }));
      expect(await site.release()).toMatchObject({ code: 0 });
      expect(String(await site.postfix.delivered('alice', mark))).toContain(
        `from client.example.org (out.far.test [${STRANGER}])`,
      );
    });
  });

  test('meets a milter that port 25 lists after ours, by the lines of check', async () => {
    const milter = await startScanningMilter();
    const site = await startSite('milter', () => ({
      edit: (master) => master.replace('tempfail }', `$&, ${milter.endpoint}`),
    }));
    expect(await site.mend()).toMatchObject({ code: 1 });
    await site.expectBothIn(['alice']);
    expect(milter.messages.map(({ client }) => client)).toEqual([STRANGER, STRANGER]);
  });

  test('from a client that gave no HELO passes the rules on HELO', async () => {
    const site = await startSite('milter', () => ({
      main: `smtpd_helo_restrictions = check_helo_access ${table('!/^\\[127\\.0\\.0\\.2\\]$/ REJECT')}`,
    }));
    const client = await dial(site.address, { localAddress: STRANGER });
    await client.read();
    expect(await client.mail(`${clear('spam', 996)}nameless\r\n`)).toMatch(/^250/);
    client.close();
    expect(await site.release()).toMatchObject({ code: 0 });
    expect(await site.placesOf('nameless')).toEqual(['bob']);
  });

  test('from a user who logged in may still be relayed', async () => {
    const site = await startSite('milter', () => ({
      main: 'smtpd_sasl_auth_enable = yes',
      // XCLIENT stands in for the login.
      edit: onFirstService(`smtpd_authorized_xclient_hosts=${STRANGER}`),
      settings: { milter: { filter_authenticated: true } },
    }));
    const client = await dial(site.address, { localAddress: STRANGER });
    await client.play('S: 220\nC: XCLIENT LOGIN=bob\nS: 220\nC: EHLO laptop.test\nS: 250');
    expect(await client.mail(`${clear('spam', 999)}outgoing\r\n`, { to: 'friend@far.test' })).toMatch(/^250/);
    client.close();
    expect(await site.release()).toMatchObject({ code: 0 });
    expect(await site.placesOf('outgoing')).toEqual(['outside']);
  });

  test('from a client that talked out of turn meets reject_unauth_pipelining', async () => {
    const site = await startSite('front', () => ({
      main: 'smtpd_data_restrictions = reject_unauth_pipelining',
    }));
    const client = await dial(site.address, { localAddress: STRANGER });
    client.write(`EHLO a.test\r\nMAIL FROM:<>\r\nRCPT TO:<${ALICE}>\r\nDATA\r\n${clear('spam', 998)}.\r\n`);
    await client.play('S: 220\nS: 250\nS: 250\nS: 250\nS: 354\nS: 250\nC: QUIT\nS: 221');
    expect((await site.release()).stderr).toMatch(
      /still held for alice.*Improper use of SMTP command pipelining/,
    );
  });

  test('that the milter held names its real client, and trains as it was scored', async () => {
    const site = await startSite('milter', () => ({
      edit: onFirstService(`smtpd_authorized_xclient_hosts=${STRANGER}`),
    }));
    const message = `Received: from elsewhere by relay.far.test\r\n${clear('spam', 997)}`;
    const client = await dial(site.address, { localAddress: STRANGER });
    await client.play('S: 220\nC: XCLIENT NAME=out.far.test ADDR=198.51.100.7\nS: 220');
    await client.play('C: EHLO evil (localhost [127.0.0.1]) by é;\nS: 250');
    expect(await client.mail(message, { to: [ALICE, BOB] })).toMatch(/^250/);
    client.close();

    const held = readFileSync(site.heldFiles()[0]);
    const [, received, rest] = /^X-Bogosity: Spam.*\r\n(Received: .*\r\n(?:\t.*\r\n)+)([\s\S]*)/.exec(
      held.toString(),
    );
    expect(received).toMatch(
      /^Received: from evil\?\S+ \(out\.far\.test \[198\.51\.100\.7\]\)\r\n\tby mx\.example\.test \(bogogate\) with SMTP;\r\n\t\w{3}, \d\d \w{3} \d{4} [\d:]{8} \+0000\r\n$/,
    );
    expect(rest).toBe(message);

    expect(await site.release()).toMatchObject({ code: 0 });
    const delivered = await site.postfix.delivered('bob');
    expect(delivered.toString()).toContain(received.replaceAll('\r', ''));
    const asRead = (bytes) => {
      const { fingerprint, example } = readMessage(bytes);
      return { fingerprint, fields: sentFields(example.fields) };
    };
    for (const copy of [held, delivered]) expect(asRead(copy)).toEqual(asRead(Buffer.from(message)));
  });
});
