// A private, real Postfix: its own configuration and queue, on loopback, with no DNS and no way out.
// Suites that use it need ['postfix', 'root'].
//
// It takes mail for USERS at DOMAIN, and refuses other users at RCPT. 127.0.0.1 may relay, and the rest of
// 127/8 may not, so a client that binds to STRANGER plays the Internet. Mail for other domains, which is
// where bounces and relayed mail go, lands in the Maildir that `outside()` reads.
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { afterAll, vi } from 'vitest';
import { freePort, scratch } from './scratch.ts';

export const DOMAIN = 'example.test';
const USERS = ['alice', 'bob', 'carol', 'postmaster'];
export const STRANGER = '127.0.0.2';

const run = promisify(execFile);
const WAIT = { timeout: 60_000, interval: 20 };
const NOBODY = 65534;
const QUEUES = ['incoming', 'active', 'deferred', 'hold', 'maildrop'];
const WORK_FOLDERS = ['bounce', 'corrupt', 'defer', 'flush', 'private', 'public', 'saved', 'trace'];

const running = new Set();
afterAll(() => Promise.all([...running].map((postfix) => postfix.stop())));

const baseSettings = (folder) => `
compatibility_level = 3.6
queue_directory = ${folder}/queue
data_directory = ${folder}/data
maillog_file = ${folder}/log
maillog_file_prefixes = ${folder}
myhostname = mx.${DOMAIN}
mydestination =
alias_maps =
alias_database =
inet_interfaces = 127.0.0.1
inet_protocols = ipv4
mynetworks = 127.0.0.1/32
smtpd_peername_lookup = no
smtp_dns_support_level = disabled
smtp_host_lookup = native
virtual_mailbox_domains = ${DOMAIN}
virtual_mailbox_base = ${folder}/mail
virtual_mailbox_maps = inline:{ ${USERS.map((user) => `${user}@${DOMAIN}=${user}/`).join(', ')} }
virtual_uid_maps = static:${NOBODY}
virtual_gid_maps = static:${NOBODY}
default_transport = outside
relay_transport = outside
local_transport = outside
in_flow_delay = 0
smtpd_error_sleep_time = 0
smtpd_client_connection_count_limit = 0
`;

const BASE_SERVICES = `
pickup   unix       n - n 60  1 pickup
cleanup  unix       n - n -   0 cleanup
qmgr     unix       n - n 300 1 qmgr
tlsmgr   unix       - - n -   1 tlsmgr
rewrite  unix       - - n -   - trivial-rewrite
bounce   unix       - - n -   0 bounce
defer    unix       - - n -   0 bounce
trace    unix       - - n -   0 bounce
flush    unix       n - n -   0 flush
proxymap unix       - - n -   - proxymap
showq    unix       n - n -   - showq
error    unix       - - n -   - error
retry    unix       - - n -   - error
discard  unix       - - n -   - discard
virtual  unix       - n n -   - virtual
anvil    unix       - - n -   1 anvil
scache   unix       - - n -   1 scache
postlog  unix-dgram n - n -   1 postlogd
outside  unix       - n n -   - virtual -o virtual_mailbox_maps=static:outside/
`;

/** The last value of a name counts, and Postfix would warn of the others. */
function mergeSettings(text) {
  const lines = text.split('\n').filter((line) => /^\w/.test(line));
  return `${[...new Map(lines.map((line) => [line.split(/[ =]/)[0], line])).values()].join('\n')}\n`;
}

function readMaildir(maildir) {
  const folder = join(maildir, 'new');
  return existsSync(folder) ? readdirSync(folder).map((name) => readFileSync(join(folder, name))) : [];
}

/**
 * Writes the configuration, and starts nothing. `main` and `master` are extra lines for those files, one
 * setting a line. An smtpd listens on `port`, with each `name=value` of `options`; `options: null` leaves
 * it out, for a `master` that brings its own.
 */
export async function configurePostfix({ main = '', master = '', options = [], port } = {}) {
  const folder = scratch();
  const config = join(folder, 'etc');
  const queue = join(folder, 'queue');
  port ??= await freePort();

  // Postfix's daemons drop root, and must still get through.
  chmodSync(folder, 0o755);
  const owned = [join(folder, 'data'), ...[...QUEUES, ...WORK_FOLDERS].map((name) => join(queue, name))];
  for (const path of [config, join(queue, 'pid'), join(folder, 'mail'), ...owned]) {
    mkdirSync(path, { recursive: true });
  }
  chmodSync(join(folder, 'mail'), 0o777);
  await run('chown', ['postfix', ...owned]);

  const overrides = options?.map((option) => ` -o { ${option} }`).join('');
  const smtpd = options ? `127.0.0.1:${port} inet n - n - - smtpd${overrides}` : '';
  writeFileSync(join(config, 'main.cf'), mergeSettings(baseSettings(folder) + main));
  writeFileSync(join(config, 'master.cf'), `${smtpd}${BASE_SERVICES}${master}\n`);
  writeFileSync(join(folder, 'log'), '');
  // Postfix waits for a main.cf that was written in the last second or two to settle.
  await run('touch', ['-d', '1 minute ago', join(config, 'main.cf'), join(config, 'master.cf')]);
  return { folder, config, queue, port, address: `127.0.0.1:${port}` };
}

/** Starts a Postfix with the options of `configurePostfix`. It is stopped when the test file ends. */
export async function startPostfix(options) {
  const place = await configurePostfix(options);
  const daemons = (await run('postconf', ['-c', place.config, '-h', 'daemon_directory'])).stdout.trim();
  let master = null;
  let ended = null;

  const postfix = {
    ...place,
    log: () => readFileSync(join(place.folder, 'log'), 'utf8'),
    /** The first match in the log, once it is there. */
    logged: (pattern) => vi.waitUntil(() => postfix.log().match(pattern), WAIT),
    /** What a user has now, as Buffers with LF line ends, in no order. */
    mailbox: (user) => readMaildir(join(place.folder, 'mail', user)),
    /** A user's message that holds `text`, once it is there. */
    delivered: (user, text = '') =>
      vi.waitUntil(() => postfix.mailbox(user).find((message) => message.includes(text)), WAIT),
    /** What would have left the machine. Call `drained` first. */
    outside: () => postfix.mailbox('outside'),
    bounces: () => postfix.outside().filter((message) => message.toString().startsWith('Return-Path: <>')),
    /** How many messages are in the queue. */
    queued: () =>
      QUEUES.flatMap((name) => readdirSync(join(place.queue, name), { recursive: true })).filter(
        (path) => !/^(\w\/)*\w$/.test(path),
      ).length,
    /** Resolves once the queue is empty. Two looks, since a file can slip between folders during one. */
    drained: () => vi.waitUntil(() => postfix.queued() + postfix.queued() === 0, WAIT),
    /** Tries deferred mail again. */
    flush: () => run('postqueue', ['-c', place.config, '-f']),

    async start() {
      const before = postfix.log().length;
      master = spawn(join(daemons, 'master'), ['-c', place.config], { stdio: 'ignore' });
      ended = once(master, 'exit');
      running.add(postfix);
      await vi.waitUntil(() => {
        if (master.exitCode !== null)
          throw new Error(`Postfix did not start (with no log, its port was taken):\n${postfix.log()}`);
        return postfix.log().includes('daemon started', before);
      }, WAIT);
    },
    /** The master passes the signal on to its own process group. */
    async stop() {
      running.delete(postfix);
      master.kill('SIGTERM');
      await ended;
    },
  };
  await postfix.start();
  return postfix;
}
