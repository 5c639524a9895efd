// Hands one message to a next hop in the name of the client that sent it, for the release of held mail.
// A recipient counts as accepted only after 250 to the final dot. It never throws: a failure refuses every
// recipient that was still open.
import { hostname } from 'node:os';
import type { Config } from '../config/schema.ts';
import { reasonOf } from '../errors.ts';
import type { Envelope } from '../filter/task.ts';
import type { Address } from '../net/address.ts';
import { LOCAL } from '../net/ip.ts';
import { keywordOf, LASTING_PARAMETERS } from './commands.ts';
import { type Dial, type Extensions, extensionsOf, NextHop, ownHello } from './next-hop.ts';
import { formatReply, isPositive, type Reply } from './reply.ts';
import { type ClientNames, NO_NAME, nameLookup } from './reverse-name.ts';
import { toWire, toXtext } from './wire-text.ts';
import { nameClient, takesXclient, talkOutOfTurn, untrustedSource, xclientAddress } from './xclient.ts';
import { xforwardCommands } from './xforward.ts';

export interface Delivery {
  accepted: string[];
  refused: { recipient: string; reply: string }[];
}

export type DeliverySettings = Pick<Config['smtp'], 'upstream_timeout_seconds' | 'dns_servers'>;

function insistOn(answer: Reply): Reply {
  if (!isPositive(answer)) throw new Error(formatReply(answer));
  return answer;
}

/**
 * A listener that offers XFORWARD takes back mail whose client Postfix has judged already. It admits us,
 * and would refuse the client that XCLIENT names.
 */
function judgesClients(offer: Extensions): boolean {
  return takesXclient(offer) && !offer.has('XFORWARD');
}

function forwardingCommands(offer: Extensions, address: string, names: ClientNames, helo?: string): string[] {
  const attributes = new Map([
    ['NAME', names.confirmed.startsWith('[') ? NO_NAME : names.confirmed],
    ['ADDR', xclientAddress(address)],
    ['HELO', helo ? toXtext(helo) : NO_NAME],
    ['SOURCE', 'REMOTE'],
  ]);
  return xforwardCommands(attributes, offer.get('XFORWARD') ?? []);
}

function helloCommand(helo: string | undefined): string {
  return helo ? `EHLO ${toWire(helo.replace(/\p{Cc}/gu, '?'))}` : ownHello(hostname());
}

/** Connects, from an address that Postfix does not trust if the listener takes XCLIENT from there. */
async function connectFor(dial: Dial, address: Address, envelope: Envelope): Promise<[NextHop, Extensions]> {
  const { client } = envelope;
  const source = untrustedSource(address);
  if (source && client && client !== LOCAL) {
    const hop = dial(source);
    const offer = await hop.offer(hostname());
    if (judgesClients(offer)) return [hop, offer];
    hop.close();
  }
  const hop = dial();
  hop.insistOnWelcome(await hop.greeting());
  const hello = helloCommand(client === LOCAL ? envelope.helo : undefined);
  return [hop, extensionsOf(insistOn(await hop.ask(hello)))];
}

/** Tells the next hop of the client, in whichever way it offers. */
async function present(hop: NextHop, offer: Extensions, envelope: Envelope, dns: string[]): Promise<void> {
  const { client, helo, login } = envelope;
  if (!client || !(takesXclient(offer) || offer.has('XFORWARD'))) return;
  const names = envelope.names ?? (await nameLookup(dns)(client));
  if (!judgesClients(offer)) {
    for (const command of forwardingCommands(offer, client, names, helo)) await hop.ask(command);
    return;
  }
  await nameClient(hop, offer, { address: client, names, login });
  // For a client that gave no HELO, its address stands in: a HELO rule may refuse our name from a stranger.
  insistOn(await hop.ask(helloCommand(helo ?? `[${xclientAddress(client)}]`)));
  if (envelope.isOutOfTurn) await talkOutOfTurn(hop);
}

function mailCommand({ from, parameters = [] }: Envelope, offer: Extensions): string {
  const known = parameters.filter((parameter) =>
    offer.has(LASTING_PARAMETERS.get(keywordOf(parameter)) ?? ''),
  );
  return toWire([`MAIL FROM:<${from}>`, ...known].join(' '));
}

export async function deliver(
  address: Address,
  envelope: Envelope,
  message: Iterable<Buffer>,
  settings: DeliverySettings,
): Promise<Delivery> {
  const open = new Set(envelope.to);
  const refused: Delivery['refused'] = [];
  let latest: NextHop | undefined;
  const dial: Dial = (source) => {
    latest = new NextHop(address, settings.upstream_timeout_seconds, source);
    return latest;
  };
  try {
    const [hop, offer] = await connectFor(dial, address, envelope);
    await present(hop, offer, envelope, settings.dns_servers);
    insistOn(await hop.ask(mailCommand(envelope, offer)));
    for (const recipient of open) {
      const answer = await hop.ask(toWire(`RCPT TO:<${recipient}>`));
      if (isPositive(answer)) continue;
      open.delete(recipient);
      refused.push({ recipient, reply: formatReply(answer) });
    }
    if (open.size > 0) insistOn(await hop.send(message));
    return { accepted: [...open], refused };
  } catch (error) {
    for (const recipient of open) refused.push({ recipient, reply: reasonOf(error) });
    return { accepted: [], refused };
  } finally {
    latest?.close();
  }
}
