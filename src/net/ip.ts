// IP addresses as sockets report them. Every function takes valid addresses, unless it says so, and none fails.
import { BlockList, isIPv4, isIPv6 } from 'node:net';

/** Postfix takes whoever is on a Unix socket for this address, and so do we. */
export const LOCAL = '127.0.0.1';

/** Takes any host. No name is looked up, so `localhost` is the only one that counts. */
export function isLoopback(host: string): boolean {
  return host === 'localhost' || host === '::1' || (host.startsWith('127.') && isIPv4(host));
}

/** Without the zone, and without the prefix that a dual-stack socket puts before IPv4. */
export function plainAddress(address: string): string {
  return address.replace(/^::ffff:(?=\d+\.)|%.*/gi, '');
}

/** The 32 hexadecimal digits of an IPv6 address. */
export function nibblesOf(address: string): string {
  // The URL parser rewrites a dotted tail as two groups.
  const halves = new URL(`http://[${address}]`).hostname.slice(1, -1).split('::');
  const [head, tail = ''] = halves.map((half) =>
    half
      .split(':')
      .map((group) => group.padStart(4, '0'))
      .join(''),
  );
  return head + tail.padStart(32 - head.length, '0');
}

/** What counts as one client: an IPv4 address, or an IPv6 /64, since one host commonly has all of it. */
export function subscriberOf(address: string): string {
  return isIPv4(address) ? address : nibblesOf(address).slice(0, 16);
}

function familyOf(address: string): 'ipv4' | 'ipv6' {
  return isIPv6(address) ? 'ipv6' : 'ipv4';
}

/** A test for addresses, from a list of addresses and CIDR networks. */
export function memberOf(networks: string[]): (address: string) => boolean {
  const members = new BlockList();
  for (const network of networks) {
    const [host, prefix] = network.split('/');
    if (prefix === undefined) members.addAddress(host, familyOf(host));
    else members.addSubnet(host, Number(prefix), familyOf(host));
  }
  return (address) => members.check(address, familyOf(address));
}
