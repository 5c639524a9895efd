// Mail that other hosts hold, for commands and the page. The list comes from the store. Anything more is
// an errand, left in the store for the daemon to carry to the holder, so nothing here loads NATS.
// An errand needs a store that is open to write, and fails with a `UserError` that says what is down.
import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { hostNames } from '../../cluster/lag.ts';
import type { Answer, Question } from '../../cluster/records.ts';
import { UserError } from '../../errors.ts';
import type { Example, Reading } from '../../message/example.ts';
import { printable } from '../../printable.ts';
import { ClusterTable } from '../../store/cluster.ts';
import type { Store } from '../../store/store.ts';
import { MINUTE, SECOND } from '../../time.ts';
import type { Release, Removal } from '../actions.ts';
import type { HeldRecord } from '../maildir.ts';

/** `host` is the holder's name, for people, and `holder` its id. */
export type RemoteHeld = HeldRecord & { id: string; host: string; holder: string };

export const TAKEN_WITHIN = 10 * SECOND;
export const ANSWERED_WITHIN = MINUTE;
const LOOK_EVERY = 25;
const IDS_AT_ONCE = 200;

/** Oldest first. Empty where the store is in no cluster. */
export function remoteHeld(store: Store): RemoteHeld[] {
  const table = new ClusterTable(store);
  const names = hostNames(table);
  names.delete(table.progress?.host ?? '');
  return table.held
    .entries()
    .flatMap(([key, record]) => {
      const [holder, id] = key.split('.');
      const host = names.get(holder);
      return host === undefined ? [] : { ...record, id, host, holder };
    })
    .sort((a, b) => a.time - b.time);
}

export function findRemoteHeld(store: Store, id: string): RemoteHeld | undefined {
  if (!/^[0-9a-f]{12}$/.test(id)) return undefined;
  const table = new ClusterTable(store);
  for (const [holder, host] of hostNames(table)) {
    const record = holder !== table.progress?.host && table.held.get(`${holder}.${id}`);
    if (record) return { ...record, id, host, holder };
  }
  return undefined;
}

async function answerTo(table: ClusterTable, key: string): Promise<Answer> {
  for (;;) {
    if (table.fault) return { error: `this host is out of touch with the cluster: ${table.fault}` };
    const errand = table.errands.get(key);
    if (errand?.answer) return errand.answer;
    const waited = Date.now() - (errand?.time ?? 0);
    if (!errand?.isTaken && waited > TAKEN_WITHIN)
      return { error: 'it is reached through the daemon on this host; start that' };
    if (waited > TAKEN_WITHIN + ANSWERED_WITHIN)
      return { error: 'no answer came; see whether it is still held' };
    await sleep(LOOK_EVERY);
  }
}

async function ask(store: Store, { holder, host }: RemoteHeld, question: Question): Promise<Answer> {
  const table = new ClusterTable(store);
  const key = randomUUID();
  store.write(() => table.errands.put(key, { holder, question, time: Date.now() }));
  const answer = await answerTo(table, key);
  const hasLeft = !answer.error && question.action !== 'read' && !answer.delivery?.refused.length;
  store.write(() => {
    table.errands.remove(key);
    if (hasLeft) for (const id of question.ids) table.held.remove(`${holder}.${id}`);
  });
  if (answer.error) throw new UserError(printable(`held on ${host}: ${answer.error}`));
  return answer;
}

/** Fetches the message's text, which stays with its holder until it is asked for. */
export async function readRemote(store: Store, held: RemoteHeld): Promise<Reading> {
  const { example } = await ask(store, held, { action: 'read', ids: [held.id], user: '' });
  return { fingerprint: held.fingerprint, example: example as Example };
}

/** The holder trains it as ham, and delivers it through its own `quarantine.release`. */
export async function releaseRemote(store: Store, held: RemoteHeld, user: string): Promise<Release> {
  return (await ask(store, held, { action: 'release', ids: [held.id], user })).delivery as Release;
}

export async function removeRemote(
  store: Store,
  messages: RemoteHeld[],
  action: Removal,
  user: string,
): Promise<void> {
  for (const holder of new Set(messages.map((held) => held.holder))) {
    const own = messages.filter((held) => held.holder === holder);
    for (let start = 0; start < own.length; start += IDS_AT_ONCE) {
      const ids = own.slice(start, start + IDS_AT_ONCE).map(({ id }) => id);
      await ask(store, own[start], { action, ids, user });
    }
  }
}
