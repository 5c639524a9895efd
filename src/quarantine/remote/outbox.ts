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

/** The pause after a scan is this many times as long as the scan, so a large quarantine takes little of a core. */
const PAUSE_FACTOR = 20;

/** Whether other hosts may know of the message. */
export function isShared({ envelope }: Held, config: Config): boolean {
  return !envelope.to.some((to) => isListed(to, config.queue.exclude_recipients));
}

export class HeldOutbox {
  private readonly link: Link;
  private unsent: [id: string, record: HeldRecord | null][] = [];
  /** By id, how many recipients each message has in the stream. */
  private published: Map<string, number> | undefined;
  private folderTimes = '';
  private notBefore = 0;

  constructor(link: Link) {
    this.link = link;
  }

  /** Whether a file has come or gone. A folder's time is coarse, so one from the last second is not trusted. */
  private hasChanged({ folder }: Quarantine): boolean {
    const times = ['new', 'cur', 'envelopes'].map(
      (name) => statSync(join(folder, name), { throwIfNoEntry: false })?.mtimeMs ?? 0,
    );
    const before = this.folderTimes;
    this.folderTimes = Math.abs(Date.now() - Math.max(...times)) < SECOND ? '' : times.join();
    return before !== times.join();
  }

  private scan(quarantine: Quarantine): void {
    const { config, host, table } = this.link;
    const stored = this.published ? [] : table.heldBy(host).entries();
    const before = this.published ?? new Map(stored.map(([id, { envelope }]) => [id, envelope.to.length]));
    const now = new Map<string, number>();
    for (const [id, file] of quarantine.messageFiles()) {
      // An envelope changes only when a release reaches some of several recipients, so the rest are read once.
      if (this.published?.get(id) === 1) now.set(id, 1);
      const held = !now.has(id) && quarantine.read(id, file);
      if (!held || !isShared(held, config)) continue;
      const { id: _id, file: _file, ...record } = trimmed(held);
      now.set(id, record.envelope.to.length);
      if (now.get(id) !== before.get(id)) this.unsent.push([id, record]);
    }
    for (const id of before.keys()) if (!now.has(id)) this.unsent.push([id, null]);
    this.published = now;
  }

  /** Finds what is to be sent. Call it only once this host has caught up with the stream. */
  collect(): void {
    const started = performance.now();
    if (this.unsent.length > 0 || started < this.notBefore) return;
    try {
      const quarantine = new Quarantine(this.link.config);
      if (this.hasChanged(quarantine)) this.scan(quarantine);
      this.notBefore = started + Math.max(SECOND / 2, PAUSE_FACTOR * (performance.now() - started));
    } catch (error) {
      this.link.log.error(`held mail is not shown to the other hosts: ${reasonOf(error)}`);
      this.unsent = [];
      this.folderTimes = '';
      this.notBefore = started + MINUTE;
    }
  }

  /** Sends one batch. Gives whether there was any. */
  async send(): Promise<boolean> {
    const { stream, host } = this.link;
    const batch = this.unsent.splice(0, RECORDS_AT_ONCE);
    if (batch.length === 0) return false;
    await Promise.all(batch.map(([id, record]) => stream.put(`held.${host}.${id}`, encode(record))));
    await this.link.commit();
    return true;
  }
}
