// Names a client to Postfix by XCLIENT (Postfix's XCLIENT_README), for the proxy and for a release.
// It fails with a `HopFailure`, which is a `ClientRefused` where Postfix has judged the client.
import { isIPv4, isIPv6 } from 'node:net';
import type { Address } from '../net/address.ts';
import { isLoopback, LOCAL } from '../net/ip.ts';
import { type Extensions, HopFailure, type NextHop } from './next-hop.ts';
import { formatReply, isPositive, type Reply } from './reply.ts';
import { type ClientNames, NO_NAME } from './reverse-name.ts';
import { toXtext } from './wire-text.ts';

/** A loopback address that is not the address of any interface. */
export const SPARE_ADDRESS = '127.0.0.25';

/** A client and the two ends of its connection. A release knows no ports. */
export interface Client {
  address: string;
  port?: number;
  serverAddress?: string;
  serverPort?: number;
  /** Set once we have looked them up for the next hop. */
  names?: ClientNames;
  login?: string;
}

/** The next hop turned the client away, with a reply that the client should get. */
export class ClientRefused extends HopFailure {
  readonly reply: Reply;

  constructor(hop: NextHop, reply: Reply) {
    super(hop.fail(`it refused the client with "${formatReply(reply)}"`).message);
    this.reply = reply;
  }
}

/**
 * Postfix's `permit_inet_interfaces` trusts a socket from one of the machine's interfaces, whichever client
 * XCLIENT names. This gives an address to connect from that is no interface, if the listener is in 127/8.
 */
export function untrustedSource(listener: Address): string | undefined {
  if ('path' in listener || !isIPv4(listener.host) || !isLoopback(listener.host)) return undefined;
  return listener.host === LOCAL ? SPARE_ADDRESS : listener.host;
}

export function takesXclient(offer: Extensions): boolean {
  return offer.get('XCLIENT')?.includes('ADDR') ?? false;
}

/**
 * Throws if the reply is a verdict on the client. These are not: a syntax error (500 to 504), trouble with
 * the mail system itself (5.3.x), and 5.7.0, with which Postfix denies the use of XCLIENT.
 */
export function passOnRefusal(hop: NextHop, answer: Reply): void {
  const isOurTrouble = /^(50[0-4]|\d+ 5\.(3\.|7\.0\b))/.test(formatReply(answer));
  if (answer.code >= 400 && !isOurTrouble) throw new ClientRefused(hop, answer);
}

export function xclientAddress(address: string): string {
  return isIPv6(address) ? `IPV6:${address}` : address;
}

/** One command says it all, since after ADDR we may no longer be authorised. The session then starts anew. */
export async function nameClient(hop: NextHop, offer: Extensions, client: Client): Promise<void> {
  const attributes = [
    ['PORT', client.port],
    ['DESTADDR', client.serverAddress && xclientAddress(client.serverAddress)],
    ['DESTPORT', client.serverPort],
    ['LOGIN', client.login],
    // Without NAME, the client would keep ours: localhost.
    ['NAME', client.names?.confirmed ?? NO_NAME],
    ['REVERSE_NAME', client.names?.reverse],
    ['ADDR', xclientAddress(client.address)],
  ] as const;
  const words = attributes
    .filter(([name, value]) => value !== undefined && offer.get('XCLIENT')?.includes(name))
    .map(([name, value]) => `${name}=${toXtext(String(value))}`);
  const answer = await hop.ask(`XCLIENT ${words.join(' ')}`);
  // After any other reply the session may still be ours, and trusted.
  if (answer.code === 220) return;
  passOnRefusal(hop, answer);
  throw hop.fail(
    `it refused XCLIENT for ${client.address} with "${formatReply(answer)}"; check smtpd_authorized_xclient_hosts on that Postfix listener, and that inet_protocols covers this address`,
  );
}

/**
 * Tells Postfix that the client does not wait for replies, for `reject_unauth_pipelining` and
 * `smtpd_forbid_unauth_pipelining`. XCLIENT has no attribute for that, so we pipeline two NOOPs ourselves.
 */
export async function talkOutOfTurn(hop: NextHop): Promise<void> {
  const answer = await hop.askTwice('NOOP');
  if (isPositive(answer)) return;
  passOnRefusal(hop, answer);
  throw hop.fail(`it answered our "NOOP" with "${formatReply(answer)}"`);
}
