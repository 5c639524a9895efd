// Held mail, wherever in a cluster it lies, for the commands, the page and the terminal. What this host
// holds is dealt with here, and the rest by its holder. A message that is not held is a `UserError`.

import type { Config } from '../config/schema.ts';
import type { Reading } from '../message/example.ts';
import { hasStore, type Store } from '../store/store.ts';
import { type Release, type Removal, readHeld, release, remove } from './actions.ts';
import { type Held, Quarantine } from './maildir.ts';
import { findRemoteHeld, type RemoteHeld, readRemote, releaseRemote, removeRemote } from './remote/held.ts';

export type HeldAnywhere = Held | RemoteHeld;

export class HeldMail {
  readonly quarantine: Quarantine;
  private readonly config: Config;
  private readonly store: () => Store;

  /** Mail that is held here is found, read, released and deleted even where `store` throws. */
  constructor(config: Config, store: () => Store) {
    this.quarantine = new Quarantine(config);
    this.config = config;
    this.store = store;
  }

  /** Each once. */
  find(ids: string[]): HeldAnywhere[] {
    const wanted = [...new Set(ids)];
    const here = new Map(this.quarantine.find(wanted).map((held) => [held.id, held]));
    const remote = (id: string): RemoteHeld | undefined =>
      hasStore(this.config.data) ? findRemoteHeld(this.store(), id) : undefined;
    return wanted.map((id) => here.get(id) ?? remote(id) ?? this.quarantine.get(id));
  }

  async read(id: string): Promise<HeldAnywhere & Reading> {
    const [held] = this.find([id]);
    return { ...held, ...('holder' in held ? await readRemote(this.store(), held) : readHeld(held)) };
  }

  /** Another host delivers through its own `quarantine.release`, whatever `via` is. */
  release(held: HeldAnywhere, user: string, via = this.config.quarantine.release): Promise<Release> {
    if ('holder' in held) return releaseRemote(this.store(), held, user);
    return release(this.store, this.quarantine, held.id, via, user, this.config.smtp);
  }

  async remove(messages: HeldAnywhere[], removal: Removal, user: string): Promise<void> {
    const here = messages.filter((held) => 'file' in held);
    const elsewhere = messages.filter((held) => 'holder' in held);
    if (removal === 'delete') for (const held of here) this.quarantine.remove(held);
    else remove(this.store(), this.quarantine, here, removal, user);
    if (elsewhere.length > 0) await removeRemote(this.store(), elsewhere, removal, user);
  }
}
