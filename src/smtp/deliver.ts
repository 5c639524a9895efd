// Hands one message to a next hop, for the release of held mail. A recipient counts as accepted only
// after 250 to the final dot. It never throws: a failure refuses every recipient that was still open.
import { hostname } from 'node:os';
import { reasonOf } from '../errors.ts';
import type { Envelope } from '../filter/intake.ts';
import type { Address } from '../net/address.ts';
import { keywordOf, LASTING_PARAMETERS } from './commands.ts';
import { extensionsOf, NextHop } from './next-hop.ts';
import { formatReply, isPositive, type Reply } from './reply.ts';
import { toWire } from './wire-text.ts';

export interface Delivery {
  accepted: string[];
  refused: { recipient: string; reply: string }[];
}

// RFC 5321 section 4.5.3.2.6: giving up sooner after the final dot risks a second copy.
const TIMEOUT_SECONDS = 600;

function insistOn(answer: Reply): Reply {
  if (!isPositive(answer)) throw new Error(formatReply(answer));
  return answer;
}

async function openTransaction(hop: NextHop, envelope: Envelope): Promise<void> {
  await hop.greeting();
  const extensions = extensionsOf(insistOn(await hop.ask(`EHLO ${hostname()}`)));
  const parameters = (envelope.parameters ?? []).filter((parameter) =>
    extensions.has(LASTING_PARAMETERS.get(keywordOf(parameter)) ?? ''),
  );
  insistOn(await hop.ask(toWire([`MAIL FROM:<${envelope.from}>`, ...parameters].join(' '))));
}

export async function deliver(
  address: Address,
  envelope: Envelope,
  message: Iterable<Buffer>,
): Promise<Delivery> {
  const open = new Set(envelope.to);
  const refused: Delivery['refused'] = [];
  const hop = new NextHop(address, TIMEOUT_SECONDS);
  try {
    await openTransaction(hop, envelope);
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
    hop.close();
  }
}
