// Tells the other hosts what this one holds in quarantine: the listing of each message, and none of its text.
import { statSync } from 'node:fs';
import { join } from 'node:path';
import type { Link } from '../../cluster/link.ts';
import { RECORDS_AT_ONCE } from '../../cluster/outbox.ts';
import { encode, trimmed } from '../../cluster/records.ts';
import type { Config } from '../../config/schema.ts';
import { reasonOf } from '../../errors.ts';
import { isListed } from '../../filter/policy.ts';
import { MINUTE, SECOND } from '../../time.ts';
import { type Held, type HeldRecord, Quarantine } from '../maildir.ts';

/** After a look comes a rest this many times as long, so that a large quarantine takes a small share of a core. */
const REST = 20;

/** Whether other hosts may know of it. */
export function isShared({ envelope }: Held, config: Config): boolean {
  return !envelope.to.some((to) => isListed(to, config.queue.exclude_recipients));
}

export class HeldOutbox {
  private readonly link: Link;
  private unsent: [key: string, record: HeldRecord | null][] = [];
  private told: Map<string, number> | undefined;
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

  /** By id, how many recipients each message has in the stream. */
  private toldBefore(): Map<string, number> {
    const { table, host } = this.link;
    const own = table.held.entries().filter(([key]) => key.startsWith(host));
    return new Map(own.map(([key, { envelope }]) => [key.split('.')[1], envelope.to.length]));
  }

  private compare(): void {
    const { config, host } = this.link;
    const isFirst = !this.told;
    const told = this.told ?? this.toldBefore();
    const quarantine = new Quarantine(config);
    const files = [...quarantine.messageFiles()];
    // All that can change is that a release reaches some of several recipients, so the rest are read once.
    const isSettled = (id: string): boolean => !isFirst && told.get(id) === 1;
    const shared = files
      .filter(([id]) => !isSettled(id))
      .flatMap(([id, file]) => quarantine.read(id, file) ?? [])
      .filter((held) => isShared(held, config));
    const gone = new Set(told.keys());
    for (const [id] of files) if (isSettled(id)) gone.delete(id);
    for (const { id, file: _, ...record } of shared.map(trimmed)) {
      const recipients = record.envelope.to.length;
      if (told.get(id) !== recipients) this.unsent.push([`${host}.${id}`, record]);
      told.set(id, recipients);
      gone.delete(id);
    }
    for (const id of gone) {
      this.unsent.push([`${host}.${id}`, null]);
      told.delete(id);
    }
    this.told = told;
  }

  /** Only for a host that has caught up. */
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
