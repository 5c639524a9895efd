// The secret that opens the page, and the page's address. Both lie in the data folder, so that whoever may
// read the mail there can make the link, and nobody else.
import { randomBytes } from 'node:crypto';
import { readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Config } from '../config/schema.ts';
import { codeOf, reasonOf, UserError } from '../errors.ts';
import { formatAddress } from '../net/address.ts';
import { keepOwner, PRIVATE_FILE } from '../store/private-files.ts';

const SECRET_FILE = 'web-secret';
const ADDRESS_FILE = 'web-address';
const SHORTEST_SECRET = 20;
const EVERYWHERE: Record<string, string> = { '0.0.0.0': '127.0.0.1', '::': '::1' };

function readLine(data: string, name: string): string | undefined {
  const file = join(data, name);
  try {
    return readFileSync(file, 'utf8').trim() || undefined;
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return undefined;
    const mend = codeOf(error) === 'EACCES' ? '; run this as its owner or under sudo' : '';
    throw new UserError(`cannot read ${file}: ${reasonOf(error)}${mend}`);
  }
}

function writeLine(data: string, name: string, line: string): void {
  const draft = join(data, `${name}.${process.pid}`);
  writeFileSync(draft, `${line}\n`, { mode: PRIVATE_FILE });
  keepOwner(draft);
  renameSync(draft, join(data, name));
}

/** Every earlier link and token stops working. */
export function renewSecret(data: string): string {
  const secret = randomBytes(24).toString('base64url');
  writeLine(data, SECRET_FILE, secret);
  return secret;
}

/** Makes a secret if there is none. */
export function secretIn(data: string): string {
  const secret = readLine(data, SECRET_FILE) ?? renewSecret(data);
  if (secret.length >= SHORTEST_SECRET && /^[\w.~+/=-]+$/.test(secret)) return secret;
  throw new UserError(
    `${join(data, SECRET_FILE)} must hold one word of ${SHORTEST_SECRET} or more letters and digits; \`bogogate link --renew\` makes one`,
  );
}

/** Undefined where the page is not served, or only on a socket. */
function configuredAddress({ web: { url, listen } }: Config): string | undefined {
  if (url || !listen || 'path' in listen) return url;
  return `http://${formatAddress({ ...listen, host: EVERYWHERE[listen.host] ?? listen.host })}/`;
}

/** The daemon saves the page's address, since it may come from a flag, which other commands do not see. */
export function noteAddress(config: Config): void {
  const address = configuredAddress(config) ?? '';
  if (address !== readLine(config.data, ADDRESS_FILE)) writeLine(config.data, ADDRESS_FILE, address);
}

export function pageAddress(config: Config): string | undefined {
  return config.web.url ?? readLine(config.data, ADDRESS_FILE) ?? configuredAddress(config);
}
