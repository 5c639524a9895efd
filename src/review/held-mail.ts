// Held mail, wherever in a cluster it lies, for the commands, the page and the terminal. What this host
// holds is dealt with here, and the rest by its holder. A message that is not held is a `UserError`.
import {
  findRemoteHeld,
  type RemoteHeld,
  readRemote,
  releaseRemote,
  removeRemote,
} from '../cluster/remote-held.ts';
import type { Config } from '../config/schema.ts';
import type { Reading } from '../message/example.ts';
import { type Removal, readHeld, release, remove } from '../quarantine/actions.ts';
import type { Delivery } from '../smtp/deliver.ts';
import { type Held, Quarantine } from '../store/quarantine.ts';
import type { Store } from '../store/store.ts';

export type Holding = Held | RemoteHeld;

export class HeldMail {
  readonly quarantine: Quarantine;
  private readonly config: Config;
  private readonly store: () => Store;

  /** Mail that is held here is found and read without a call to `store`, and so whatever its state. */
  constructor(config: Config, store: () => Store) {
    this.quarantine = new Quarantine(config);
    this.config = config;
    this.store = store;
  }

  /** Each once. */
  find(ids: string[]): Holding[] {
    const wanted = [...new Set(ids)];
    const here = new Map(this.quarantine.find(wanted).map((held) => [held.id, held]));
    return wanted.map((id) => here.get(id) ?? findRemoteHeld(this.store(), id) ?? this.quarantine.get(id));
  }

  async read(id: string): Promise<Holding & Reading> {
    const [held] = this.find([id]);
    return { ...held, ...('holder' in held ? await readRemote(this.store(), held) : readHeld(held)) };
  }

  /** Another host delivers through its own `quarantine.release`, whatever `via` is. */
  release(held: Holding, user: string, via = this.config.quarantine.release): Promise<Delivery> {
    if ('holder' in held) return releaseRemote(this.store(), held, user);
    return release(this.store(), this.quarantine, held.id, via, user);
  }

  async remove(messages: Holding[], removal: Removal, user: string): Promise<void> {
    const here = messages.filter((held) => 'file' in held);
    const elsewhere = messages.filter((held) => 'holder' in held);
    remove(this.store(), this.quarantine, here, removal, user);
    await removeRemote(this.store(), elsewhere, removal, user);
  }
}
