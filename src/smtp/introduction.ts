// Makes the next hop judge the real client, not the proxy. Postfix trusts loopback, so a stranger who
// was passed on under our address could relay. This either ends with the next hop knowing the client's
// address, or rejects: with a `ClientRefused`, or with a `HopFailure` that names the Postfix setting to change.
import { isIPv6 } from 'node:net';
import { reasonOf } from '../errors.ts';
import { isLoopback, LOCAL } from '../net/ip.ts';
import { type Dial, type Extensions, extensionsOf, HopFailure, type NextHop, ownHello } from './next-hop.ts';
import { formatReply, isPositive } from './reply.ts';
import type { Site } from './site.ts';
import {
  type Client,
  ClientRefused,
  nameClient,
  passOnRefusal,
  SPARE_ADDRESS,
  takesXclient,
  untrustedSource,
} from './xclient.ts';

let relayTests = 0;

/**
 * RFC 5737 keeps these addresses for examples, so no site trusts them or takes mail for them. They take turns,
 * since Postfix's rate limits count for each address.
 */
function madeUpStranger(): string {
  return `203.0.113.${1 + (relayTests++ % 254)}`;
}

/** HAProxy's PROXY protocol, section 2.1. */
async function byProxyProtocol(hop: NextHop, client: Client, site: Site): Promise<NextHop> {
  const { address, serverAddress, port, serverPort } = client;
  const family = isIPv6(address) ? 'TCP6' : 'TCP4';
  try {
    const greeting = await hop.greeting(`PROXY ${family} ${address} ${serverAddress} ${port} ${serverPort}`);
    // Postfix says 421 to a PROXY line that it cannot read.
    if (site.placement === 'front' && greeting.code !== 421) passOnRefusal(hop, greeting);
    hop.insistOnWelcome(greeting);
    // A server that does not expect the line greets all the same, and then refuses it as a command.
    const answer = await hop.ask(ownHello(site.hostname));
    if (!isPositive(answer)) throw hop.fail(`it answered the PROXY line with "${formatReply(answer)}"`);
    return hop;
  } catch (error) {
    if (error instanceof ClientRefused) throw error;
    const mend =
      'with smtp.proxy_protocol, that Postfix listener needs smtpd_upstream_proxy_protocol=haproxy';
    throw new HopFailure(`${reasonOf(error)}; ${mend}`);
  }
}

async function byXclient(hop: NextHop, offer: Extensions, client: Client, site: Site): Promise<NextHop> {
  client.names = await site.lookUpNames(client.address);
  await nameClient(hop, offer, client);
  return hop;
}

/**
 * Tests a socket that `permit_inet_interfaces` would trust: asks to relay for a made-up stranger, and hangs up.
 * Only "Relay access denied" passes. Another refusal might come before a permit that a real stranger would reach.
 */
async function insistOnRelayControl(hop: NextHop, offer: Extensions): Promise<void> {
  const address = madeUpStranger();
  const commands = [`EHLO [${address}]`, 'MAIL FROM:<>', `RCPT TO:<bogogate-relay-test@[${address}]>`];
  let outcome = '';
  try {
    await nameClient(hop, offer, { address, names: { confirmed: 'bogogate-relay-test.invalid' } });
    for (const command of commands) {
      const answer = await hop.ask(command);
      outcome = formatReply(answer);
      if (!isPositive(answer)) break;
    }
  } catch (error) {
    if (!(error instanceof ClientRefused)) throw error;
    outcome = formatReply(error.reply);
  }
  if (/^[45].*Relay access denied/.test(outcome)) return hop.close();
  throw hop.fail(
    `it may relay for every client, as with permit_inet_interfaces: a test got "${outcome}"; move that Postfix listener and smtp.upstream to ${SPARE_ADDRESS}, with smtpd_authorized_xclient_hosts=${SPARE_ADDRESS}`,
  );
}

/** `source`, if given, is an address to connect from that `permit_inet_interfaces` does not trust. */
async function inFront(dial: Dial, client: Client, site: Site, source?: string): Promise<NextHop> {
  const hop = dial(source);
  const greeting = await hop.greeting();
  const { ours = LOCAL, theirs } = hop.ends;
  if (client.address === ours) {
    passOnRefusal(hop, greeting);
    hop.insistOnWelcome(greeting);
    return hop;
  }

  const answer = greeting.code === 220 ? await hop.ask(ownHello(site.hostname)) : greeting;
  if (answer.code !== 250) {
    throw hop.fail(
      `it refused the proxy itself with "${formatReply(answer)}"; if a restriction did that, set smtpd_delay_reject=yes on that Postfix listener`,
    );
  }
  const offer = extensionsOf(answer);
  if (!takesXclient(offer)) {
    const hosts = ours === LOCAL ? `${LOCAL},${SPARE_ADDRESS}` : isIPv6(ours) ? `[${ours}]` : ours;
    throw hop.fail(
      `it does not offer XCLIENT, and would take ${client.address} for ${ours}; set smtpd_authorized_xclient_hosts=${hosts} on that Postfix listener`,
    );
  }
  const isFromInterface = !source && theirs !== undefined && (isLoopback(ours) || ours === theirs);
  if (!isFromInterface) return byXclient(hop, offer, client, site);
  await insistOnRelayControl(hop, offer);
  const next = dial();
  return byXclient(next, await next.offer(site.hostname), client, site);
}

/** Gives a connection on which the client's own HELO or EHLO can follow. */
export async function introduce(dial: Dial, client: Client, site: Site): Promise<NextHop> {
  if (site.proxy_protocol) return byProxyProtocol(dial(), client, site);
  if (site.placement !== 'front') {
    // Behind Postfix, the client is a listed peer, which has judged the real one.
    const hop = dial();
    hop.insistOnWelcome(await hop.greeting());
    return hop;
  }
  const source = untrustedSource(site.upstream);
  const isOnLocalhost = 'host' in site.upstream && site.upstream.host === LOCAL;
  if (!isOnLocalhost) return inFront(dial, client, site, source);
  if (client.address !== LOCAL) {
    const hop = dial(source);
    const offer = await hop.offer(site.hostname);
    if (takesXclient(offer)) return byXclient(hop, offer, client, site);
    hop.close();
  }
  // A listener on 127.0.0.1 often takes XCLIENT from that address alone.
  return inFront(dial, client, site);
}
