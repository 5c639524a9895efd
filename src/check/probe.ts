// Sends one message to the port on which mail from the Internet arrives.
import { createTransport } from 'nodemailer';
import { reasonOf } from '../errors.ts';
import { formatAddress } from '../net/address.ts';
import { connectable } from './endpoints.ts';
import { danger, type Finding } from './finding.ts';
import type { Wiring } from './wiring.ts';

const TIMEOUT_MS = 30_000;

const TEXT = `This message was sent by "bogogate check --probe".

If it has an X-Bogosity header, it has passed through the filter.
`;

/** Gives the reply that accepted the message, or what went wrong. */
export async function probe(wiring: Wiring, recipient: string): Promise<string | Finding> {
  const { config, inFront, entrance } = wiring;
  const target = inFront ? config.smtp.listen : entrance && { host: entrance.hosts[0], port: entrance.port };
  if (!target || 'path' in target)
    return danger('The probe was not sent', 'No TCP port leads to the filter.');

  const name = wiring.postfix.value('myhostname');
  const transport = createTransport({
    ...connectable(target),
    name,
    ignoreTLS: true,
    connectionTimeout: TIMEOUT_MS,
    greetingTimeout: TIMEOUT_MS,
  });
  try {
    const { response } = await transport.sendMail({
      // The empty sender gets no bounce and no automatic answer (RFC 3834 section 2).
      envelope: { from: '', to: recipient },
      from: `bogogate <postmaster@${name}>`,
      to: recipient,
      subject: 'bogogate probe',
      headers: { 'Auto-Submitted': 'auto-generated' },
      text: TEXT,
    });
    return response;
  } catch (error) {
    const detail = `${formatAddress(connectable(target))} did not take a message for ${recipient}: ${reasonOf(error)}`;
    const mend = "# Postfix's log says why. If its settings are new, it has yet to read them: postfix reload";
    return danger('The probe failed', detail, mend);
  }
}
