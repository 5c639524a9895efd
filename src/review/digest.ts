// The service that mails the daily digest: what is waiting, and where to see it. The digest is plain text, and
// holds no secret and nothing from a message that a mail reader would turn into a link. One that is missed,
// because the daemon was down or Postfix refused it, is sent later that day.
import { once } from 'node:events';
import { connect } from 'node:net';
import { hostname } from 'node:os';
import { createTransport } from 'nodemailer';
import type { Service, StoreContext } from '../daemon/service.ts';
import { reasonOf } from '../errors.ts';
import { readMessage } from '../message/reader.ts';
import { formatAddress } from '../net/address.ts';
import { printable } from '../printable.ts';
import { amend } from '../store/amend.ts';
import { asOwnMail } from '../store/entry.ts';
import { lastDigestDay, saveDigestDay } from '../store/queue.ts';
import { DAY, MINUTE } from '../time.ts';
import { pageAddress } from '../web/sign-in.ts';
import { ReviewQueue } from './queue.ts';

const LISTED_GROUPS = 10;
const WIDTH = 70;
const RETRY_AFTER = 15 * MINUTE;

function defanged(text: string): string {
  return printable(text.slice(0, WIDTH).toWellFormed()).replace(/[.。．｡:@](?=\S)/g, '[$&]');
}

/** Undefined while nothing waits for review, and nothing new is held. */
function contentOf(queue: ReviewQueue): { subject: string; text: string } | undefined {
  const groups = queue.groups();
  const open = groups.flat().length;
  const held = queue.quarantine.list();
  const newlyHeld = held.filter(({ time }) => time > Date.now() - DAY).length;
  if (open + newlyHeld === 0) return undefined;

  const address = pageAddress(queue.config);
  const listed = groups
    .slice(0, LISTED_GROUPS)
    .flatMap((group) => [
      `${`${group.length} x`.padStart(6)}  ${defanged(group[0].subject) || '(no subject)'}`,
      `        ${defanged(group[0].from)}`,
    ]);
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

/** Returns false if there was nothing to tell. Throws if Postfix does not take it. */
async function sendDigest(queue: ReviewQueue): Promise<boolean> {
  const { store, config } = queue;
  await queue.settle();
  const content = contentOf(queue);
  if (!content) return false;

  const { to, from = `bogogate@${hostname()}`, via = config.quarantine.release } = config.digest;
  const composer = createTransport({ streamTransport: true, buffer: true, newline: 'windows' });
  // RFC 3834 section 5.2: no holiday notice answers it.
  const headers = { 'Auto-Submitted': 'auto-generated' };
  const { message } = await composer.sendMail({ ...content, from, to, headers });
  // It quotes spam, and may end up in a folder that trains. Marking it as our own keeps it from being learnt.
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

export function start({ config, store, log }: StoreContext): Service {
  let notBefore = 0;
  let sending = Promise.resolve();

  function onError(error: unknown): void {
    const via = formatAddress(config.digest.via ?? config.quarantine.release);
    log.error(`the digest was not sent through ${via} (digest.via): ${reasonOf(error)}`);
    notBefore = performance.now() + RETRY_AFTER;
  }

  async function sendIfDue(): Promise<void> {
    const now = new Date();
    const [hour, minute] = config.digest.at.split(':').map(Number);
    if (performance.now() < notBefore || now.getTime() < new Date(now).setHours(hour, minute, 0, 0)) return;
    if (lastDigestDay(store) === now.toDateString()) return;
    const isSent = await sendDigest(new ReviewQueue(store, config, onError));
    if (isSent) log.info({ to: config.digest.to }, 'digest sent');
    else log.info('no digest today, since nothing is waiting');
    saveDigestDay(store, now.toDateString());
  }

  function check(): void {
    sending = sending.then(sendIfDue).catch(onError);
  }

  setImmediate(check);
  const timer = setInterval(check, MINUTE);
  return {
    reload(next): void {
      config = next;
      notBefore = 0;
    },
    close(): Promise<void> {
      clearInterval(timer);
      return sending;
    },
  };
}
