// Turns the [cluster] settings into connection options for each NATS server. A fault is a `UserError`, which never
// quotes the URL or a file, since they hold credentials.
import { readFileSync } from 'node:fs';
import { createSecureContext } from 'node:tls';
import { credsAuthenticator, type NodeConnectionOptions } from '@nats-io/transport-node';
import { pathInConfig } from '../config/load.ts';
import type { Config } from '../config/schema.ts';
import { orExplain, UserError } from '../errors.ts';

export interface Server {
  /** `host:port`, without credentials, so it may be logged. */
  address: string;
  options: NodeConnectionOptions;
}

type FileSetting = 'password_file' | 'credentials_file' | 'tls_ca' | 'tls_cert' | 'tls_key';

const DEFAULT_PORT = 4222;

function fileOf(config: Config, setting: FileSetting): string | undefined {
  const path = config.cluster[setting];
  const file = path && pathInConfig(config, path);
  return file && orExplain(`cannot read cluster.${setting}`, () => readFileSync(file, 'utf8').trim());
}

function parseUrls(text: string): { url: URL; user: string; pass: string }[] {
  try {
    return (text.match(/[^\s,]+/g) ?? []).map((item) => {
      // Where there are credentials, a piece without a scheme may be the rest of a password.
      const url = new URL(item.includes('://') || text.includes('@') ? item : `nats://${item}`);
      const isPlain = url.hostname && url.pathname.length <= 1 && !url.search && !url.hash;
      if (!isPlain || !['nats:', 'tls:'].includes(url.protocol)) throw new TypeError('not a NATS URL');
      return { url, user: decodeURIComponent(url.username), pass: decodeURIComponent(url.password) };
    });
  } catch {
    return [];
  }
}

function tlsOf(config: Config): { ca?: string; cert?: string; key?: string } | undefined {
  const [ca, cert, key] = (['tls_ca', 'tls_cert', 'tls_key'] as const).map((name) => fileOf(config, name));
  if (ca === undefined && cert === undefined && key === undefined) return undefined;
  if (ca?.includes('-----BEGIN ') === false) throw new UserError('cluster.tls_ca is not a PEM file');
  if (!cert !== !key) throw new UserError('cluster.tls_cert and cluster.tls_key go together; set both');
  orExplain('cluster.tls_cert and cluster.tls_key are not a PEM pair', () =>
    createSecureContext({ cert, key }),
  );
  return { ca, cert, key };
}

function loginOf(config: Config): NodeConnectionOptions {
  const { user } = config.cluster;
  const secret = fileOf(config, 'password_file');
  const credentials = fileOf(config, 'credentials_file');
  if (credentials === undefined) return user ? { user, pass: secret } : { token: secret };
  // The library wants every line to end in LF alone.
  const authenticator = credsAuthenticator(Buffer.from(`${credentials.replaceAll('\r', '')}\n`));
  try {
    authenticator('');
  } catch {
    throw new UserError('cluster.credentials_file is not a NATS .creds file, with a JWT and a seed');
  }
  return { authenticator };
}

/** Reads the files that the settings name, so a reload takes up a renewed certificate. */
export function serversOf(config: Config): Server[] {
  const urls = parseUrls(config.cluster.url ?? '');
  if (urls.length === 0) {
    throw new UserError(
      'cluster.url (--cluster) must be nats://HOST:PORT or tls://HOST:PORT, with commas between several; a password goes in cluster.password_file',
    );
  }
  const tls = tlsOf(config);
  const configured = loginOf(config);
  return urls.map(({ url, user, pass }) => {
    const address = `${url.hostname}:${url.port || DEFAULT_PORT}`;
    // As in NATS's own tools, a name alone in a URL is a token.
    const login = pass ? { user, pass } : user ? { token: user } : configured;
    // Without `host`, Node checks the certificate of a server that is named by its address against `localhost`.
    const secure = { ...tls, host: url.hostname.replace(/^\[|\]$/g, '') };
    const needsTls = tls !== undefined || url.protocol === 'tls:';
    return { address, options: { servers: address, ...login, ...(needsTls && { tls: secure }) } };
  });
}
