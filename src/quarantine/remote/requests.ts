// Both ends of an errand about held mail: carrying this host's to the holder, and doing those of others.
// Whatever fails becomes the answer.

import type { Link } from '../../cluster/link.ts';
import { type Answer, answer, decode, encode, type Question, question } from '../../cluster/records.ts';
import { reasonOf } from '../../errors.ts';
import type { Errand } from '../../store/cluster.ts';
import { readHeld, release, remove } from '../actions.ts';
import { Quarantine } from '../maildir.ts';
import { ANSWERED_WITHIN, TAKEN_WITHIN } from './held.ts';
import { isShared } from './outbox.ts';

async function carryOut(link: Link, { action, ids, user }: Question): Promise<Answer> {
  const { table, config, log } = link;
  const quarantine = new Quarantine(config);
  const messages = quarantine.find([...new Set(ids)]).filter((held) => isShared(held, config));
  if (messages.length === 0) return { error: 'it is no longer held' };
  if (action === 'read') return { example: readHeld(messages[0]).example };

  log.info({ action, ids, user }, 'held mail, at the request of another host');
  if (action === 'release')
    return {
      delivery: await release(
        table.store,
        quarantine,
        messages[0].id,
        config.quarantine.release,
        user,
        config.smtp,
      ),
    };
  remove(table.store, quarantine, messages, action, user);
  return {};
}

export class Errands {
  private readonly link: Link;
  private readonly running = new Set<Promise<unknown>>();

  constructor(link: Link) {
    this.link = link;
    link.stream.answer(link.host, (bytes) => {
      const reply = this.reply(bytes).finally(() => this.running.delete(reply));
      this.running.add(reply);
      return reply;
    });
  }

  private async reply(bytes: Uint8Array): Promise<Uint8Array> {
    try {
      return encode(await carryOut(this.link, decode(question, bytes)));
    } catch (error) {
      return encode({ error: reasonOf(error) });
    }
  }

  private async carry(key: string, errand: Errand): Promise<void> {
    const { table, stream } = this.link;
    const answered = await stream
      .ask(errand.holder, encode(errand.question), ANSWERED_WITHIN)
      .then((bytes) => decode(answer, bytes))
      .catch((error) => ({ error: reasonOf(error) }));
    table.store.write(() => {
      if (table.errands.get(key)) table.errands.put(key, { ...errand, isTaken: true, answer: answered });
    });
  }

  /** Sets off with each new errand, and drops those that nobody waits for. */
  takeUp(now: number): void {
    const { table, log } = this.link;
    for (const [key, errand] of table.errands.entries()) {
      const age = Math.abs(now - errand.time);
      if (age > TAKEN_WITHIN + 2 * ANSWERED_WITHIN) table.store.write(() => table.errands.remove(key));
      if (errand.isTaken || age > TAKEN_WITHIN) continue;
      table.store.write(() => table.errands.put(key, { ...errand, isTaken: true }));
      this.carry(key, errand).catch((error) => log.error(reasonOf(error)));
    }
  }

  /** A release that was cut short could be delivered twice. */
  async finish(): Promise<void> {
    await Promise.all(this.running);
  }
}
