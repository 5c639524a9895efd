// Asks another host to act on mail that it holds. Only the daemon talks to NATS, so the request is left in the
// store, where the daemon finds it and puts the answer (server.ts).
import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Answer, Question } from '../../cluster/records.ts';
import { UserError } from '../../errors.ts';
import { printable } from '../../printable.ts';
import { ClusterTable, type RemoteHeld } from '../../store/cluster.ts';
import type { Store } from '../../store/store.ts';
import { MINUTE, SECOND } from '../../time.ts';

export const TAKEN_WITHIN = 10 * SECOND;
export const ANSWERED_WITHIN = MINUTE;
const POLL_EVERY = 25;

async function answerTo(table: ClusterTable, key: string): Promise<Answer> {
  for (;;) {
    if (table.fault) return { error: `this host is out of touch with the cluster: ${table.fault}` };
    const request = table.requests.get(key);
    if (request?.answer) return request.answer;
    const waited = Date.now() - (request?.time ?? 0);
    if (!request?.isTaken && waited > TAKEN_WITHIN)
      return { error: 'it is reached through the daemon on this host; start that' };
    if (waited > TAKEN_WITHIN + ANSWERED_WITHIN)
      return { error: 'no answer came; see whether it is still held' };
    await sleep(POLL_EVERY);
  }
}

/** One host must hold all the messages. Throws a `UserError` that says what is down, or what that host refused. */
export async function askHolder(
  store: Store,
  messages: RemoteHeld[],
  action: Question['action'],
  user: string,
): Promise<Answer> {
  const [{ holder, host }] = messages;
  const ids = messages.map(({ id }) => id);
  const table = new ClusterTable(store);
  const key = randomUUID();
  store.write(() => table.requests.put(key, { holder, question: { action, ids, user }, time: Date.now() }));
  const answer = await answerTo(table, key);
  const hasLeft = !answer.error && action !== 'read' && !answer.delivery?.refused.length;
  store.write(() => {
    table.requests.remove(key);
    if (hasLeft) for (const id of ids) table.heldBy(holder).remove(id);
  });
  if (answer.error) throw new UserError(printable(`held on ${host}: ${answer.error}`));
  return answer;
}
