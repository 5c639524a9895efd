// Sends one message in by the door that mail from the Internet uses. What goes wrong is a finding.
import { once } from 'node:events';
import { connect } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { createTransport } from 'nodemailer';
import { codeOf, reasonOf } from '../errors.ts';
import { type Address, formatAddress } from '../net/address.ts';
import { connectable } from './endpoints.ts';
import { danger, type Finding } from './finding.ts';
import type { Wiring } from './wiring.ts';

const TIMEOUT_MS = 30_000;
/** `systemctl restart` returns before the daemon listens. */
const START_UP_TRIES = 20;
const RETRY_MS = 200;

const TEXT = `This message was sent by "bogogate check --probe".

If it has an X-Bogosity header, it has passed through the filter.
`;

export interface Probe {
  findings: Finding[];
  /** The reply that accepted the message. */
  reply?: string;
}

function entrance({ config, inFront, filtered }: Wiring): Address | undefined {
  if (inFront) return config.smtp.listen;
  const listener = filtered.find(({ port }) => port === 25) ?? filtered[0];
  return listener && { host: listener.hosts[0], port: listener.port };
}

/** Postfix may accept the probe while we are down: into its queue, or by a milter's default action. */
async function silence(address: Address | undefined, tries = START_UP_TRIES): Promise<Finding[]> {
  if (!address) return [];
  const socket = connect(connectable(address));
  try {
    await once(socket, 'connect', { signal: AbortSignal.timeout(TIMEOUT_MS) });
    return [];
  } catch (error) {
    // Only Postfix needs to be let in to a socket.
    if (codeOf(error) === 'EACCES') return [];
    if (tries > 1 && codeOf(error) !== 'ABORT_ERR')
      return sleep(RETRY_MS).then(() => silence(address, tries - 1));
    const detail = `Nothing answers on ${formatAddress(address)}: ${reasonOf(error)}.`;
    return [
      danger('bogogate is not running', detail, 'systemctl restart bogogate', 'journalctl -u bogogate -n 20'),
    ];
  } finally {
    socket.destroy();
  }
}

export async function probe(wiring: Wiring, recipient: string): Promise<Probe> {
  const { milter, smtp } = wiring.config;
  const findings = [...(await silence(milter.listen)), ...(await silence(smtp.listen))];
  if (findings.length > 0) return { findings };
  const door = entrance(wiring);
  if (!door || 'path' in door) {
    return { findings: [danger('The probe was not sent', 'No TCP port leads to the filter.')] };
  }

  const name = wiring.postfix.value('myhostname');
  const transport = createTransport({
    ...connectable(door),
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
    return { findings, reply: response };
  } catch (error) {
    const detail = `${formatAddress(connectable(door))} did not take a message for ${recipient}: ${reasonOf(error)}`;
    const mend = "# Postfix's log says why. If its settings are new, it has yet to read them: postfix reload";
    return { findings: [danger('The probe failed', detail, mend)] };
  }
}
