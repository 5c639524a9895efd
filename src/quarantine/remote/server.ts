// The daemon's part in requests about held mail: it forwards this host's requests to the holder, and carries
// out those of other hosts. Any failure becomes the answer.
import type { Link } from '../../cluster/link.ts';
import { type Answer, answer, decode, encode, question } from '../../cluster/records.ts';
import { reasonOf } from '../../errors.ts';
import type { HeldRequest } from '../../store/cluster.ts';
import { HeldMail } from '../held-mail.ts';
import { ANSWERED_WITHIN, TAKEN_WITHIN } from './client.ts';
import { isShared } from './outbox.ts';

const failure = (error: unknown): Answer => ({ error: reasonOf(error) });

async function carryOut({ table, config, log }: Link, bytes: Uint8Array): Promise<Answer> {
  const { action, ids, user } = decode(question, bytes);
  const mail = new HeldMail(table.store, () => config);
  const messages = mail.local.find([...new Set(ids)]).filter((held) => isShared(held, config));
  if (messages.length === 0) return { error: 'it is no longer held' };
  if (action === 'read') return { example: (await mail.read(messages[0].id)).example };

  log.info({ action, ids, user }, 'held mail, at the request of another host');
  if (action === 'release') return { delivery: await mail.release(messages[0].id, user) };
  await mail.remove(messages, action, user);
  return {};
}

/** Gives the requests that are running. Wait for them before stopping, or a release could be delivered twice. */
export function serveRequests(link: Link): Set<Promise<unknown>> {
  const running = new Set<Promise<unknown>>();
  link.stream.answer(link.host, (bytes) => {
    const reply = carryOut(link, bytes).catch(failure);
    running.add(reply);
    return reply.then(encode).finally(() => running.delete(reply));
  });
  return running;
}

async function forward({ table, stream }: Link, key: string, request: HeldRequest): Promise<void> {
  const answered = await stream
    .ask(request.holder, encode(request.question), ANSWERED_WITHIN)
    .then((bytes) => decode(answer, bytes))
    .catch(failure);
  table.store.write(() => {
    if (table.requests.get(key)) table.requests.put(key, { ...request, isTaken: true, answer: answered });
  });
}

/** Forwards each new request in the store, and drops those that nobody waits for any more. */
export function forwardRequests(link: Link): void {
  const { table, log } = link;
  for (const [key, request] of table.requests.entries()) {
    const age = Math.abs(Date.now() - request.time);
    if (age > TAKEN_WITHIN + 2 * ANSWERED_WITHIN) table.store.write(() => table.requests.remove(key));
    if (request.isTaken || age > TAKEN_WITHIN) continue;
    table.store.write(() => table.requests.put(key, { ...request, isTaken: true }));
    forward(link, key, request).catch((error) => log.error(reasonOf(error)));
  }
}
