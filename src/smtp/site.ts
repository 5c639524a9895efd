// The proxy's settings, made ready for use. A connection keeps the site that it began with, so a
// reload never changes the rules in mid-session. A wrong setting is a `UserError`.
import { createPrivateKey, X509Certificate } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { createSecureContext } from 'node:tls';
import { SMTPServer } from 'smtp-server';
import { pathInConfig } from '../config/load.ts';
import type { Config } from '../config/schema.ts';
import { orExplain, UserError } from '../errors.ts';
import type { Address } from '../net/address.ts';
import { memberOf } from '../net/ip.ts';
import { type NameLookup, nameLookup } from './reverse-name.ts';

type Settings = Config['smtp'];

export interface Site extends Settings {
  upstream: Address;
  hostname: string;
  maxMessageBytes: number;
  /** Postfix has queued the mail already, so a 5xx would make a bounce. */
  isAfterQueue: boolean;
  tls: { cert: Buffer; key: Buffer } | undefined;
  /** Holds smtp-server's settings. It never listens: the proxy accepts connections itself. */
  library: SMTPServer;
  isPeer(address: string): boolean;
  lookUpNames: NameLookup;
}

function loadTls(config: Config): Site['tls'] {
  const { tls_certificate, tls_key } = config.smtp;
  const certFile = tls_certificate && pathInConfig(config, tls_certificate);
  const keyFile = tls_key && pathInConfig(config, tls_key);
  if (certFile === undefined) {
    if (keyFile === undefined) return undefined;
    throw new UserError('smtp.tls_key is set without smtp.tls_certificate: set both, or neither');
  }
  const certName = `${certFile} (smtp.tls_certificate)`;
  const keyName = keyFile ? `${keyFile} (smtp.tls_key)` : `${certFile} (smtp.tls_key is not set)`;
  const cert = orExplain(`cannot read ${certName}`, () => readFileSync(certFile));
  const key = keyFile ? orExplain(`cannot read ${keyName}`, () => readFileSync(keyFile)) : cert;
  orExplain(`${certName} must hold a certificate in PEM form`, () => createSecureContext({ cert }));
  const privateKey = orExplain(`${keyName} must hold a private key in PEM form, without a passphrase`, () =>
    createPrivateKey(key),
  );
  if (!new X509Certificate(cert).checkPrivateKey(privateKey)) {
    throw new UserError(`the key in ${keyName} does not belong to the first certificate in ${certName}`);
  }
  return { cert, key };
}

/** The configuration must have passed `checkServable`, which asks for a next hop. */
export function siteOf(config: Config): Site {
  const { smtp } = config;
  const tls = loadTls(config);
  const name = smtp.hostname ?? hostname();
  const library = new SMTPServer({
    ...tls,
    name,
    logger: false,
    // Without a certificate of ours it would use one whose key is published.
    disabledCommands: tls ? [] : ['STARTTLS'],
    minVersion: 'TLSv1.2',
    hideENHANCEDSTATUSCODES: false,
    socketTimeout: smtp.idle_seconds * 1000,
    maxCommandLength: smtp.max_line_length,
  });
  return {
    ...smtp,
    upstream: smtp.upstream as Address,
    hostname: name,
    maxMessageBytes: smtp.max_message_mb * 2 ** 20,
    isAfterQueue: smtp.placement === 'content_filter',
    tls,
    library,
    isPeer: memberOf(smtp.peers),
    lookUpNames: nameLookup(smtp.dns_servers),
  };
}
