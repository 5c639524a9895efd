// The daily digest: what is waiting, and where to see it. It is plain text. It holds no secret and no
// address from any message that a mail reader would make a link of.
import { once } from 'node:events';
import { connect } from 'node:net';
import { hostname } from 'node:os';
import { createTransport } from 'nodemailer';
import type { Config } from '../config/schema.ts';
import { readMessage } from '../message/reader.ts';
import { printable } from '../printable.ts';
import { amend } from '../store/amend.ts';
import { asOwnMail } from '../store/entry.ts';
import type { Store } from '../store/store.ts';
import { DAY } from '../time.ts';
import { pageAddress } from '../web/sign-in.ts';
import type { Group } from './groups.ts';
import { ReviewQueue } from './queue.ts';

const LISTED_GROUPS = 10;
const WIDTH = 70;

function defanged(text: string): string {
  return printable(text.slice(0, WIDTH).toWellFormed()).replace(/[.。．｡:@](?=\S)/g, '[$&]');
}

function linesOf(group: Group): string[] {
  const [{ subject, from }] = group;
  return [
    `${`${group.length} x`.padStart(6)}  ${defanged(subject) || '(no subject)'}`,
    `        ${defanged(from)}`,
  ];
}

/** Undefined while nothing waits for review, and nothing new is held. */
function contentOf(queue: ReviewQueue, now: number): { subject: string; text: string } | undefined {
  const groups = queue.groups();
  const open = groups.flat().length;
  const held = queue.quarantine.list();
  const newlyHeld = held.filter(({ time }) => time > now - DAY).length;
  if (open + newlyHeld === 0) return undefined;

  const address = pageAddress(queue.config);
  const listed = groups.slice(0, LISTED_GROUPS).flatMap(linesOf);
  const paragraphs = [
    `To review: ${open}. Decisions that takes, at most: ${groups.length}.\nHeld: ${held.length}, of which ${newlyHeld} in the last day.`,
    address ? `The review page: ${address}` : 'To review, run: sudo bogogate review',
    ...(open > 0 ? ['These would teach the most:', listed.join('\n')] : []),
    ...(address ? ['To sign in, run: sudo bogogate link'] : []),
  ];
  return {
    subject: `bogogate on ${hostname()}: ${open} to review, ${held.length} held`,
    text: `${paragraphs.join('\n\n')}\n`,
  };
}

/** Gives false if there was nothing to tell. Throws if the listener does not take it. */
export async function sendDigest(
  store: Store,
  config: Config,
  onError: (error: unknown) => void,
): Promise<boolean> {
  const queue = new ReviewQueue(store, config, onError);
  await queue.settle();
  const content = contentOf(queue, Date.now());
  if (!content) return false;

  const { to, from = `bogogate@${hostname()}`, via = config.quarantine.release } = config.digest;
  const writer = createTransport({ streamTransport: true, buffer: true, newline: 'windows' });
  // RFC 3834 section 5.2: no holiday notice answers it.
  const { message } = await writer.sendMail({
    ...content,
    from,
    to,
    headers: { 'Auto-Submitted': 'auto-generated' },
  });
  // It quotes spam, and may end in a folder that trains. So its fingerprint is barred from the ledger first.
  const { fingerprint } = readMessage(message as Buffer);
  amend(store, [{ fingerprint, change: asOwnMail }]);

  const socket = connect(via);
  await once(socket, 'connect');
  // The listener may have main.cf's restrictions, which refuse a machine's name that is not in the DNS.
  await createTransport({ connection: socket, ignoreTLS: true, name: '[127.0.0.1]' }).sendMail({
    envelope: { from: config.digest.from ?? '', to },
    raw: message,
  });
  return true;
}
