// Addresses and networks as Postfix writes them. No name is looked up, so `localhost` is the only one known.
import { isIP } from 'node:net';
import { type Address, formatAddress } from '../net/address.ts';
import { isLoopback, memberOf } from '../net/ip.ts';

const PORTS: Record<string, number> = { smtp: 25, submission: 587, submissions: 465, smtps: 465 };

/** RFC 1918, RFC 4193, and RFC 4291 section 2.5.6. */
const isInPrivateRange = memberOf(['10.0.0.0/8', '172.16.0.0/12', '192.168.0.0/16', 'fc00::/7', 'fe80::/10']);

export function isWildcard(host: string): boolean {
  return ['0.0.0.0', '::', 'all'].includes(host);
}

/** An address that the Internet cannot reach. */
export function isPrivate(host: string): boolean {
  return isLoopback(host) || (isIP(host) > 0 && isInPrivateRange(host));
}

/** Reads `port`, `host:port` and `[host]:port`, where a port may be a service's name. The host may be ''. */
export function parseEndpoint(text: string): { host: string; port: number } {
  const colon = text.lastIndexOf(':');
  const port = text.slice(colon + 1);
  return {
    host: text.slice(0, Math.max(colon, 0)).replace(/^\[|\]$/g, ''),
    port: PORTS[port] ?? Number(port),
  };
}

/** Whether a client that connects to `target` reaches a listener on this machine that is bound to `bound`. */
export function reaches(target: string, bound: string): boolean {
  const spelt = (host: string): string => (host === '' || host === 'localhost' ? '127.0.0.1' : host);
  return isWildcard(bound) || spelt(target) === spelt(bound);
}

export function sharePort(one: Address, other: Address): boolean {
  if ('path' in one || 'path' in other) return formatAddress(one) === formatAddress(other);
  return one.port === other.port && reaches(other.host, one.host);
}

/** Whether `inet:host:port`, `host:port` or `unix:path` is meant to be that listener of ours. */
export function pointsAt(endpoint: string, ours: Address | undefined): boolean {
  if (!ours) return false;
  const path = socketPathOf(endpoint);
  if (path !== undefined) {
    // A chroot cuts off the start of a path, so compare the ends. `unreachableSocket` checks the whole path.
    const tail = `/${path.split('/').slice(-2).join('/')}`.replace('//', '/');
    return 'path' in ours && `/${ours.path}`.endsWith(tail);
  }
  const { host, port } = parseEndpoint(endpoint.replace(/^inet:/, ''));
  return 'port' in ours && port === ours.port && reaches(host, ours.host);
}

/** Whether we could expect to find that address among this Postfix's listeners. */
export function isLocal(address: Address): boolean {
  return 'host' in address && isLoopback(address.host);
}

export function socketPathOf(endpoint: string): string | undefined {
  return /^(?:unix|local):(.*)/.exec(endpoint)?.[1];
}

/** The address by which a client on this machine reaches a listener. */
export function connectable(address: Address): Address {
  return 'host' in address && isWildcard(address.host) ? { ...address, host: '127.0.0.1' } : address;
}

/** Reads `address` or `address/prefix`. A table, a file or a host name gives undefined. */
export function parseNetwork(
  item: string,
): { address: string; prefix: number; isRange: boolean } | undefined {
  if (item.startsWith('static:')) return { address: '0.0.0.0', prefix: 0, isRange: true };
  const [address, length] = item.replace(/[[\]]/g, '').split('/');
  if (!isIP(address)) return undefined;
  const bits = isIP(address) === 4 ? 32 : 128;
  const prefix = Math.min(Number(length ?? bits) || 0, bits);
  return { address, prefix, isRange: prefix < bits };
}

/** Whether a list of networks takes in more of the Internet than any one site has. */
export function coversTheWorld(items: string[]): boolean {
  return items.some((item) => (parseNetwork(item)?.prefix ?? 128) < 7);
}

/** Whether a list of networks may take in an address. An item that cannot be read here might. */
export function mayCover(items: string[], host: string): boolean {
  return items.some((item) => {
    const network = parseNetwork(item);
    return network ? memberOf([`${network.address}/${network.prefix}`])(host) : !item.startsWith('!');
  });
}
