// The list of all held mail, on this host and on the others of a cluster, kept from call to call.

import type { Config } from '../config/schema.ts';
import type { Store } from '../store/store.ts';
import { SECOND } from '../time.ts';
import type { Release, Removal } from './actions.ts';
import { type HeldAnywhere, HeldMail } from './held-mail.ts';
import type { Held } from './maildir.ts';
import { remoteHeld } from './remote/held.ts';

const FRESH_FOR = 2 * SECOND;

export class QuarantineIndex {
  private readonly config: () => Config;
  private readonly store: Store;
  /** Each envelope is read once. */
  private local = new Map<string, Held>();
  private all: HeldAnywhere[] = [];
  private byFingerprint = new Map<string, HeldAnywhere[]>();
  private refreshedAt = -Infinity;

  constructor(store: Store, config: () => Config) {
    this.store = store;
    this.config = config;
  }

  get mail(): HeldMail {
    return new HeldMail(this.config(), () => this.store);
  }

  refresh(): void {
    const { quarantine } = this.mail;
    const known = this.local;
    this.local = new Map();
    for (const [id, file] of quarantine.messageFiles()) {
      const held = known.get(id)?.file === file ? known.get(id) : quarantine.read(id, file);
      if (held) this.local.set(id, held);
    }
    this.all = [...this.local.values(), ...remoteHeld(this.store)];
    this.byFingerprint = new Map();
    for (const held of this.all) {
      if (!this.byFingerprint.get(held.fingerprint)?.push(held))
        this.byFingerprint.set(held.fingerprint, [held]);
    }
    this.refreshedAt = performance.now();
  }

  refreshIfOld(): void {
    if (performance.now() - this.refreshedAt > FRESH_FOR) this.refresh();
  }

  /** As of the last refresh, like `copiesOf`. */
  get count(): number {
    return this.all.length;
  }

  copiesOf(fingerprint: string): HeldAnywhere[] {
    return this.byFingerprint.get(fingerprint) ?? [];
  }

  /** The ids under which these messages are held at this moment. */
  idsOf(fingerprints: string[]): string[] {
    this.refresh();
    return fingerprints.flatMap((fingerprint) => this.copiesOf(fingerprint)).map(({ id }) => id);
  }

  /** Newest first. */
  list(): HeldAnywhere[] {
    this.refresh();
    return this.all.toSorted((a, b) => b.time - a.time);
  }

  async release(id: string, user: string): Promise<Release> {
    const { mail } = this;
    try {
      return await mail.release(mail.find([id])[0], user);
    } finally {
      // It may now be held for fewer recipients.
      this.local.delete(id);
      this.refreshedAt = -Infinity;
    }
  }

  /** Gives how many went. */
  async remove(ids: string[], removal: Removal, user: string): Promise<number> {
    const { mail } = this;
    const messages = mail.find(ids);
    this.refreshedAt = -Infinity;
    await mail.remove(messages, removal, user);
    return messages.length;
  }
}
