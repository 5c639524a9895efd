// Logs in to an IMAP account. The password goes only over verified TLS, or over loopback, and into no log
// or message. A failure is an `AccountError`, which says what to mend.
import { readFileSync } from 'node:fs';
import { ImapFlow, type ImapFlowError, type ImapFlowOptions } from 'imapflow';
import { codeOf, reasonOf, UserError } from '../../../errors.ts';
import { problemOf } from '../../../mailbox/problem.ts';
import { isLoopback } from '../../../net/ip.ts';
import { MINUTE, SECOND } from '../../../time.ts';
import type { Problem } from '../problems.ts';
import type { Account } from './account.ts';

class AccountError extends Error {
  readonly mend: string;

  constructor(reason: string, mend: string) {
    super(reason);
    this.mend = mend;
  }
}

function readSetting(setting: string, file: string): string {
  try {
    return new TextDecoder().decode(readFileSync(file));
  } catch (error) {
    const reason = codeOf(error) === 'ENOENT' ? 'no such file' : problemOf(error);
    throw new AccountError(
      `cannot read ${file}: ${reason}`,
      `check imap.${setting}, and that bogogate may read it`,
    );
  }
}

function optionsFor({ host, port, tls, ca_file, user, login, password_file }: Account): ImapFlowOptions {
  if (tls === 'none' && !isLoopback(host)) {
    throw new AccountError(
      'the password would cross the network in the clear',
      'set imap.tls to "implicit" or "starttls"',
    );
  }
  const [pass] = readSetting('password_file', password_file).split(/\r?\n/);
  if (!pass || pass.includes('\0')) {
    throw new AccountError(`${password_file} holds no password`, 'write it on the first line, as UTF-8');
  }
  return {
    host,
    port,
    secure: tls === 'implicit',
    // When true it is required, so a server that does not offer it gets no password.
    doSTARTTLS: tls === 'starttls',
    tls: { rejectUnauthorized: true, ca: ca_file && readSetting('ca_file', ca_file) },
    auth: { user: login ?? user, pass },
    logger: false,
    disableAutoIdle: true,
    connectionTimeout: 15 * SECOND,
    greetingTimeout: 15 * SECOND,
    socketTimeout: 5 * MINUTE,
  };
}

export function isRefusedLogin(error: unknown): boolean {
  return (error as ImapFlowError).authenticationFailed === true;
}

export function accountProblem(name: string, error: unknown): Problem {
  if (error instanceof AccountError) return { name, reason: error.message, mend: error.mend };
  if (error instanceof UserError)
    return { name, reason: error.message, mend: 'learning goes on once that is mended' };
  // Not in the server's own words, which may repeat what it was sent.
  if (isRefusedLogin(error))
    return { name, reason: 'the login was refused', mend: 'check imap.user and imap.password_file' };
  const reason = reasonOf(error).trim();
  if (/certificate/i.test(reason)) {
    return { name, reason, mend: 'give imap.host as the certificate has it, and its issuer in imap.ca_file' };
  }
  return { name, reason, mend: 'check that the server runs, and imap.host, imap.port and imap.tls' };
}

/** The client is not yet connected. Its `error` events are ignored, since the calls that fail reject too. */
export function clientFor(account: Account): ImapFlow {
  return new ImapFlow(optionsFor(account)).on('error', () => {});
}
