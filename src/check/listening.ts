// Whether the listeners that mail must pass are answering, for `check` and `status`. It never fails.

import { once } from 'node:events';
import { connect } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Config } from '../config/schema.ts';
import { codeOf, reasonOf } from '../errors.ts';
import { encodeFrame } from '../milter/frames.ts';
import { Action, Command, VERSION } from '../milter/protocol.ts';
import { type Address, formatAddress } from '../net/address.ts';
import { connectable } from './endpoints.ts';
import { danger, type Finding } from './finding.ts';
import type { Wiring } from './wiring.ts';

const TIMEOUT_SECONDS = 5;

/** A milter waits to be spoken to. */
const MILTER_OFFER = encodeFrame(Command.OPTNEG, VERSION, Action.ADDHDRS | Action.CHGHDRS, 0);

/** So does a listener that expects the PROXY protocol. */
const PROXY_LINE = Buffer.from('PROXY TCP4 127.0.0.1 127.0.0.1 1 1\r\n');

const WITHOUT_PROXY = {
  front: 'No mail comes in, and senders must try again later.',
  proxy_filter: 'Postfix defers all incoming mail.',
  content_filter: "Incoming mail waits in Postfix's queue.",
};

/** `systemctl restart` returns before the daemon listens. */
const START_UP_MS = 4000;
const RETRY_MS = 200;

/** By the milter's default action, as postconf(5) lists them. */
const WITHOUT_MILTER: Record<string, string> = {
  accept: 'Postfix lets all incoming mail in unfiltered.',
  quarantine: 'Postfix puts all incoming mail on hold.',
  reject: 'Postfix refuses all incoming mail for good.',
  tempfail: 'Postfix defers all incoming mail.',
};

export interface Listening {
  setting: 'milter.listen' | 'smtp.listen' | 'smtp.upstream';
  address: string;
  /** Why it does not answer, and what that does to mail. Neither, if it answers. */
  fault?: string;
  effect?: string;
}

/** The kernel accepts connections for a daemon that hangs, so wait until it speaks or hangs up. */
async function faultOf(address: Address, opening?: Buffer): Promise<string | undefined> {
  const socket = connect(connectable(address));
  const signal = AbortSignal.timeout(TIMEOUT_SECONDS * 1000);
  try {
    if (opening) socket.write(opening);
    await once(socket, 'readable', { signal });
    return undefined;
  } catch (error) {
    // Being turned away is no fault: only Postfix needs access to the socket, or to be a peer.
    if (['EACCES', 'ECONNRESET', 'EPIPE'].includes(codeOf(error) ?? '')) return undefined;
    return signal.aborted ? `silent for ${TIMEOUT_SECONDS} s` : reasonOf(error);
  } finally {
    socket.destroy();
  }
}

export function listening({ milter, smtp }: Config): Promise<Listening[]> {
  const withoutMilter =
    'Postfix defers all incoming mail, unless the default_action of the milter says otherwise.';
  const wanted = [
    ['milter.listen', milter.listen, withoutMilter, MILTER_OFFER],
    ['smtp.listen', smtp.listen, WITHOUT_PROXY[smtp.placement]],
    [
      'smtp.upstream',
      smtp.listen && smtp.upstream,
      'bogogate defers all incoming mail.',
      smtp.proxy_protocol ? PROXY_LINE : undefined,
    ],
  ] as const;
  return Promise.all(
    wanted.flatMap(([setting, address, effect, opening]) => {
      if (!address) return [];
      const listener = { setting, address: formatAddress(address) };
      return faultOf(address, opening).then((fault) => (fault ? { ...listener, fault, effect } : listener));
    }),
  );
}

function findingFor(wiring: Wiring, { setting, address, fault, effect }: Listening): Finding {
  const action =
    setting === 'milter.listen' && wiring.entrance && wiring.milterDefault(wiring.entrance.smtpd);
  const detail = `Nothing answers on ${address} (${setting}): ${fault}. ${WITHOUT_MILTER[action || ''] ?? effect}`;
  return setting === 'smtp.upstream'
    ? danger('The next hop does not answer', detail, 'postfix status', '# If it is stopped: postfix start')
    : danger('bogogate is not running', detail, 'systemctl restart bogogate', 'journalctl -u bogogate -n 20');
}

export async function outages(wiring: Wiring): Promise<Finding[]> {
  const deadline = performance.now() + START_UP_MS;
  for (;;) {
    const silent = (await listening(wiring.config)).filter(({ fault }) => fault);
    if (silent.length === 0 || performance.now() > deadline)
      return silent.map((each) => findingFor(wiring, each));
    await sleep(RETRY_MS);
  }
}
