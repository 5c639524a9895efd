// Makes the next hop judge the real client, not the proxy. Postfix trusts loopback, so a stranger who
// was passed on under our address could relay. This either ends with the next hop knowing the client's
// address, or rejects with a `HopFailure` that names the Postfix setting to change.
import { isIPv6 } from 'node:net';
import { reasonOf } from '../errors.ts';
import { LOCAL, plainAddress } from '../net/ip.ts';
import { extensionsOf, HopFailure, type NextHop } from './next-hop.ts';
import { formatReply, isPositive } from './reply.ts';
import type { Site } from './site.ts';

/** The two ends of a client's connection. */
export interface Client {
  address: string;
  port: number;
  serverAddress: string;
  serverPort: number;
}

/** HAProxy's PROXY protocol, section 2.1. */
async function byProxyProtocol(hop: NextHop, client: Client, site: Site): Promise<void> {
  const { address, serverAddress, port, serverPort } = client;
  const family = isIPv6(address) ? 'TCP6' : 'TCP4';
  try {
    await hop.greeting(`PROXY ${family} ${address} ${serverAddress} ${port} ${serverPort}`);
    // A server that does not expect the line greets all the same, and then refuses it as a command.
    const answer = await hop.ask(`EHLO ${site.hostname}`);
    if (!isPositive(answer)) throw hop.fail(`it answered the PROXY line with "${formatReply(answer)}"`);
  } catch (error) {
    const mend =
      'with smtp.proxy_protocol, that Postfix listener needs smtpd_upstream_proxy_protocol=haproxy';
    throw new HopFailure(`${reasonOf(error)}; ${mend}`);
  }
}

function xclientAddress(address: string): string {
  return isIPv6(address) ? `IPV6:${address}` : address;
}

/** Postfix's XCLIENT_README. One command says it all, since after ADDR we may no longer be authorised. */
async function byXclient(hop: NextHop, client: Client, site: Site, ourAddress: string): Promise<void> {
  const offered = extensionsOf(await hop.ask(`EHLO ${site.hostname}`)).get('XCLIENT');
  if (!offered?.includes('ADDR')) {
    throw hop.fail(
      `it does not offer XCLIENT, and would take ${client.address} for ${ourAddress}; set smtpd_authorized_xclient_hosts=${isIPv6(ourAddress) ? `[${ourAddress}]` : ourAddress} on that Postfix listener`,
    );
  }
  const { confirmed, reverse } = await site.lookUpNames(client.address);
  const attributes = [
    ['PORT', client.port],
    ['DESTADDR', xclientAddress(client.serverAddress)],
    ['DESTPORT', client.serverPort],
    // Without NAME, the client would keep ours: localhost.
    ['NAME', confirmed],
    ['REVERSE_NAME', reverse],
    ['ADDR', xclientAddress(client.address)],
  ] as const;
  const known = attributes.filter(([name, value]) => value !== undefined && offered.includes(name));
  const answer = await hop.ask(`XCLIENT ${known.map(([name, value]) => `${name}=${value}`).join(' ')}`);
  // After any other reply the session is still ours, and trusted.
  if (answer.code === 220) return;
  throw hop.fail(
    `it refused XCLIENT for ${client.address} with "${formatReply(answer)}"; check smtpd_authorized_xclient_hosts on that Postfix listener, and that inet_protocols covers this address`,
  );
}

/** Takes a new connection to the point where the client's own HELO or EHLO can follow. */
export async function introduce(hop: NextHop, client: Client, site: Site): Promise<void> {
  if (site.proxy_protocol) return byProxyProtocol(hop, client, site);
  await hop.greeting();
  // Behind Postfix, the client is a listed peer, which has judged the real one.
  if (site.placement !== 'front') return;
  const ourAddress = 'path' in site.upstream ? LOCAL : plainAddress(hop.localAddress ?? '');
  if (client.address !== ourAddress) await byXclient(hop, client, site, ourAddress);
}
