// All held mail, on this host and on the others of a cluster, and what a person can do with it. A message
// that is no longer held is a `UserError`.
import {
  findRemoteHeld,
  type RemoteHeld,
  readRemote,
  releaseRemote,
  remoteHeld,
  removeRemote,
} from '../cluster/remote-held.ts';
import type { Config } from '../config/schema.ts';
import { UserError } from '../errors.ts';
import type { Reading } from '../message/example.ts';
import { printable } from '../printable.ts';
import { confirm, type Release, readHeld, release } from '../quarantine/actions.ts';
import { type Held, Quarantine } from '../store/quarantine.ts';
import type { Store } from '../store/store.ts';
import { SECOND } from '../time.ts';

export type Holding = Held | RemoteHeld;

const FRESH_FOR = 2 * SECOND;

export class Holdings {
  private readonly config: () => Config;
  private readonly store: Store;
  /** Each envelope is read once. */
  private local = new Map<string, Held>();
  private all: Holding[] = [];
  private byFingerprint = new Map<string, Holding[]>();
  private refreshedAt = 0;

  constructor(store: Store, config: () => Config) {
    this.store = store;
    this.config = config;
  }

  private get quarantine(): Quarantine {
    return new Quarantine(this.config());
  }

  refresh(): void {
    const { quarantine, local: known } = this;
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
    this.refreshedAt = Date.now();
  }

  refreshIfOld(): void {
    if (Date.now() - this.refreshedAt > FRESH_FOR) this.refresh();
  }

  /** As of the last refresh, like `copiesOf`. */
  get count(): number {
    return this.all.length;
  }

  copiesOf(fingerprint: string): Holding[] {
    return this.byFingerprint.get(fingerprint) ?? [];
  }

  /** The ids under which these messages are held at this moment. */
  idsOf(fingerprints: string[]): string[] {
    this.refresh();
    return fingerprints.flatMap((fingerprint) => this.copiesOf(fingerprint)).map(({ id }) => id);
  }

  /** Newest first. */
  list(): Holding[] {
    this.refresh();
    return this.all.toSorted((a, b) => b.time - a.time);
  }

  private get(ids: string[]): Holding[] {
    this.refresh();
    return [...new Set(ids)].map((id) => {
      const held = this.local.get(id) ?? findRemoteHeld(this.store, id);
      if (!held) throw new UserError(`no message ${printable(id)} is held any more`);
      return held;
    });
  }

  async read(id: string): Promise<Holding & Reading> {
    const [held] = this.get([id]);
    return { ...held, ...('file' in held ? readHeld(held) : await readRemote(this.store, held)) };
  }

  async release(id: string, user: string): Promise<Release> {
    const [held] = this.get([id]);
    try {
      if (!('file' in held)) return await releaseRemote(this.store, held, user);
      return await release(this.store, this.quarantine, id, this.config().quarantine.release, user);
    } finally {
      // It may now be held for fewer recipients.
      this.local.delete(id);
      this.refreshedAt = 0;
    }
  }

  /** With `confirm`, the messages are trained as spam first. */
  async remove(ids: string[], action: 'confirm' | 'delete', user: string): Promise<number> {
    const { store, quarantine } = this;
    const messages = this.get(ids);
    const own = messages.filter((held) => 'file' in held);
    const others = messages.filter((held) => 'holder' in held);
    this.refreshedAt = 0;
    if (action === 'confirm') confirm(store, quarantine, own, user);
    else for (const held of own) quarantine.remove(held);
    await removeRemote(store, others, action, user);
    return messages.length;
  }
}
