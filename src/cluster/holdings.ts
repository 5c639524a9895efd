// Tells the other hosts what this one holds in quarantine: the listing of each message, and none of its text.
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { reasonOf } from '../errors.ts';
import { isKeptOut } from '../filter/decide.ts';
import { type Held, type HeldRecord, Quarantine } from '../store/quarantine.ts';
import { MINUTE, SECOND } from '../time.ts';
import type { Link } from './link.ts';
import { RECORDS_AT_ONCE } from './outbox.ts';
import { encode } from './records.ts';

/** After a look comes a rest this many times as long, so that a large quarantine takes a small share of a core. */
const REST = 20;

/** The held mail that other hosts may know of. */
export function sharedHeld({ config }: Pick<Link, 'config'>): Held[] {
  const isShared = ({ envelope }: Held): boolean =>
    !envelope.to.some((to) => isKeptOut(to, config.queue.exclude_recipients));
  return new Quarantine(config).list().filter(isShared);
}

export class Holdings {
  private readonly link: Link;
  private unsent: [key: string, record: HeldRecord | null][] = [];
  private seen = '';
  private notBefore = 0;

  constructor(link: Link) {
    this.link = link;
  }

  /** Whether a file has come or gone. A folder's time is coarse, so a recent one is not taken as seen. */
  private hasChanged(): boolean {
    const { folder } = new Quarantine(this.link.config);
    const times = ['new', 'cur', 'envelopes'].map(
      (name) => statSync(join(folder, name), { throwIfNoEntry: false })?.mtimeMs ?? 0,
    );
    const before = this.seen;
    this.seen = Math.abs(Date.now() - Math.max(...times)) < SECOND ? '' : times.join();
    return before !== times.join();
  }

  private compare(): void {
    const { table, host } = this.link;
    const told = new Map(table.held.entries().filter(([key]) => key.startsWith(host)));
    for (const { id, file: _, ...record } of sharedHeld(this.link)) {
      const key = `${host}.${id}`;
      // All that can change is that a release reaches some of its recipients.
      if (told.get(key)?.envelope.to.length !== record.envelope.to.length) this.unsent.push([key, record]);
      told.delete(key);
    }
    for (const key of told.keys()) this.unsent.push([key, null]);
  }

  /** Only for a host that has read all that it sent. */
  collect(): void {
    const started = performance.now();
    if (this.unsent.length > 0 || started < this.notBefore) return;
    try {
      if (this.hasChanged()) this.compare();
      this.notBefore = started + Math.max(SECOND / 2, REST * (performance.now() - started));
    } catch (error) {
      this.link.log.error(`held mail is not shown to the other hosts: ${reasonOf(error)}`);
      this.seen = '';
      this.notBefore = started + MINUTE;
    }
  }

  /** Sends one batch. Gives whether there was any. */
  async send(): Promise<boolean> {
    const batch = this.unsent.splice(0, RECORDS_AT_ONCE);
    if (batch.length === 0) return false;
    await Promise.all(batch.map(([key, record]) => this.link.stream.put(`held.${key}`, encode(record))));
    await this.link.pulse();
    return true;
  }
}
